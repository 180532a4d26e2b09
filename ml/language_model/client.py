"""One request to a chat completions endpoint. The library is slow to load, so import this only where it is used."""

import asyncio
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import httpx2
import msgspec
import openai

from ml.language_model.chat import Completion, Request, estimate_tokens
from ml.language_model.endpoint import Endpoint
from ml.language_model.errors import BadReply, Cancelled, CutOff, LanguageModelError, Refused, TimedOut, Unavailable
from ml.language_model.http_errors import error_for, server_message

MAX_REPLY_BYTES = 1 << 20
# A count of tokens past this is a fault of the server, and would overflow a stored total.
MAX_COUNTED = 10_000_000
CONNECT_SECONDS = 15
POLL_SECONDS = 0.1
# Local servers take any key, and people give them "x" or "none". Hiding those in a reply would corrupt it.
MIN_REAL_KEY = 8
_OPTIONAL = frozenset(("response_format", "temperature", "max_tokens", "max_completion_tokens"))
_HEADERS = {"accept": "application/json", "content-type": "application/json", "user-agent": "Axonote"}

# Below this level they log addresses and headers, and OPENAI_LOG would turn that on.
for _library in ("openai", "httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class _Message(msgspec.Struct):
    # Some services send a list of parts, with the model's thoughts in parts of their own.
    content: str | list[dict[str, Any]] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(part.get("text", "")) for part in self.content if part.get("type") == "text")
        return self.content or ""


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class _Connection(httpx2.AsyncClient):
    """Sends only what we chose, since the library adds headers from OPENAI_* variables, and bounds what it reads."""

    authorization = ""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        headers = _HEADERS | ({"authorization": self.authorization} if self.authorization else {})
        sent = httpx2.Request("POST", request.url, headers=headers, content=request.content)
        sent.extensions = request.extensions
        response = await super().send(sent, stream=True, follow_redirects=False)
        body = bytearray()
        try:
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > MAX_REPLY_BYTES:
                    break
        finally:
            await response.aclose()
        response.headers.pop("content-encoding", None)
        return httpx2.Response(response.status_code, headers=response.headers, content=bytes(body), request=request)


class Client:
    """Several threads may share one. It never waits or repeats a request that failed: that is the caller's choice."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._certificates = httpx2.create_ssl_context()
        # The optional parameters that the server is known to reject.
        self._rejected: frozenset[str] = frozenset()

    def complete(self, request: Request, cancel: threading.Event | None = None) -> Completion:
        """Raises a `LanguageModelError` only. Setting `cancel` hangs up, which stops a local server's work too."""
        try:
            # In a thread of its own, since the caller's may already run an event loop, as a notebook's does.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(asyncio.run, self._within_deadline(request, cancel or threading.Event())).result()
        except LanguageModelError as error:
            # The library's exceptions hold the server's words as they came, and tracebacks would print them.
            error.__context__ = None
            raise error from None

    async def _within_deadline(self, request: Request, cancel: threading.Event) -> Completion:
        """The library's own timeout is for silence, so it never ends a reply that trickles in."""
        deadline = time.monotonic() + self.endpoint.timeout
        reply = asyncio.ensure_future(self._with_accepted_parameters(request))
        while not cancel.is_set():
            if (await asyncio.wait([reply], timeout=POLL_SECONDS))[0]:
                return reply.result()
            if time.monotonic() > deadline:
                raise TimedOut(
                    f"The language model did not answer within {self.endpoint.timeout:g} seconds. "
                    "If it is only slow, an administrator can raise AXONOTE_LLM_TIMEOUT."
                )
        raise Cancelled("The request was cancelled.")

    async def _with_accepted_parameters(self, request: Request) -> Completion:
        """Leaves out the parameters that a refusal names, or all of them if it names none."""
        rejected = self._rejected
        while True:
            parameters = _parameters(request, rejected)
            response = await self._post(request, parameters)
            if response.is_success:
                self._rejected |= rejected
                return self._completion(request, response)
            error = error_for(response, self.endpoint)
            said = server_message(response).replace("json_schema", "response_format")
            named = {name for name in parameters if name in said}
            if type(error) is Refused and parameters:
                rejected |= named or _OPTIONAL
            # Such as a context too short for `max_tokens`. An error that names several only repeats the request.
            elif len(named) == 1 and response.status_code in (400, 500, 501):
                rejected |= named
            else:
                raise error

    async def _post(self, request: Request, parameters: dict[str, Any]) -> httpx2.Response:
        endpoint = self.endpoint
        # A proxy that the machine's variables name is for other machines.
        connection = _Connection(verify=self._certificates, trust_env=not endpoint.is_loopback)
        connection.authorization = endpoint.authorization
        async with openai.AsyncOpenAI(
            base_url=endpoint.address,
            default_query=endpoint.query,
            api_key="set by the connection",
            http_client=connection,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        ) as library:
            try:
                create = library.chat.completions.with_raw_response.create
                messages: list[Any] = request.messages
                return (await create(model=endpoint.model, messages=messages, **parameters)).http_response
            except openai.APIStatusError as error:
                return error.response
            except openai.APIConnectionError as error:
                cause = endpoint.without_secrets(str(error.__cause__ or ""))[:200] or "no connection"
                raise Unavailable(
                    f"The language model at {endpoint.address} could not be reached ({cause}). Is its server running?"
                ) from None

    def _completion(self, request: Request, response: httpx2.Response) -> Completion:
        if len(response.content) > MAX_REPLY_BYTES:
            raise BadReply("the reply is far too long", request.prompt_tokens + request.max_tokens)
        try:
            body = msgspec.json.decode(response.content, type=_Body)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise error_for(response, self.endpoint) from None
        choice, usage = body.choices[0], body.usage or _Usage()
        content = self.endpoint.without_secrets(choice.message.text.replace("\0", ""), min_length=MIN_REAL_KEY)
        counts = (usage.prompt_tokens, request.prompt_tokens), (usage.completion_tokens, estimate_tokens([content]))
        tokens = sum(counted if counted and 0 < counted < MAX_COUNTED else estimate for counted, estimate in counts)
        if choice.finish_reason in ("length", "model_length"):
            raise CutOff("the reply was cut off before its end", tokens)
        if choice.finish_reason in ("content_filter", "error", "abort"):
            raise BadReply("the server stopped the reply before its end", tokens)
        return Completion(content, tokens)


def _parameters(request: Request, rejected: frozenset[str]) -> dict[str, Any]:
    reply_format = {"name": "reply", "strict": True, "schema": request.reply_schema}
    wanted = {
        "response_format": {"type": "json_schema", "json_schema": reply_format},
        "temperature": 0,
        # Newer hosted models take only the second name, and some local servers only the first.
        "max_completion_tokens" if "max_tokens" in rejected else "max_tokens": request.max_tokens,
    }
    return {name: value for name, value in wanted.items() if name not in rejected}
