"""Waiting for a database that is down for a while."""

import logging
import time
from collections.abc import Callable
from math import inf
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)

T = TypeVar("T")

CONNECTION_ERRORS = (OperationalError, InterfaceError)
RETRY_SECONDS = 0.5


def is_transient(error: BaseException) -> bool:
    """Whether the same work may well succeed later: a lost connection, a deadlock, a lock that was held too long."""
    # SQLite raises the same class for a faulty query. Of its errors, only a busy database is worth another try.
    name = getattr(error.__cause__, "sqlite_errorname", None)
    return isinstance(error, CONNECTION_ERRORS) and (name is None or name.startswith("SQLITE_BUSY"))


def retry_on_outage(action: Callable[[], T], *, seconds: float = inf) -> T:
    """Repeats `action` until it succeeds. It must be idempotent, since a reply can be lost after the commit."""
    deadline, warned = time.monotonic() + seconds, False
    while True:
        try:
            return action()
        except CONNECTION_ERRORS as error:
            if connection.in_atomic_block or time.monotonic() > deadline:
                raise
            if not warned:
                logger.warning("A job waits for the database: %s", " ".join(str(error).split()))
            warned = True
            connection.close()
            time.sleep(RETRY_SECONDS)
