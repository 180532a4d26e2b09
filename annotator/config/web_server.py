"""What `serve` and `web` share: the address to listen on, the names to answer to, and the link to print."""

import socket
from argparse import ArgumentParser

from django.conf import settings

from annotator.exchange.formats.limits import MAX_UPLOAD_BYTES
from annotator.projects.accounts.setup_link import setup_path
from ml.errors import InputError

EVERY_INTERFACE = ("0.0.0.0", "::")
THREADS = 8
MAX_BODY_BYTES = 2 * MAX_UPLOAD_BYTES


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host.") from None


def allowed_host(host: str) -> str:
    # Whoever opens every interface means colleagues to use whatever name reaches this machine.
    return "*" if host in EVERY_INTERFACE and not settings.PUBLIC_URL else _name(host)


def greeting(host: str, port: int) -> str:
    address = settings.PUBLIC_URL or f"http://{_name(host)}:{port}"
    return f"Axonote is running. Ctrl-C stops it. Open\n\n    {address}{setup_path() or '/'}\n\n"


def _name(host: str) -> str:
    return socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
