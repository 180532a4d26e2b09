"""Reading environment variables. An error names the variable but never quotes it, as it may hold a password."""

import os
import re
import tempfile
import warnings
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from ml.language_model.endpoint import DEFAULT_TIMEOUT, Endpoint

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


def storage() -> dict[str, Any]:
    """Where models, uploads and releases are kept."""
    place = os.environ.get("AXONOTE_STORAGE", "").strip()
    if place.startswith("s3://"):
        return _bucket(place)
    # Not made here: a folder that is missing is most likely a share that is not mounted.
    if place and not (os.path.isabs(place) and os.path.isdir(place)):  # noqa: PTH112, PTH117  These never raise.
        raise ImproperlyConfigured("AXONOTE_STORAGE must be the full path of a folder that exists, or s3://BUCKET.")
    return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": place or None}}


def _bucket(url: str) -> dict[str, Any]:
    """boto3 reads the address and the credentials from its own variables."""
    bucket, _, prefix = url.removeprefix("s3://").partition("/")
    if not re.fullmatch(r"[\w.-]+", bucket):
        raise _malformed("AXONOTE_STORAGE", "s3://BUCKET[/PREFIX]")
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured("AXONOTE_STORAGE names a bucket, which needs `pip install '.[s3]'` in the checkout.")
    # By default a whole download is held in memory.
    options = {"bucket_name": bucket, "location": prefix.strip("/"), "max_memory_size": 8 << 20}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def proxies() -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each) for each in os.environ.get("AXONOTE_PROXIES", "").replace(",", " ").split()]
    except ValueError:
        raise _malformed("AXONOTE_PROXIES", "127.0.0.1,10.0.0.0/8: addresses or networks, with commas") from None


def count(variable: str, *, default: int, most: int) -> int:
    with suppress(ValueError):
        if 1 <= (number := int(os.environ.get(variable, "").strip() or default)) <= most:
            return number
    raise ImproperlyConfigured(f"{variable} must be a whole number from 1 to {most}.")


def public_url() -> str:
    form = "https://HOST[:PORT], with no path"
    url = _url("AXONOTE_URL", ("http", "https"), form).rstrip("/")
    if url and (not urlsplit(url).hostname or urlsplit(url).path):
        raise _malformed("AXONOTE_URL", form)
    return url


def language_model() -> Endpoint | None:
    form = "http://HOST:PORT/v1, with any of @ : / # ? in a password percent-encoded"
    if not (url := _url("AXONOTE_LLM_URL", ("http", "https"), form)):
        return None
    parts = urlsplit(url)
    # An @ after the host is the end of a password that was not encoded, and would be shown as part of the address.
    if not parts.hostname or "@" in parts.path + parts.query + parts.fragment or not re.fullmatch(r"[!-~]+", url):
        raise _malformed("AXONOTE_LLM_URL", form)
    if not (model := os.environ.get("AXONOTE_LLM_MODEL", "").strip()):
        raise ImproperlyConfigured("AXONOTE_LLM_MODEL must name the model to ask, since AXONOTE_LLM_URL is set.")
    if not re.fullmatch(r"[!-~]*", key := os.environ.get("AXONOTE_LLM_KEY", "").strip()):
        raise ImproperlyConfigured("AXONOTE_LLM_KEY must be the key alone, with no spaces or accented letters.")
    return Endpoint(url, model, key, count("AXONOTE_LLM_TIMEOUT", default=DEFAULT_TIMEOUT, most=3600))


def broker_url(home: Path) -> str:
    form = "redis://HOST:PORT/NUMBER"
    url = _url("CELERY_BROKER_URL", ("redis", "rediss", "redis+socket"), form)
    if not url.startswith("redis+socket") and not re.fullmatch(r"/?[0-9]*", urlsplit(url).path):
        raise _malformed("CELERY_BROKER_URL", form)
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
        # A transaction that takes the write lock late fails at once with "database is locked". With IMMEDIATE it takes
        # the lock at its start, and waits for it.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
    else:
        # psycopg prepares only queries with server-side parameters, and only core/prepared_statement.py sends those.
        options = {"connect_timeout": 10, "prepare_threshold": 0, **config.get("OPTIONS", {})}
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
