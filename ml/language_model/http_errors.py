"""What a response that holds no completion means."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx2

from ml.language_model.endpoint import Endpoint
from ml.language_model.errors import (
    ContextTooLong,
    LanguageModelError,
    Misconfigured,
    RateLimited,
    Refused,
    Unavailable,
)

MAX_MESSAGE = 300
MAX_RETRY_AFTER = 3600
# Servers agree on no status or code for these.
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long|maximum model length", re.I)
_BAD_KEY = re.compile(r"api[ _]key", re.I)
_BAD_MODEL = re.compile(r"(invalid|unknown) model|model\b.{0,100}(not found|does not exist)|not a valid model", re.I)


def server_message(response: httpx2.Response) -> str:
    """May hold secrets."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = response.json()["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return response.text


def error_for(response: httpx2.Response, endpoint: Endpoint) -> LanguageModelError:
    status, said = response.status_code, server_message(response)
    server = f"The server at {endpoint.address}"
    # Not the server's words here, as hosted services quote the two ends of a wrong key.
    if status in (401, 403, 407) or (status == 400 and _BAD_KEY.search(said)):
        return Misconfigured(f"{server} refused access ({status}). An administrator should check AXONOTE_LLM_KEY.")
    if 300 <= status < 400:
        return Misconfigured(
            f"{server} redirects to another address, and no text was sent there. "
            "An administrator should put the final address in AXONOTE_LLM_URL."
        )
    printable = "".join(each if each.isprintable() else " " for each in endpoint.without_secrets(said))
    detail = f"({status}: {' '.join(printable.split())[:MAX_MESSAGE] or 'no reason given'})"
    if status == 402 or (status == 429 and "insufficient_quota" in response.text):
        return Misconfigured(f"{server} says that the account has no credit left {detail}.")
    if status in (404, 405) or (status == 400 and _BAD_MODEL.search(said)):
        return Misconfigured(
            f"{server} does not offer the model {endpoint.model!r} {detail}. An administrator should check "
            "AXONOTE_LLM_MODEL, and AXONOTE_LLM_URL, which usually ends in /v1."
        )
    if status == 429:
        return RateLimited(f"{server} asks for fewer requests {detail}.", _retry_after(response))
    if status == 413 or _TOO_LONG.search(said):
        return ContextTooLong(f"The prompt is too long for this model {detail}.")
    if status >= 500 or status in (408, 409, 425):
        return Unavailable(f"{server} failed {detail}.", _retry_after(response))
    if response.is_success:
        return Unavailable(f"{server} sent something other than a chat completion {detail}. Is that its API?")
    return Refused(f"{server} refused the request {detail}.")


def _retry_after(response: httpx2.Response) -> float | None:
    """The header holds either seconds or a date."""
    value = response.headers.get("retry-after", "").strip()
    try:
        is_seconds = re.fullmatch(r"[0-9.]+", value)
        seconds = float(value) if is_seconds else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), MAX_RETRY_AFTER)
