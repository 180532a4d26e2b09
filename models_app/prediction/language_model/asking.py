"""Asking about one sentence, with the waits and retries that takes. It runs in threads, and uses no database."""

import threading
from dataclasses import dataclass
from itertools import count
from time import monotonic

from ml.language_model.chat import Completion, Request
from ml.language_model.client import Client
from ml.language_model.endpoint import Endpoint
from ml.language_model.errors import (
    BadReply,
    Cancelled,
    ContextTooLong,
    LanguageModelError,
    RateLimited,
    TimedOut,
    Unavailable,
)
from ml.language_model.reply import parse_reply
from ml.markup import Example, Markup
from models_app.prediction.language_model.units import Prompts

# The wait doubles with each resend.
FIRST_WAIT_SECONDS = 1.0
RESENDS = 3
RESENDS_WHEN_RATE_LIMITED = 6
MAX_WAIT_SECONDS = 120


@dataclass
class Result:
    """It has either `markup` or `error`."""

    unit: Example
    markup: Markup | None = None
    error: LanguageModelError | None = None
    tokens: int = 0
    bad_replies: int = 0


class Asker:
    def __init__(self, endpoint: Endpoint) -> None:
        self._client = Client(endpoint)
        # Once this is set nothing more is sent, but replies are still awaited.
        self.stop_sending = threading.Event()
        self.hang_up = threading.Event()
        # Shared by the threads, because a rate limit applies to them all.
        self._rate_limited_until = 0.0

    @property
    def rate_limited(self) -> bool:
        return monotonic() < self._rate_limited_until

    def ask(self, prompts: Prompts, unit: Example) -> Result:
        result = Result(unit)
        try:
            try:
                result.markup = self._checked_answer(prompts, prompts.request(unit), result)
            except ContextTooLong:
                result.markup = self._checked_answer(prompts, prompts.request(unit, with_examples=False), result)
        except LanguageModelError as error:
            result.error = error
        return result

    def _checked_answer(self, prompts: Prompts, request: Request, result: Result) -> Markup:
        while True:
            try:
                completion = self._complete(request)
                result.tokens += completion.tokens
                return parse_reply(prompts.schema, result.unit, completion.content)
            except BadReply as error:
                result.tokens += error.tokens
                result.bad_replies += 1
                if result.bad_replies > 1:
                    raise
                request = request.retry(error)

    def _complete(self, request: Request) -> Completion:
        wait, resends = 0.0, count()
        while not self.stop_sending.wait(max(wait, self._rate_limited_until - monotonic())):
            try:
                return self._client.complete(request, self.hang_up)
            except TimedOut:
                # It has had minutes already, and the server may still be working on it.
                raise
            except Unavailable as error:
                limited, resent = isinstance(error, RateLimited), next(resends)
                wait = max(error.retry_after or 0, FIRST_WAIT_SECONDS * 2**resent)
                if resent == (RESENDS_WHEN_RATE_LIMITED if limited else RESENDS) or wait > MAX_WAIT_SECONDS:
                    raise
                if limited:
                    self._rate_limited_until = max(self._rate_limited_until, monotonic() + wait)
        raise Cancelled("The request was not sent.")
