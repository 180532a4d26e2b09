"""The client against a stand-in that fails in the ways that real servers do."""

import gzip
import json
import logging
import subprocess
import sys
import threading
import time
import traceback
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from annotator.config import environment
from benchmarks.support.language_model_stand_in import Response, StandIn, completion, hang, http_error
from ml.language_model import errors
from ml.language_model.chat import Request
from ml.language_model.client import MAX_REPLY_BYTES, Client
from ml.language_model.endpoint import Endpoint

REQUEST = Request("Instructions.", "Question?", {"type": "object"}, max_tokens=50)
KEY = "sk-very/secret-0123456789"


def failure(response, **endpoint):
    with StandIn(answer=lambda request: response) as server, pytest.raises(errors.LanguageModelError) as raised:
        Client(replace(server.endpoint, **endpoint)).complete(REQUEST)
    return raised.value


def test_a_completion_has_its_content_and_its_cost():
    with StandIn(["Hello"]) as server:
        assert Client(replace(server.endpoint, key=KEY)).complete(REQUEST) == ("Hello", 110)
    (sent,) = server.requests
    assert (sent.path, sent.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (sent.body["model"], sent.body["messages"]) == ("stand-in", REQUEST.messages)


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": -5, "completion_tokens": 10**15}])
def test_tokens_are_estimated_when_the_server_gives_no_sound_count(usage):
    parts = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Hel\0lo"}]
    body = json.dumps({"choices": [{"message": {"content": parts}}], "usage": usage}).encode()
    with StandIn([Response(gzip.compress(body), headers={"Content-Encoding": "gzip"})]) as server:
        assert Client(server.endpoint).complete(REQUEST) == ("Hello", REQUEST.prompt_tokens + 6)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_the_address_may_be_written_in_the_usual_ways(ending):
    with StandIn(["Hello"]) as server:
        Client(Endpoint(f"{server.url}{ending}?api-version=7", "m")).complete(REQUEST)
    assert server.requests[0].path == "/v1/chat/completions?api-version=7"


def test_the_variables_of_other_programs_are_ignored(monkeypatch):
    with StandIn(["Hello"]) as server, StandIn() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "foreign")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-A: foreign\nAuthorization: foreign\nUser-Agent: foreign")
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        Client(server.endpoint).complete(REQUEST)
    assert not other.requests
    assert "authorization" not in server.requests[0].headers
    assert "foreign" not in str(server.requests)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(status):
    with StandIn() as other:
        error = failure(Response(status=status, headers={"Location": f"{other.url}/chat/completions"}))
    assert isinstance(error, errors.Misconfigured)
    assert not other.requests


@pytest.mark.parametrize(
    ("response", "kind", "words"),
    [
        (http_error(401), errors.Misconfigured, "AXONOTE_LLM_KEY"),
        (http_error(400, "API key not valid"), errors.Misconfigured, "AXONOTE_LLM_KEY"),
        (http_error(404, "model 'x' not found"), errors.Misconfigured, "AXONOTE_LLM_MODEL"),
        (http_error(400, "Invalid model: x"), errors.Misconfigured, "AXONOTE_LLM_MODEL"),
        (http_error(429, "insufficient_quota"), errors.Misconfigured, "no credit"),
        (http_error(429), errors.RateLimited, "fewer requests"),
        (http_error(500, "out of\0 memory"), errors.Unavailable, "out of memory"),
        (Response(b"<h1>Bad gateway</h1>\xff", 502), errors.Unavailable, "502"),
        (Response(b"<html>Sign in</html>"), errors.Unavailable, "other than a chat completion"),
        (Response(b'{"choices": []}'), errors.Unavailable, "other than a chat completion"),
        (Response(b'{"error": "overloaded"}'), errors.Unavailable, "overloaded"),
        (Response(b"[" * 100_000), errors.Unavailable, "other than a chat completion"),
        (Response(b"plain", headers={"Content-Encoding": "gzip"}), errors.Unavailable, "could not be reached"),
        (replace(completion("{}"), broken=True), errors.Unavailable, "could not be reached"),
        (http_error(400, "This model's maximum context length is 4096"), errors.ContextTooLong, "too long"),
        (http_error(413), errors.ContextTooLong, "too long"),
        (http_error(400, "Blocked by policy"), errors.Refused, "Blocked by policy"),
        (completion('{"relations": []}', "length"), errors.CutOff, "cut off"),
        (completion('{"relations": []}', "content_filter"), errors.BadReply, "stopped"),
        (completion("x" * 3 * MAX_REPLY_BYTES), errors.BadReply, "far too long"),
    ],
)
def test_each_failure_has_its_type_and_says_why(response, kind, words):
    error = failure(response)
    assert type(error) is kind
    assert words in str(error)
    assert len(str(error)) < 600


def test_a_server_that_has_stopped_is_unavailable():
    with StandIn() as server:
        pass
    with pytest.raises(errors.Unavailable, match="Is its server running"):
        Client(server.endpoint).complete(REQUEST)


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("0.5", 0.5), ("9" * 30, 3600), ("soon", None), ("", None)])
def test_retry_after_is_read(header, seconds):
    assert failure(http_error(429, retry_after=header)).retry_after == seconds


def test_retry_after_may_be_a_date():
    assert 0 < failure(http_error(503, retry_after=formatdate(time.time() + 600, usegmt=True))).retry_after <= 600


