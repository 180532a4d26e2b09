"""A worker that has no job of its own, doing the shards of another's."""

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
    """Until no shard is free, or a job waits on one of this worker's `queues`. A message may come many times."""
    helper = _Helper(fanout_id, queues)
    try:
        while helper.do_one():
            pass
    except (JobStopped, Fanout.DoesNotExist):
        pass
    except CONNECTION_ERRORS as error:
        logger.warning("A shard is left to its job, since the database is away: %s", error)
    except Exception:
        logger.exception("A shard failed here. Its job's own worker will try it.")


@lru_cache(maxsize=1)
def _work_of(fanout_id: int, key: str) -> ShardTask:
    fanout = Fanout.objects.get(pk=fanout_id)
    return msgspec.msgpack.decode(fanout.fields, type=import_string(fanout.work))


def _job_waits(queues: Collection[str]) -> bool:
    ahead = Job.objects.filter(state=Job.State.RUNNING, project=OuterRef("project"), queue=OuterRef("queue"))
    return Job.objects.filter(~Exists(ahead), state=Job.State.QUEUED, queue__in=queues).exists()


class _Helper:
    def __init__(self, fanout_id: int, queues: Collection[str]) -> None:
        self.fanout_id, self.queues = fanout_id, queues
        self.name = secrets.token_hex(8)
        self.unfinished = Shard.objects.filter(fanout=fanout_id, result=None)
        self.held = self.unfinished.filter(holder=self.name)
        self.due = 0.0

    def do_one(self) -> bool:
        free = self.unfinished.filter(touched=None)
        if not free.exists():
            return False
        work = self._needed()
        work.load()
        for pk, job_id, key in free.order_by("pk").values_list("pk", "fanout__job", "key"):
            if free.filter(pk=pk).update(holder=self.name, touched=timezone.now()):
                if self._do(work):
                    logger.info("Shard %s of job %s was done here.", key.partition(":")[0], job_id)
                return True
        return False

    def _needed(self) -> ShardTask:
        running = Fanout.objects.filter(job__state=Job.State.RUNNING, job__cancelling=False)
        key = running.values_list("key", flat=True).get(pk=self.fanout_id)
        if _job_waits(self.queues) or not (work := _work_of(self.fanout_id, key)).wants_help():
            raise JobStopped
        return work

    def _do(self, work: ShardTask) -> bool:
        self.due = time.monotonic() + HEARTBEAT_SECONDS
        try:
            given = self.held.values_list("given", flat=True).first()
            if given is None:
                raise JobStopped
            result = msgspec.msgpack.encode(work.do(work.decoded("given", given), self._beat))
        except (JobStopped, Fanout.DoesNotExist, SystemExit):
            self.held.update(holder="", touched=None)
            raise
        except Exception:
            # For the job alone to take. If the fault is the shard's own, the job then fails with it.
            self.held.update(holder="", touched=timezone.now() - HEARTBEAT_TIMEOUT)
            raise
        return bool(self.held.update(given=b"", result=result))

    def _beat(self, share: float) -> None:
        """From the work itself and not from a thread, so that a helper that hangs loses its shard too."""
        if time.monotonic() >= self.due:
            self._needed()
            if not self.held.update(touched=timezone.now()):
                raise JobStopped
            self.due = time.monotonic() + HEARTBEAT_SECONDS
