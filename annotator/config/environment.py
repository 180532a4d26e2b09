"""Reading the environment's variables. A bad one is named, but never repeated: it may hold a password."""

import os
import secrets
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SQLITE_BROKER = "sqla+sqlite:///"


def home() -> Path:
    """The folder that holds one installation's data."""
    try:
        folder = Path(os.environ.get("AXONOTE_HOME") or "~/.axonote").expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as error:
        raise ImproperlyConfigured(f"AXONOTE_HOME must be a folder that you can write in: {error}") from None
    return folder


def secret_key(home: Path) -> str:
    """The key made at first start. A hard link publishes it whole, even if two processes start at once."""
    if key := os.environ.get("AXONOTE_SECRET_KEY"):
        return key
    path = home / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def public_url() -> str:
    form = "https://HOST[:PORT], with no path"
    url = _url("AXONOTE_URL", ("http", "https"), form).rstrip("/")
    if url and (not urlsplit(url).hostname or urlsplit(url).path):
        raise _malformed("AXONOTE_URL", form)
    return url


def broker_url(home: Path) -> str:
    url = _url("CELERY_BROKER_URL", ("redis", "rediss", "redis+socket"), "redis://HOST:PORT/NUMBER")
    return url or SQLITE_BROKER + quote(str(home / "broker.sqlite3"))


def database(home: Path) -> dict[str, Any]:
    form = "postgres://USER:PASSWORD@HOST:PORT/NAME, with any of @ : / # ? in the password percent-encoded"
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "axonote.sqlite3"}
    if url := _url("DATABASE_URL", ("postgres", "postgresql", "sqlite"), form):
        with warnings.catch_warnings(action="ignore"):
            config = environ.Env.db_url_config(url)
    # The workers could not share a database in memory.
    if config.get("NAME", "") in ("", ":memory:"):
        raise _malformed("DATABASE_URL", form)
    if config["ENGINE"].endswith("sqlite3"):
        # A transaction that takes the write lock late fails at once with "database is locked"; one that takes it
        # at the start waits its turn.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
    else:
        options = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    return {**config, "OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def _url(variable: str, schemes: tuple[str, ...], form: str) -> str:
    url = os.environ.get(variable, "").strip()
    with suppress(ValueError):
        # Reading the port is what checks it.
        if not url or (url.startswith(tuple(f"{scheme}://" for scheme in schemes)) and urlsplit(url).port != 0):
            return url
    raise _malformed(variable, form)


def _malformed(variable: str, form: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{variable} must have the form {form}.")
