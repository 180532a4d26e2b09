"""The web server, waitress. `serve` runs it in its own process, and `web` in several that share one socket."""

import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db.backends.signals import connection_created
from django.urls import get_resolver
from waitress import create_server

from annotator.config.wsgi import application
from annotator.exchange.formats.limits import MAX_UPLOAD_BYTES
from annotator.projects.accounts.setup_link import setup_path
from ml.errors import InputError

EVERY_INTERFACE = ("0.0.0.0", "::")
THREADS = 8
# A browser keeps up to six open, so waitress's default of 100 could leave the 17th curator waiting.
MAX_CONNECTIONS = 500
MAX_BODY_BYTES = 2 * MAX_UPLOAD_BYTES


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host.") from None


def run_web_server(listener: socket.socket, host: str) -> None:
    """Answers requests until Ctrl-C."""
    settings.ALLOWED_HOSTS.append(_allowed_host(host))
    connection_created.connect(_use_small_sqlite_cache)
    # Imports every view now, so that the first request does not wait for them.
    get_resolver().url_patterns  # noqa: B018
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS,
        # select() cannot watch a file descriptor above 1023.
        asyncore_use_poll=True,
        max_request_body_size=MAX_BODY_BYTES,
        # proxies.py decides whose forwarded headers to trust.
        clear_untrusted_proxy_headers=False,
    )
    server.run()


def _use_small_sqlite_cache(connection: Any, **kwargs: object) -> None:
    """SQLite's default is 2 MB for each thread, which gains little: any other thread's write empties it."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA cache_size = -512")


def _allowed_host(host: str) -> str:
    # Listening on every interface lets colleagues in, under whatever name reaches this machine.
    return "*" if host in EVERY_INTERFACE and not settings.PUBLIC_URL else _host_name(host)


def startup_message(host: str, port: int) -> str:
    address = settings.PUBLIC_URL or f"http://{_host_name(host)}:{port}"
    return f"Axonote is running. Ctrl-C stops it. Open\n\n    {address}{setup_path() or '/'}\n\n"


def _host_name(host: str) -> str:
    return socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
