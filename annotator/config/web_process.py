"""One of the processes behind `web`. It starts afresh, so Django is not set up when this is imported."""

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings


def load(allowed_host: str, max_body_bytes: int) -> WSGIApplication:
    from annotator.config.wsgi import application

    settings.ALLOWED_HOSTS.append(allowed_host)
    threading.Thread(target=_follow_parent, daemon=True).start()

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # granian sets no limit, and Django would read a body of no stated length as an empty one.
        if "HTTP_TRANSFER_ENCODING" in environ:
            return _refuse(start_response, HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length.")
        if int(environ.get("CONTENT_LENGTH") or 0) > max_body_bytes:
            return _refuse(start_response, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too large.")
        return application(environ, start_response)

    return guarded


def _refuse(start_response: StartResponse, status: HTTPStatus, detail: str) -> list[bytes]:
    start_response(f"{status.value} {status.phrase}", [("Content-Type", "application/json")])
    return [json.dumps({"detail": detail}).encode()]


def _follow_parent() -> None:
    """An orphan would keep the port, and go on answering with the old code."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGKILL)
