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
# A process that is known to be there may only be short of processor time, or just woken from sleep.
HUNG_TIMEOUT = timedelta(minutes=5)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _is_here(process: str) -> bool:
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
    """Takes nobody for dead just after an outage, when every job has been silent through no fault of its own."""

    def __init__(self) -> None:
        # None while the database is away, and at first, since it may only just have come back.
        self._steady_since: float | None = None

    def look(self, report: Callable[[], object]) -> None:
        """`report` is any use of the database. One that fails, or hangs, shows an outage."""
        since, self._steady_since = self._steady_since, None
        began = time.monotonic()
        report()
        now, silence = time.monotonic(), HEARTBEAT_TIMEOUT.total_seconds()
        self._steady_since = now if since is None or now - began > silence / 2 else since
        if now - self._steady_since >= silence:
            requeue_abandoned()


def requeue_abandoned() -> None:
    now = timezone.now()
    silent = Job.objects.filter(state=Job.State.RUNNING, touched__lt=now - HEARTBEAT_TIMEOUT)
    gone = [job.pk for job in silent if job.touched < now - HUNG_TIMEOUT or not _is_here(job.process)]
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
    """The queued jobs that could have started by now. Each is handed out once for each reminder period."""
    now = timezone.now()
    busy = set(Job.objects.filter(state=Job.State.RUNNING).values_list("project", "queue"))
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues, touched__lt=now - RESEND_AFTER).order_by(
        "pk"
    )
    jobs = [job for job in waiting if (job.project_id, job.queue) not in busy]
    if jobs:
        waiting.filter(pk__in=[job.pk for job in jobs]).update(touched=now)
    return jobs
