"""A Celery worker, with a thread beside it that finds the jobs that the broker lost."""

import logging
import os
import signal
import socket
import threading
import time
import warnings
from contextlib import suppress
from types import FrameType

from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import worker_ready
from django.conf import settings
from django.db import Error, close_old_connections

from annotator.config.celery import app, prune_broker
from annotator.config.launcher import exit_with_parent, spawn
from annotator.config.worker_recycling import recycle_if_idle
from annotator.jobs import recovery
from annotator.jobs.models import Job
from annotator.jobs.wake import send_job_message
from models_app.learning.idle_rounds import request_idle_round

logger = logging.getLogger(__name__)

PATROL_SECONDS = 3
FIRST_PRUNING_SECONDS = 10 * 60
PRUNING_SECONDS = 6 * 3600


def run_worker(queues: list[str], *, parent: int | None) -> None:
    name = f"{'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}"
    # A restarted container has its old host name and process id, so the job that it died in would seem alive.
    Job.objects.filter(state=Job.State.RUNNING, process=recovery.this_process()).update(process="")

    def on_ready(**kwargs: object) -> None:
        # Celery would wait for a round to end. Stopping at once is safe: the job goes back to the queue.
        signal.signal(signal.SIGTERM, _terminate)
        signal.signal(signal.SIGINT, _terminate)
        threading.Thread(target=_patrol, args=(name, queues), daemon=True).start()
        if "short" in queues:
            threading.Thread(target=_prune, daemon=True).start()

    worker_ready.connect(on_ready, weak=False)
    # Celery warns root because of pickled messages, and this worker accepts JSON alone.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    if parent:
        exit_with_parent(parent, signal.SIGTERM)
    try:
        app.Worker(
            hostname=name,
            queues=queues,
            # No limit. A message that could not be acknowledged, since Redis was away, counts against one for ever,
            # and the worker would ask for no more. It hoards none, as it reads nothing while it does a job.
            prefetch_multiplier=0,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
    finally:
        with suppress(Error):
            recovery.deregister_worker(name)


def _terminate(number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise WorkerTerminate(0)


def _prune() -> None:
    """In a process of its own, which takes its imports with it when it ends."""
    time.sleep(FIRST_PRUNING_SECONDS)
    while True:
        spawn("prune").wait()
        time.sleep(PRUNING_SECONDS)


def _report(name: str, queues: list[str]) -> None:
    close_old_connections()
    recovery.report_alive(name, queues)
    # For a container's health check. A full disk must not keep the patrol from the jobs.
    with suppress(OSError):
        (settings.HOME / "worker-alive").touch()


def _patrol(name: str, queues: list[str]) -> None:
    watch = recovery.AbandonedJobMonitor()
    while True:
        try:
            watch.look(lambda: _report(name, queues))
            for job in recovery.overdue_jobs(queues):
                send_job_message(job.pk, job.queue)
            prune_broker()
            if "training" in queues:
                request_idle_round()
            recycle_if_idle()
        except Exception as error:
            logger.warning("The worker cannot reach the database or the broker, and will try again: %s", error)
        time.sleep(PATROL_SECONDS)
