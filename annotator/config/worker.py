"""A Celery worker, with a thread beside it that finds the jobs that the broker lost."""

import logging
import os
import signal
import socket
import threading
import time
import warnings
from types import FrameType

from celery.exceptions import SecurityWarning, WorkerTerminate
from celery.signals import worker_ready
from django.db import close_old_connections

from annotator.config.celery import app, prune_broker, send
from annotator.jobs import recovery
from models_app.learning.triggers import use_idle_time

logger = logging.getLogger(__name__)

PATROL_SECONDS = 3


def run_worker(queues: list[str], *, parent: int | None) -> None:
    name = f"{'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}"

    def on_ready(**kwargs: object) -> None:
        # Celery would wait for a round to end. Stopping at once is safe: the job goes back to the queue.
        signal.signal(signal.SIGTERM, _terminate)
        signal.signal(signal.SIGINT, _terminate)
        threading.Thread(target=_patrol, args=(name, queues), daemon=True).start()

    worker_ready.connect(on_ready, weak=False)
    # Celery warns root because of pickled messages, and this worker accepts JSON alone.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    if parent:
        threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        app.Worker(
            hostname=name, queues=queues, quiet=True, without_gossip=True, without_mingle=True, without_heartbeat=True
        ).start()
    finally:
        recovery.sign_off(name)


def _terminate(number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise WorkerTerminate(0)


def _follow(parent: int) -> None:
    """Stops this worker when the `serve` that started it is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def _patrol(name: str, queues: list[str]) -> None:
    while True:
        try:
            close_old_connections()
            recovery.report_alive(name, queues)
            recovery.requeue_abandoned()
            for job in recovery.overdue(queues):
                send(job.pk, job.queue)
            prune_broker()
            if "training" in queues:
                use_idle_time()
        except Exception as error:
            logger.warning("The worker cannot reach the database or the broker, and will try again: %s", error)
        time.sleep(PATROL_SECONDS)
