"""Locks that let one training of the causal model run at a time, whether a job or the command started it."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.db import Error, connection

from annotator.jobs.models import ACTIVE, Job
from ml.causal.model.card import StageProgress

KIND = "causal-training"
POLL_SECONDS = 0.5
# Any number that nothing else uses as a PostgreSQL advisory lock.
SAVING_LOCK = int.from_bytes(b"causal")


def _lock_file() -> Path:
    """A training locks this file from start to end. The lock is released if its process dies."""
    return settings.HOME / "causal" / "lock"


def is_training() -> bool:
    if Job.objects.filter(kind=KIND, state__in=ACTIVE).exists():
        return True
    try:
        with _lock_file().open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def training_folder(report: StageProgress) -> Iterator[Path]:
    """Waits for any other training, and yields the folder for downloads and checkpoints."""
    lock = _lock_file()
    lock.parent.mkdir(exist_ok=True)
    with _file_lock(lock, report):
        yield lock.parent


@contextmanager
def saving_lock(report: StageProgress) -> Iterator[None]:
    """Lets one training save at a time.

    Workers with different AXONOTE_HOMEs share the storage and the database, so this lock belongs to the database.
    """
    if connection.vendor == "sqlite":
        with _file_lock(Path(f"{connection.settings_dict['NAME']}-causal.lock"), report):
            yield
        return
    while not _advisory("pg_try_advisory_lock"):
        _wait(report)
    try:
        yield
    finally:
        # If the connection was lost, the lock has been released already.
        with suppress(Error):
            _advisory("pg_advisory_unlock")


def _advisory(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [SAVING_LOCK])
        return cursor.fetchone()[0]


@contextmanager
def _file_lock(path: Path, report: StageProgress) -> Iterator[None]:
    with path.open("w") as lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            _wait(report)
        yield


def _wait(report: StageProgress) -> None:
    report("Waiting for another training of the causal model", 0, 0)
    time.sleep(POLL_SECONDS)
