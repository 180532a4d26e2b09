"""A job's work in shards. The job does them all itself, except those that idle workers take first.

A shard's row is only an offer, so no fault of a helper or of the broker can do more than delay the job.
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

# How many shards are in hand for each worker. It bounds the memory, and the rows.
SHARDS_PER_WORKER = 4
POLL_SECONDS = 0.05

ShardProgress = Callable[[float], None]


class ShardTask(msgspec.Struct, dict=True):
    """What a job's shards have in common. Its fields travel to helpers, and must say all that a shard depends on."""

    # Whether results stay until the end, for a job that has nothing else to go on from after a crash.
    kept: ClassVar[bool] = False

    def load(self) -> object:
        """Whatever is slow to get ready. A helper does this before it takes a shard, so that nobody waits for it."""
        return None

    def wants_help(self) -> bool:
        return True

    def do(self, given: Any, progress: ShardProgress) -> Any:
        """Writes nothing, so it may run twice. Its annotations say how to decode. It calls `progress` often, to 1."""
        raise NotImplementedError

    def decoded(self, name: str, data: bytes | memoryview) -> Any:
        return msgspec.msgpack.decode(data, type=get_type_hints(self.do)[name])


@contextmanager
def sharded(
    run: JobContext | None, work: ShardTask, inputs: Iterable[Any], progress: ShardProgress
) -> Iterator[Iterator[Any]]:
    """`work.do` of each input, in order. `progress` hears how many are done, by anyone. With no run, nobody helps."""
    if run is None:
        yield (work.do(given, _after(done, progress)) for done, given in enumerate(inputs))
        return
    owner, again = _Owner(run, work, progress), False
    try:
        yield owner.results(iter(inputs))
    except (SystemExit, *CONNECTION_ERRORS):
        # The job may run again, and will find what is finished. If it does not, `prune` deletes that.
        again = True
        raise
    finally:
        if not again:
            owner.clear_up()


def _after(done: int, progress: ShardProgress) -> ShardProgress:
    return lambda share: progress(done + share)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass
class _Slot:
    number: int
    given: Any
    # Its row, once it has been offered.
    pk: int | None = None
    done: bool = False
    result: Any = None


class _Owner:
    def __init__(self, run: JobContext, work: ShardTask, progress: ShardProgress) -> None:
        self.run, self.work, self.progress = run, work, progress
        self.fanout: Fanout | None = None
        self.window: deque[_Slot] = deque()
        self.done = 0

    @property
    def rows(self) -> QuerySet[Shard]:
        return Shard.objects.filter(fanout=self.fanout)

    def results(self, inputs: Iterator[Any]) -> Iterator[Any]:
        slots = (_Slot(number, given) for number, given in enumerate(inputs))
        while self._fill(slots):
            self._collect()
            if not self.window[0].done:
                self._work_or_wait()
            if self.window[0].done:
                yield self.window.popleft().result

    def _fill(self, slots: Iterator[_Slot]) -> bool:
        """A job that is alone reads no further than it must, and offers nothing."""
        helpers = self._helpers()
        room = SHARDS_PER_WORKER * (helpers + 1) if helpers else 1
        self.window.extend(islice(slots, max(room - len(self.window), 0)))
        shared = helpers > 0 and len(self.window) > 1
        if shared or self.work.kept:
            for slot in self.window:
                if slot.given and slot.pk is None and not slot.done:
                    self._offer(slot)
        if shared and self.fanout:
            self._call(self.fanout, helpers)
        return bool(self.window)

    def _helpers(self) -> int:
        queue = self.run.job.queue
        busy = Job.objects.filter(state=Job.State.RUNNING, queue=queue, foreground=False).count()
        return max(len(living_workers()[queue]) - busy, 0)

    def _offer(self, slot: _Slot) -> None:
        given = msgspec.msgpack.encode(slot.given)
        with self.run.writing():
            self.fanout = self.fanout or self._fanout()
            key = f"{slot.number}:{_digest(given)}"
            slot.pk = self.rows.only("pk").get_or_create(fanout=self.fanout, key=key, defaults={"given": given})[0].pk

    def _fanout(self) -> Fanout:
        kind, fields = type(self.work), msgspec.msgpack.encode(self.work)
        name = f"{kind.__module__}.{kind.__name__}"
        rows = Fanout.objects.only("pk")
        return rows.get_or_create(job=self.run.job, work=name, key=_digest(fields), defaults={"fields": fields})[0]

    def _call(self, fanout: Fanout, helpers: int) -> None:
        """At every turn, so that a lost message is sent again and a new worker joins in."""
        held = list(self.rows.filter(result=None).values_list("touched", flat=True))
        working = sum(touched is not None and touched > timezone.now() - HEARTBEAT_TIMEOUT for touched in held)
        # One is for the job itself.
        if (wanted := min(helpers - working, held.count(None) - 1)) > 0:
            wake_shard_workers(fanout.pk, self.run.job.queue, wanted)

    def _collect(self) -> None:
        if waiting := {slot.pk: slot for slot in self.window if slot.pk and not slot.done}:
            for pk, result in self.rows.filter(pk__in=waiting).exclude(result=None).values_list("pk", "result"):
                assert result is not None
                self._finish(waiting[pk], self.work.decoded("return", result))

    def _work_or_wait(self) -> None:
        if slot := next((each for each in self.window if not each.done and self._take(each)), None):
            self._finish(slot, self.work.do(slot.given, _after(self.done, self.progress)))
            return
        self.progress(self.done)
        if not self.run.row.filter(cancelling=False).exists():
            raise JobStopped
        time.sleep(POLL_SECONDS)

    def _take(self, slot: _Slot) -> bool:
        """One that nobody holds, or whose helper has failed or fallen silent."""
        if slot.pk is None:
            return True
        free = Q(holder="") | Q(touched__lt=timezone.now() - HEARTBEAT_TIMEOUT)
        row = self.rows.filter(free, pk=slot.pk, result=None)
        # Read first, since on SQLite even an update that changes nothing takes the write lock.
        return row.exists() and bool(row.update(holder="", touched=timezone.now() - HEARTBEAT_TIMEOUT))

    def _finish(self, slot: _Slot, result: Any) -> None:
        slot.done, slot.result, slot.given = True, result, None
        self.done += 1
        if slot.pk:
            with self.run.writing():
                row = self.rows.filter(pk=slot.pk)
                if self.work.kept:
                    row.update(given=b"", result=msgspec.msgpack.encode(result))
                else:
                    row.delete()
        self.progress(self.done)

    def clear_up(self) -> None:
        """A run that has lost its job leaves the rows to the one that has it now."""
        with suppress(*CONNECTION_ERRORS):
            if (self.fanout or self.run.job.attempt > 1) and self.run.row.exists():
                self.run.job.fanouts.only("pk").delete()
