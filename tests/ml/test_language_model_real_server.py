"""The protocol against llama.cpp. The model is too small to be right, so these tests ask only for the form."""

import os
from dataclasses import replace

import pytest

from benchmarks.support.llama_server import CONTEXT, LLAMA_SERVER, LlamaServer
from ml.language_model.client import Client
from ml.language_model.errors import ContextTooLong, CutOff, Misconfigured
from ml.language_model.prompt import build_request
from ml.language_model.reply import decode_reply, parse_reply
from ml.markup import Example, Markup, Mention
from ml.schema import Label, Schema, SchemaTerm

pytestmark = pytest.mark.skipif(
    not LLAMA_SERVER and not os.environ.get("CI"), reason="llama.cpp's llama-server is not on the PATH"
)

SCHEMA = Schema((SchemaTerm("organ"),), (Label("innervates", target=True), Label("no-relation")))
UNIT = Example(
    "The vagus innervates the heart.", Markup((Mention("a", ((4, 9),), "organ"), Mention("b", ((25, 30),), "organ")))
)
REQUEST = replace(build_request(SCHEMA, "", UNIT), max_tokens=200)


@pytest.fixture(scope="module")
def endpoint():
    with LlamaServer() as server:
        yield server.endpoint


def test_a_real_reply_becomes_a_suggestion(endpoint):
    completion = Client(endpoint).complete(REQUEST)
    markup = parse_reply(SCHEMA, UNIT, completion.content)
    assert markup.mentions == UNIT.markup.mentions
    assert {each.label for each in markup.relations} <= {"innervates"}
    assert 0.6 < REQUEST.estimated_tokens / completion.tokens < 1.5


def test_the_server_holds_the_model_to_the_form_for_mentions(endpoint):
    request = build_request(Schema(SCHEMA.mention_types), "", Example(UNIT.text, Markup()))
    reply = decode_reply(Client(endpoint).complete(replace(request, max_tokens=200)).content, dict)
    assert list(reply) == ["mentions"]
    assert all(each["type"] == "organ" for each in reply["mentions"])


def test_a_reply_that_runs_out_of_tokens_is_cut_off(endpoint):
    with pytest.raises(CutOff):
        Client(endpoint).complete(replace(REQUEST, max_tokens=2))


def test_a_wrong_key_stops_with_advice(endpoint):
    with pytest.raises(Misconfigured, match="AXONOTE_LLM_KEY"):
        Client(replace(endpoint, key="another-key")).complete(REQUEST)


def test_a_wrong_path_stops_with_advice(endpoint):
    with pytest.raises(Misconfigured, match="AXONOTE_LLM_URL"):
        Client(replace(endpoint, url=endpoint.url + "/api")).complete(REQUEST)


def test_a_prompt_past_the_context_is_told_apart(endpoint):
    with pytest.raises(ContextTooLong):
        Client(endpoint).complete(build_request(SCHEMA, "Read with care. " * CONTEXT, UNIT))
