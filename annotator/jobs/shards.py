"""Splitting a job into shards that idle workers can share. The job's own worker computes those that nobody takes.

A shard's row only offers it to the other workers (shard_worker.py). If one of them or the broker fails, the job is
delayed, but it loses nothing.
"""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, get_type_hints

import msgspec
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.jobs.context import JobContext, JobStopped
from annotator.jobs.database_retry import CONNECTION_ERRORS
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Fanout, Job, Shard
from annotator.jobs.status import living_workers
from annotator.jobs.wake import wake_shard_workers

# How far the job reads ahead, for each worker. This bounds its memory and the number of rows.
SHARDS_PER_WORKER = 4
POLL_SECONDS = 0.05

ShardProgress = Callable[[float], None]


class ShardTask(msgspec.Struct, dict=True):
    """The computation for each shard. Other workers are sent its fields, which must hold all that it needs."""

    # Whether to keep finished shards until the job ends. A job that saves nothing as it goes then resumes after a
    # crash.
    keep_results: ClassVar[bool] = False

    def load(self) -> object:
        """Does any slow setup, such as loading a model. A shard worker calls it before it takes a shard."""
        return None

    def accepts_shard_workers(self) -> bool:
        """False tells the shard workers to stop for now."""
        return True

    def compute(self, given: Any, progress: ShardProgress) -> Any:
        """Computes one shard. It may run twice, so it must write nothing.

        It calls `progress` often, with a fraction from 0 to 1. Its type annotations say how to decode its input and its
        result.
        """
        raise NotImplementedError

    def decode_input(self, data: bytes | memoryview) -> Any:
        input_type, *_ = get_type_hints(self.compute).values()
        return msgspec.msgpack.decode(data, type=input_type)

    def decode_result(self, data: bytes | memoryview) -> Any:
        return msgspec.msgpack.decode(data, type=get_type_hints(self.compute)["return"])


@contextmanager
def sharded(
    context: JobContext | None, task: ShardTask, inputs: Iterable[Any], progress: ShardProgress
) -> Iterator[Iterator[Any]]:
    """Yields the task's result for each input, in order.

    `progress` is told how many shards are done, by any worker. Without a `context`, all are computed in this process.
    """
    if context is None:
        yield (task.compute(given, _progress_after(done, progress)) for done, given in enumerate(inputs))
        return
    coordinator, may_restart = _Coordinator(context, task, progress), False
    try:
        yield coordinator.results(iter(inputs))
    except (SystemExit, *CONNECTION_ERRORS):
        # The job may be restarted, and will then find its finished shards. Otherwise `prune` deletes them.
        may_restart = True
        raise
    finally:
        if not may_restart:
            coordinator.delete_rows()


def _progress_after(done: int, progress: ShardProgress) -> ShardProgress:
    return lambda share: progress(done + share)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass
class _PendingShard:
    number: int
    given: Any
    # The id of its `Shard` row, once it has been offered to other workers.
    pk: int | None = None
    done: bool = False
    result: Any = None


