"""Outlasting a database that is away for a while."""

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
    # SQLite has no server to lose, and raises the same class for a faulty query.
    name = getattr(error.__cause__, "sqlite_errorname", None)
    return isinstance(error, CONNECTION_ERRORS) and (name is None or name.startswith("SQLITE_BUSY"))


def retry_on_outage(act: Callable[[], T], *, seconds: float = inf) -> T:
    """Repeats `act` until the database takes it. It must be harmless twice: an answer can be lost after its commit."""
    deadline, warned = time.monotonic() + seconds, False
    while True:
        try:
            return act()
        except CONNECTION_ERRORS as error:
            if connection.in_atomic_block or time.monotonic() > deadline:
                raise
            if not warned:
                logger.warning("A job waits for the database: %s", " ".join(str(error).split()))
            warned = True
            connection.close()
            time.sleep(RETRY_SECONDS)
