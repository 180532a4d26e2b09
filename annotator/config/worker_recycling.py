"""Restarting an idle worker in place to free its memory, since Python cannot unload torch."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

logger = logging.getLogger(__name__)

# Longer than a curator takes over a batch, so that rounds find torch loaded.
IDLE_SECONDS = 30 * 60
MAX_IDLE_BYTES = 250 << 20

_busy = threading.Lock()
_last_job_ended: float | None = None


@contextmanager
def busy() -> Iterator[None]:
    global _last_job_ended
    with _busy:
        try:
            yield
        finally:
            _last_job_ended = time.monotonic()


def recycle_if_idle() -> None:
    """A job's message that is lost during the restart is sent again, like any lost message."""
    if not _busy.acquire(blocking=False):
        return
    try:
        idle = _last_job_ended is not None and time.monotonic() - _last_job_ended > IDLE_SECONDS
        if idle and psutil.Process().memory_info().rss > MAX_IDLE_BYTES:
            logger.info("The worker is idle, and starts afresh to give back its memory.")
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    finally:
        _busy.release()
