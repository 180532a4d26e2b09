"""An idle worker gives back its memory. Python cannot unload torch, so the process starts afresh in its own place."""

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
_last_job: float | None = None


@contextmanager
def working() -> Iterator[None]:
    global _last_job
    with _busy:
        try:
            yield
        finally:
            _last_job = time.monotonic()


def recycle_if_idle() -> None:
    """A message that is lost meanwhile is sent again, like any other."""
    if not _busy.acquire(blocking=False):
        return
    try:
        idle = _last_job is not None and time.monotonic() - _last_job > IDLE_SECONDS
        if idle and psutil.Process().memory_info().rss > MAX_IDLE_BYTES:
            logger.info("The worker is idle, and starts afresh to give back its memory.")
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    finally:
        _busy.release()
