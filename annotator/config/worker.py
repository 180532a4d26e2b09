"""A Celery worker, and its housekeeping thread, which recovers jobs after a lost message or a dead worker."""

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
from models_app.prediction.language_model.keep_ahead import wake_runs

logger = logging.getLogger(__name__)

HOUSEKEEPING_SECONDS = 3
FIRST_PRUNING_SECONDS = 10 * 60
PRUNING_SECONDS = 6 * 3600


def run_worker(queues: list[str], *, parent: int | None) -> None:
    name = f"{'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}"
    # A restarted container has its old host name and process id, so the job that it was running would seem alive.
    Job.objects.filter(state=Job.State.RUNNING, process=recovery.this_process()).update(process="")

    def on_ready(**kwargs: object) -> None:
        # Celery would wait for a round to end. Stopping at once is safe: the job goes back to the queue.
        signal.signal(signal.SIGTERM, _terminate)
        signal.signal(signal.SIGINT, _terminate)
        threading.Thread(target=_housekeeping, args=(name, queues), daemon=True).start()
        if "short" in queues:
            threading.Thread(target=_prune_periodically, daemon=True).start()

    worker_ready.connect(on_ready, weak=False)
    # Celery warns root because of pickled messages, and this worker accepts JSON alone.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    logging.getLogger("celery.worker").addFilter(is_not_from_stopping)
    if parent:
        exit_with_parent(parent, signal.SIGTERM)
    try:
        app.Worker(
            hostname=name,
            queues=queues,
            # No prefetch limit: a message that could not be acknowledged while Redis was down would count against the
            # limit for ever, and the worker would take no more. A busy worker still leaves queued jobs to the others,
            # since the solo pool reads no messages while it runs a job.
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


def is_not_from_stopping(record: logging.LogRecord) -> bool:
    """Stopping can interrupt a poll of the SQLite broker, whose clean-up then fails. Celery would log a crash."""
    error = record.exc_info[1] if record.exc_info else None
    while error and not isinstance(error, WorkerTerminate):
        error = error.__context__
    return error is None


def _prune_periodically() -> None:
    """`prune` runs as a process of its own, so that the modules it imports do not stay in the worker's memory."""
    time.sleep(FIRST_PRUNING_SECONDS)
    while True:
        spawn("prune").wait()
        time.sleep(PRUNING_SECONDS)


def _report_alive(name: str, queues: list[str]) -> None:
    close_old_connections()
    recovery.report_alive(name, queues)
    # For a container's health check. A full disk must not stop the housekeeping.
    with suppress(OSError):
        (settings.HOME / "worker-alive").touch()


def _housekeeping(name: str, queues: list[str]) -> None:
    monitor = recovery.AbandonedJobMonitor()
    while True:
        try:
            monitor.check(lambda: _report_alive(name, queues))
            for job in recovery.overdue_jobs(queues):
                send_job_message(job.pk, job.queue)
            prune_broker()
            if "training" in queues:
                request_idle_round()
            if "prediction" in queues:
                wake_runs()
            recycle_if_idle()
        except Exception as error:
            logger.warning("The worker cannot reach the database or the broker, and will try again: %s", error)
        time.sleep(HOUSEKEEPING_SECONDS)