@pytest.mark.parametrize("response", [hang(), replace(completion("x" * 10_000), drip=0.02)])
def test_a_hang_and_a_slow_drip_both_meet_the_deadline(response):
    assert isinstance(failure(response, timeout=0.3), errors.TimedOut)


def test_cancelling_ends_a_request_in_flight():
    cancel = threading.Event()
    with StandIn(answer=lambda request: cancel.set() or hang()) as server, pytest.raises(errors.Cancelled):
        Client(server.endpoint).complete(REQUEST, cancel)


def test_threads_share_a_client_with_their_requests_in_flight_together():
    together = threading.Barrier(4, timeout=30)

    def echo(request):
        together.wait()
        return request.body["messages"][1]["content"]

    with StandIn(answer=echo) as server, ThreadPoolExecutor(4) as pool:
        completions = pool.map(Client(server.endpoint).complete, [replace(REQUEST, question=each) for each in "abcd"])
        assert [each.content for each in completions] == list("abcd")


@pytest.mark.parametrize(
    ("rejected", "refusal", "kept"),
    [
        ("temperature", http_error(400, "Unsupported value: 'temperature'"), {"response_format", "max_tokens"}),
        ("response_format", http_error(500, "json_schema is not supported"), {"temperature", "max_tokens"}),
        (
            "max_tokens",
            http_error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
            {"response_format", "temperature", "max_completion_tokens"},
        ),
        ("response_format", http_error(422, "Extra inputs are not permitted"), set()),
    ],
)
def test_a_rejected_parameter_is_left_out_from_then_on(rejected, refusal, kept):
    with StandIn(answer=lambda request: refusal if rejected in request.body else "Hello") as server:
        client = Client(server.endpoint)
        assert [client.complete(REQUEST).content for _ in range(2)] == ["Hello", "Hello"]
    assert [set(each.body) - {"model", "messages"} for each in server.requests[1:]] == [kept, kept]


def test_one_refused_sentence_does_not_change_later_requests():
    with StandIn([http_error(400), http_error(400), "Hello"]) as server:
        client = Client(server.endpoint)
        with pytest.raises(errors.Refused):
            client.complete(REQUEST)
        client.complete(REQUEST)
    assert server.requests[-1].body == server.requests[0].body


@pytest.mark.parametrize("status", [200, 307, 400, 401, 404, 429, 500])
@pytest.mark.parametrize("place", ["key", "password", "query"])
def test_a_secret_that_the_server_repeats_is_never_shown(status, place, caplog):
    caplog.set_level(logging.DEBUG)

    def echo(request):
        said = f"{KEY} {request.headers} {request.path}"
        return Response(json.dumps({"detail": said}).replace("/", r"\/").encode(), status, {"X-Echo": KEY})

    with StandIn(answer=echo) as server:
        encoded = KEY.replace("/", "%2F")
        endpoint = {
            "key": Endpoint(server.url, "m", KEY),
            "password": Endpoint(server.url.replace("//", f"//lab:{encoded}@"), "m"),
            "query": Endpoint(f"{server.url}?key={encoded}", "m"),
        }[place]
        with pytest.raises(errors.LanguageModelError) as raised:
            Client(endpoint).complete(REQUEST)
    basic = b64encode(f"lab:{KEY}".encode()).decode()
    shown = "".join([*traceback.format_exception(raised.value), caplog.text, repr(endpoint), endpoint.address])
    assert "secret-0123" not in shown
    assert basic[:20] not in shown
    assert raised.value.__context__ is None
    assert place != "password" or server.requests[0].headers["authorization"] == f"Basic {basic}"


def test_a_key_is_hidden_in_a_reply_but_a_placeholder_is_not():
    with StandIn([f"Your key is {KEY}", "cortex"]) as server:
        assert Client(replace(server.endpoint, key=KEY)).complete(REQUEST).content == "Your key is [hidden]"
        assert Client(replace(server.endpoint, key="x")).complete(REQUEST).content == "cortex"


def configure(monkeypatch, **variables):
    for name in ("URL", "MODEL", "KEY", "TIMEOUT"):
        monkeypatch.setenv(f"AXONOTE_LLM_{name}", variables.get(name, ""))
    return environment.language_model()


def test_there_is_no_endpoint_until_an_administrator_names_one(monkeypatch):
    assert configure(monkeypatch, MODEL="m", KEY=KEY) is None
    named = configure(monkeypatch, URL=" http://localhost/v1 ", MODEL="m", KEY=f"{KEY}\n", TIMEOUT="900")
    assert named == Endpoint("http://localhost/v1", "m", KEY, 900)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "localhost:11434/secret"),
        ("URL", "http://lab:12/secret@localhost/v1"),
        ("URL", "http:///secret"),
        ("MODEL", ""),
        ("KEY", "Bearer secret"),
        ("TIMEOUT", "0"),
    ],
)
def test_a_malformed_setting_is_named_but_not_quoted(monkeypatch, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^AXONOTE_LLM_{name}") as raised:
        configure(monkeypatch, **{"URL": "http://localhost/v1", "MODEL": "m", name: value})
    assert "secret" not in str(raised.value)


def test_building_a_prompt_and_reading_a_reply_load_no_heavy_library():
    script = """
import sys
from ml.language_model import endpoint, examples, prompt, reply
print({"openai", "httpx2", "torch", "sklearn"} & set(sys.modules))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True) == "set()\n"
    )