class _Coordinator:
    """Keeps a window of the next few shards, offers them to idle workers, and computes the rest itself."""

    def __init__(self, context: JobContext, task: ShardTask, progress: ShardProgress) -> None:
        self.context, self.task, self.progress = context, task, progress
        self.fanout: Fanout | None = None
        self.window: deque[_PendingShard] = deque()
        self.done = 0

    @property
    def rows(self) -> QuerySet[Shard]:
        return Shard.objects.filter(fanout=self.fanout)

    def results(self, inputs: Iterator[Any]) -> Iterator[Any]:
        shards = (_PendingShard(number, given) for number, given in enumerate(inputs))
        while self._fill_window(shards):
            self._collect_results()
            if not self.window[0].done:
                self._compute_or_wait()
            if self.window[0].done:
                yield self.window.popleft().result

    def _fill_window(self, shards: Iterator[_PendingShard]) -> bool:
        """With no idle worker, the window holds one shard, so the job reads no further ahead than it must."""
        idle_workers = self._idle_workers()
        window_size = SHARDS_PER_WORKER * (idle_workers + 1) if idle_workers else 1
        self.window.extend(islice(shards, max(window_size - len(self.window), 0)))
        shared = idle_workers > 0 and len(self.window) > 1
        if shared or self.task.keep_results:
            for shard in self.window:
                if shard.given and shard.pk is None and not shard.done:
                    self._store(shard)
        if shared and self.fanout:
            self._wake_workers(self.fanout, idle_workers)
        return bool(self.window)

    def _idle_workers(self) -> int:
        queue = self.context.job.queue
        busy = Job.objects.filter(state=Job.State.RUNNING, queue=queue, foreground=False).count()
        return max(len(living_workers()[queue]) - busy, 0)

    def _store(self, shard: _PendingShard) -> None:
        given = msgspec.msgpack.encode(shard.given)
        with self.context.writing():
            self.fanout = self.fanout or self._get_or_create_fanout()
            key = f"{shard.number}:{_digest(given)}"
            shard.pk = self.rows.only("pk").get_or_create(fanout=self.fanout, key=key, defaults={"given": given})[0].pk

    def _get_or_create_fanout(self) -> Fanout:
        kind, fields = type(self.task), msgspec.msgpack.encode(self.task)
        name = f"{kind.__module__}.{kind.__name__}"
        rows = Fanout.objects.only("pk")
        return rows.get_or_create(job=self.context.job, work=name, key=_digest(fields), defaults={"fields": fields})[0]

    def _wake_workers(self, fanout: Fanout, idle_workers: int) -> None:
        """Called on every pass, so that a lost message is sent again and a newly started worker joins in."""
        held = list(self.rows.filter(result=None).values_list("touched", flat=True))
        working = sum(touched is not None and touched > timezone.now() - HEARTBEAT_TIMEOUT for touched in held)
        # One free shard is left for the job's own worker.
        if (wanted := min(idle_workers - working, held.count(None) - 1)) > 0:
            wake_shard_workers(fanout.pk, self.context.job.queue, wanted)

    def _collect_results(self) -> None:
        if waiting := {shard.pk: shard for shard in self.window if shard.pk and not shard.done}:
            for pk, result in self.rows.filter(pk__in=waiting).exclude(result=None).values_list("pk", "result"):
                assert result is not None
                self._finish(waiting[pk], self.task.decode_result(result))

    def _compute_or_wait(self) -> None:
        if shard := next((each for each in self.window if not each.done and self._take(each)), None):
            self._finish(shard, self.task.compute(shard.given, _progress_after(self.done, self.progress)))
            return
        self.progress(self.done)
        if not self.context.row.filter(cancelling=False).exists():
            raise JobStopped
        time.sleep(POLL_SECONDS)

    def _take(self, shard: _PendingShard) -> bool:
        """Takes the shard if nobody holds it, or if its holder has failed or stopped sending heartbeats."""
        if shard.pk is None:
            return True
        free = Q(holder="") | Q(touched__lt=timezone.now() - HEARTBEAT_TIMEOUT)
        row = self.rows.filter(free, pk=shard.pk, result=None)
        # Read first, since on SQLite even an update that changes nothing takes the write lock.
        return row.exists() and bool(row.update(holder="", touched=timezone.now() - HEARTBEAT_TIMEOUT))

    def _finish(self, shard: _PendingShard, result: Any) -> None:
        shard.done, shard.result, shard.given = True, result, None
        self.done += 1
        if shard.pk:
            with self.context.writing():
                row = self.rows.filter(pk=shard.pk)
                if self.task.keep_results:
                    row.update(given=b"", result=msgspec.msgpack.encode(result))
                else:
                    row.delete()
        self.progress(self.done)

    def delete_rows(self) -> None:
        """If another worker has taken the job over, the rows are left for that worker."""
        with suppress(*CONNECTION_ERRORS):
            if (self.fanout or self.context.job.attempt > 1) and self.context.row.exists():
                self.context.job.fanouts.only("pk").delete()
