"""The lock that keeps a restore and a running web server apart. It belongs to the database, and ends with its process.

Web servers share it, and a restore holds it alone. Workers need none, as they report themselves in a table.
"""

import fcntl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, Error, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from ml.errors import InputError

# Any number that nothing else takes as an advisory lock.
ADVISORY_LOCK_ID = 0x41584F5345
CHECK_SECONDS = 2

RUNNING = "Axonote is running on this database, so nothing was restored. Stop `serve`, `web` and the workers first."
RESTORING = "A backup is being restored into this database. Start Axonote when that has finished."


@contextmanager
def web_server_lock() -> Iterator[None]:
    """Holds the lock, shared, for the life of a web server's process."""
    if connection.vendor == "sqlite":
        with _file_lock(fcntl.LOCK_SH, RESTORING):
            yield
        return
    # A connection of its own, as Django closes and reopens the usual ones.
    lock_connection = connection.copy()
    lock_connection.inc_thread_sharing()
    if not _call_advisory_lock(lock_connection, "pg_try_advisory_lock_shared"):
        raise InputError(RESTORING)
    threading.Thread(target=_keep_holding, args=(lock_connection,), daemon=True).start()
    yield


@contextmanager
def restore_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with _file_lock(fcntl.LOCK_EX, RUNNING):
            yield
        return
    if not _call_advisory_lock(connections[DEFAULT_DB_ALIAS], "pg_try_advisory_lock"):
        raise InputError(RUNNING)
    try:
        yield
    finally:
        # A lost connection has let go already.
        with suppress(Error):
            _call_advisory_lock(connections[DEFAULT_DB_ALIAS], "pg_advisory_unlock")


@contextmanager
def _file_lock(mode: int, refusal: str) -> Iterator[None]:
    with Path(f"{Path(connection.settings_dict['NAME']).resolve()}-serving.lock").open("a") as lock:
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(refusal) from None
        yield


def _call_advisory_lock(database: BaseDatabaseWrapper, function: str) -> bool:
    with database.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [ADVISORY_LOCK_ID])
        return cursor.fetchone()[0]


def _keep_holding(lock_connection: BaseDatabaseWrapper) -> None:
    """Takes the lock again after PostgreSQL restarts, since a restart drops it while the web server goes on."""
    held = True
    while True:
        time.sleep(CHECK_SECONDS)
        if held and lock_connection.is_usable():
            continue
        held = False
        with suppress(Error):
            lock_connection.close()
            held = _call_advisory_lock(lock_connection, "pg_try_advisory_lock_shared")
