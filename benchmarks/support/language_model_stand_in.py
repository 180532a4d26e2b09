"""A chat completions server on loopback that answers, or fails, as it is told to.

with StandIn([http_error(429, retry_after="1"), hang(), "not JSON"]) as server:
    Client(server.endpoint).complete(request)
"""

import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from ml.language_model.endpoint import Endpoint


@dataclass
class Received:
    path: str
    # With lower-case names.
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def sentence(self) -> dict[str, Any]:
        """The sentence to annotate: its "text", and its "mentions" unless the model is to find them."""
        lines = self.body["messages"][-1]["content"].split("\n")
        return json.loads([line for line in lines if line.startswith("{")][-1])


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    # Seconds before each byte of the body.
    drip: float = 0
    # Nothing is sent until this is set.
    held_until: threading.Event | None = None
    # Whether the connection ends half way through the body.
    broken: bool = False


def completion(content: str | dict[str, Any], finish_reason: str = "stop") -> Response:
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(json.dumps({"object": "chat.completion", "choices": [choice], "usage": usage}).encode())


def http_error(status: int, message: str = "It failed.", retry_after: str = "") -> Response:
    headers = {"Retry-After": retry_after} if retry_after else {}
    return Response(json.dumps({"error": {"message": message}}).encode(), status, headers)


def hang() -> Response:
    return Response(held_until=threading.Event())


def first_pair(request: Received) -> dict[str, Any]:
    """A valid reply for any schema: the first label on the first pair. Asked for mentions, it quotes two words."""
    lists = request.body.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", {})
    reply: dict[str, Any] = {"mentions": [], "relations": []}
    if "mentions" in lists:
        words = list(dict.fromkeys(word for word in request.sentence["text"].lower().split() if word.isalpha()))
        kind = lists["mentions"]["items"]["properties"]["type"]["enum"][0]
        reply["mentions"] = [{"id": f"m{at}", "quote": word, "type": kind} for at, word in enumerate(words[:2], 1)]
    if "relations" in lists and len(request.sentence.get("mentions", reply["mentions"])) > 1:
        label = lists["relations"]["items"]["properties"]["label"]["enum"][0]
        reply["relations"] = [{"head": "m1", "tail": "m2", "label": label, "confidence": 0.9}]
    return reply


# A string or a dict is the content of a completion.
Answer = Response | str | dict[str, Any]


class StandIn(ThreadingHTTPServer):
    """Gives the `script`'s answers in turn, and after those whatever `answer` returns."""

    request_queue_size = 64

    def __init__(self, script: Iterable[Answer] = (), answer: Callable[[Received], Answer] = first_pair) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.answer = list(script), answer
        self.requests: list[Received] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.endpoint = Endpoint(self.url, "stand-in")
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *details: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def response_to(self, request: Received) -> Response:
        with self._lock:
            self.requests.append(request)
            scripted = self.script.pop(0) if self.script else None
        answer = self.answer(request) if scripted is None else scripted
        return answer if isinstance(answer, Response) else completion(answer)


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.response_to(Received(self.path, headers, body))
        while response.held_until and not response.held_until.wait(0.01):
            if self.server.closing.is_set():
                return
        with suppress(ConnectionError):
            self._send(response)

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(response.body))}
        for name, value in (usual | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        body = response.body[: len(response.body) // 2] if response.broken else response.body
        for piece in (bytes([byte]) for byte in body) if response.drip else [body]:
            if self.server.closing.wait(response.drip):
                return
            self.wfile.write(piece)

    def log_message(self, format: str, *args: object) -> None:
        pass
