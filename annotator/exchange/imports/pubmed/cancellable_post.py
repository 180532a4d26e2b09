"""An HTTP POST that its caller can give up at any moment, however the server hangs."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from email.message import Message
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

POLL_SECONDS = 0.25
SILENT_SECONDS = 60
# A limit on the whole request, for a server that trickles data and so is never silent.
WHOLE_SECONDS = 300


class HttpReply(NamedTuple):
    status: int
    headers: Message
    body: bytes


def post(url: str, form: bytes, waiting: Callable[[], None]) -> HttpReply:
    """The reply, whatever its status. `waiting` is called until it comes, and may raise to give it up."""
    reply: Future[HttpReply] = Future()
    abandoned = threading.Event()

    def request() -> None:
        try:
            reply.set_result(_request(url, form, abandoned))
        except Exception as error:
            reply.set_exception(error)

    # DNS lookup, connecting and reading all block. An executor's threads would delay the process's exit.
    threading.Thread(target=request, daemon=True).start()
    deadline = time.monotonic() + WHOLE_SECONDS
    try:
        while not wait([reply], POLL_SECONDS).done:
            waiting()
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
    finally:
        abandoned.set()
    return reply.result()


def _request(url: str, form: bytes, abandoned: threading.Event) -> HttpReply:
    try:
        response = urlopen(url, form, timeout=SILENT_SECONDS)
    except HTTPError as error:
        response = error
    with response:
        pieces = []
        while not abandoned.is_set() and (piece := response.read1(1 << 16)):
            pieces.append(piece)
        return HttpReply(response.status, response.headers, b"".join(pieces))
