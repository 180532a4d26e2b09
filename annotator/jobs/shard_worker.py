"""An idle worker computing shards for a job that another worker runs. shards.py is the job's side."""

import logging
import secrets
import time
from collections.abc import Collection
from functools import lru_cache

import msgspec
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.context import HEARTBEAT_SECONDS, JobStopped
from annotator.jobs.database_retry import CONNECTION_ERRORS
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Fanout, Job, Shard
from annotator.jobs.shards import ShardTask

logger = logging.getLogger(__name__)


def work_on_shards(fanout_id: int, queues: Collection[str]) -> None:
    """Computes shards until none is free, or a job is waiting on one of `queues`. A repeated message is harmless."""
    worker = _ShardWorker(fanout_id, queues)
    try:
        while worker.compute_next():
            pass
    except (JobStopped, Fanout.DoesNotExist):
        pass
    except CONNECTION_ERRORS as error:
        logger.warning("A shard is left to its job, since the database is away: %s", error)
    except Exception:
        logger.exception("A shard failed here. Its job's own worker will try it.")


@lru_cache(maxsize=1)
def _load_task(fanout_id: int, key: str) -> ShardTask:
    fanout = Fanout.objects.get(pk=fanout_id)
    return msgspec.msgpack.decode(fanout.fields, type=import_string(fanout.work))


def _job_is_waiting(queues: Collection[str]) -> bool:
    ahead = Job.objects.filter(state=Job.State.RUNNING, project=OuterRef("project"), queue=OuterRef("queue"))
    return Job.objects.filter(~Exists(ahead), state=Job.State.QUEUED, queue__in=queues).exists()


class _ShardWorker:
    def __init__(self, fanout_id: int, queues: Collection[str]) -> None:
        self.fanout_id, self.queues = fanout_id, queues
        self.name = secrets.token_hex(8)
        self.unfinished = Shard.objects.filter(fanout=fanout_id, result=None)
        self.held = self.unfinished.filter(holder=self.name)
        self.next_heartbeat = 0.0

    def compute_next(self) -> bool:
        free = self.unfinished.filter(touched=None)
        if not free.exists():
            return False
        task = self._task_if_still_needed()
        task.load()
        for pk, job_id, key in free.order_by("pk").values_list("pk", "fanout__job", "key"):
            if free.filter(pk=pk).update(holder=self.name, touched=timezone.now()):
                if self._compute(task):
                    logger.info("Shard %s of job %s was done here.", key.partition(":")[0], job_id)
                return True
        return False

    def _task_if_still_needed(self) -> ShardTask:
        running = Fanout.objects.filter(job__state=Job.State.RUNNING, job__cancelling=False)
        key = running.values_list("key", flat=True).get(pk=self.fanout_id)
        if _job_is_waiting(self.queues) or not (task := _load_task(self.fanout_id, key)).accepts_shard_workers():
            raise JobStopped
        return task

    def _compute(self, task: ShardTask) -> bool:
        self.next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
        try:
            given = self.held.values_list("given", flat=True).first()
            if given is None:
                raise JobStopped
            result = msgspec.msgpack.encode(task.compute(task.decode_input(given), self._heartbeat))
        except (JobStopped, Fanout.DoesNotExist, SystemExit):
            self.held.update(holder="", touched=None)
            raise
        except Exception:
            # Leave the shard to the job's own worker. If it fails there too, the job fails with that error.
            self.held.update(holder="", touched=timezone.now() - HEARTBEAT_TIMEOUT)
            raise
        return bool(self.held.update(given=b"", result=result))

    def _heartbeat(self, share: float) -> None:
        """Called by the task and not by a thread, so that a worker that hangs also loses its shard."""
        if time.monotonic() >= self.next_heartbeat:
            self._task_if_still_needed()
            if not self.held.update(touched=timezone.now()):
                raise JobStopped
            self.next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
