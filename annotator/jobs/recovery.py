"""Finding the jobs that a dead process or a lost message left behind."""

import os
import socket
import time
from collections.abc import Callable
from datetime import timedelta

import psutil
from django.db.models import F
from django.utils import timezone

from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job, Worker

RESEND_AFTER = timedelta(seconds=2)
MAX_CRASHES = 3
# The longer timeout for a process that still exists. It may only be short of CPU time, or just woken from sleep.
HUNG_TIMEOUT = timedelta(minutes=5)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _is_alive_on_this_host(process: str) -> bool:
    host, _, pid = process.rpartition(":")
    try:
        return host == socket.gethostname() and psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def report_alive(name: str, queues: list[str]) -> None:
    Worker.objects.update_or_create(name=name, defaults={"queues": queues, "seen": timezone.now()})


def deregister_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()
    Worker.objects.filter(seen__lt=timezone.now() - HEARTBEAT_TIMEOUT).delete()


class AbandonedJobMonitor:
    """Requeues the jobs of dead workers, but not right after a database outage, when no job could send a heartbeat."""

    def __init__(self) -> None:
        # None while the database is down. Also None at first, since the database may only just have come back.
        self._database_up_since: float | None = None

    def check(self, report_to_database: Callable[[], object]) -> None:
        """`report_to_database` is any query. If it fails or hangs, that counts as an outage."""
        since, self._database_up_since = self._database_up_since, None
        began = time.monotonic()
        report_to_database()
        now, timeout = time.monotonic(), HEARTBEAT_TIMEOUT.total_seconds()
        self._database_up_since = now if since is None or now - began > timeout / 2 else since
        if now - self._database_up_since >= timeout:
            requeue_abandoned()


def requeue_abandoned() -> None:
    """Recovers the running jobs whose heartbeat has stopped."""
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, touched__lt=now - HEARTBEAT_TIMEOUT)
    gone = [job.pk for job in silent if job.touched < now - HUNG_TIMEOUT or not _is_alive_on_this_host(job.process)]
    if not gone:
        return
    silent = silent.filter(pk__in=gone)
    silent.filter(cancelling=True).update(state=Job.State.CANCELLED, finished=now)
    silent.filter(foreground=True).update(
        state=Job.State.FAILED, finished=now, error="The command that ran this was stopped. Run it again."
    )
    silent.filter(crashes__gte=MAX_CRASHES - 1).update(
        state=Job.State.FAILED,
        finished=now,
        error=f"The worker died {MAX_CRASHES} times while doing this. It may be short of memory: see its log.",
    )
    silent.update(state=Job.State.QUEUED, crashes=F("crashes") + 1, stage="", fraction=None)


def overdue_jobs(queues: list[str]) -> list[Job]:
    """The queued jobs that should have started by now. Each is returned at most once in every `RESEND_AFTER`."""
    now = timezone.now()
    busy = set(Job.objects.filter(state=Job.State.RUNNING).values_list("project", "queue"))
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues, touched__lt=now - RESEND_AFTER)
    jobs = [job for job in waiting.order_by("pk") if (job.project_id, job.queue) not in busy]
    if jobs:
        waiting.filter(pk__in=[job.pk for job in jobs]).update(touched=now)
    return jobs
