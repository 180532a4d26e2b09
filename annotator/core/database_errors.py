"""Telling a database outage from a faulty query."""

from django.db import InterfaceError, OperationalError

# Lost connections, a server that is short of disk or connections, and one that is stopping or starting.
POSTGRES_STATES = ("08", "53", "57P")
SQLITE_ERRORS = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")


def is_outage(error: BaseException | None) -> bool:
    if not isinstance(error, OperationalError | InterfaceError):
        return False
    if name := getattr(error.__cause__, "sqlite_errorname", None):
        return name.startswith(SQLITE_ERRORS)
    # With no SQLSTATE code, the server never answered.
    state = getattr(error.__cause__, "sqlstate", None)
    return state is None or state.startswith(POSTGRES_STATES)
