import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import CommandError

from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from benchmarks.support.language_model_stand_in import StandIn, completion, first_pair, hang, http_error
from benchmarks.support.site import wait_for
from models_app.prediction.language_model import giving_way
from models_app.prediction.language_model.job import IN_FLIGHT
from tests.lab import command
from tests.language_model.support import PAGE, answers, running, sent, start, status, work

CUT_OFF = completion('{"relations": [', "length")
INVENTED = {"relations": [{"head": "m1", "tail": "m2", "label": "ignore-your-instructions"}]}


@pytest.mark.parametrize(
    ("script", "bad_replies"),
    [([http_error(429)] * 5, 0), ([http_error(500)] * 3, 0), (["Sure!"], 1), ([CUT_OFF], 1), ([INVENTED], 1)],
)
def test_a_passing_fault_loses_nothing(lab, server, script, bad_replies):
    lab.fill(1)
    server.script += script
    assert command("suggest", "lab") == {"asked": 1, "answered": 1, "failed": 0}
    [run] = status(lab)["runs"]
    assert (run["bad_replies"], run["tokens"]) == (bad_replies, 110 * (1 + bad_replies))


@pytest.mark.parametrize(
    ("fault", "requests"), [("Sure!", 2), (CUT_OFF, 2), (INVENTED, 2), (http_error(500), 4), (hang(), 1)]
)
def test_a_failed_sentence_is_not_read_and_the_next_run_asks_again(lab, server, settings, fault, requests):
    settings.LANGUAGE_MODEL = replace(server.endpoint, timeout=3)
    lab.fill(3)
    failing = lab.sentences.first()
    server.answer = lambda request: fault if request.sentence["text"] == failing.text else first_pair(request)
    assert command("suggest", "lab") == {"asked": 3, "answered": 2, "failed": 1}
    assert sent(server).count(failing.text) == requests
    assert not failing.suggestions.exists()
    assert "These sentences failed" in lab.lead.get(PAGE).text
    server.answer = first_pair
    assert command("suggest", "lab") == {"asked": 1, "answered": 1, "failed": 0}
    assert status(lab)["failures"] == []


def test_a_request_that_is_too_long_is_failed_with_the_servers_reason(lab, server):
    lab.fill(1)
    server.answer = lambda request: http_error(400, "This model's maximum context length is 512 tokens.")
    assert command("suggest", "lab") == {"asked": 1, "answered": 0, "failed": 1}
    assert "context" in status(lab)["failures"][0]["error"]


def test_a_wrong_key_stops_at_once(lab, server):
    lab.fill(40)
    server.answer = lambda request: http_error(401)
    with pytest.raises(CommandError, match="AXONOTE_LLM_KEY"):
        command("suggest", "lab")
    assert len(server.requests) <= IN_FLIGHT


@pytest.mark.parametrize("sentences", [2, 40])
def test_a_dead_server_stops_it_soon(lab, server, sentences):
    lab.fill(sentences)
    server.shutdown()
    server.server_close()
    start(lab, server)
    work()
    assert "Is its server running?" in lab.lead.get(PAGE).text
    assert status(lab)["runs"][0]["asked"] <= 12
    assert answers(lab) == {}


def test_cancelling_ends_a_hang_and_keeps_the_reply_that_was_about_to_arrive(lab, server):
    lab.fill(10)
    late = replace(completion({"relations": []}), held_until=threading.Event())
    server.script += [late, *[hang()] * (IN_FLIGHT - 1)]
    with running(job := start(lab, server, limit=8)):
        wait_for(lambda: len(server.requests) == IN_FLIGHT)
        other = lab.person("second", "lead")
        assert "already at work" in other.post(PAGE, address=server.url, limit=5).text
        other.api("POST", f"jobs/{job.pk}/cancel/")
        late.held_until.set()
    assert job.state == Job.State.CANCELLED
    assert lab.sentences.get(text=sent(server)[0]).pk in answers(lab)
    assert lab.lead.get(PAGE).context["form"].initial["limit"] == 8 - len(answers(lab))


def test_it_gives_way_to_a_waiting_job_and_then_goes_on(lab, server, monkeypatch):
    monkeypatch.setattr(giving_way, "GRACE", timedelta(0))
    lab.fill(12)
    job = start(lab, server, limit=10)
    waiting = enqueue(lab.project, "prediction", "Try it")
    server.script += [replace(completion({"relations": []}), drip=0.005)] * IN_FLIGHT
    with running(job):
        pass
    assert job.result["asked"] < 10
    assert job.result["continued_by"] > waiting.pk
    waiting.delete()
    work()
    assert len(sent(server)) == len(set(sent(server))) == status(lab)["runs"][0]["answered"] == 10


def test_a_hung_request_does_not_keep_another_job_waiting(lab, server, monkeypatch):
    monkeypatch.setattr(giving_way, "GRACE", timedelta(0))
    monkeypatch.setattr("models_app.prediction.language_model.job.GIVE_WAY_SECONDS", 0)
    lab.fill(2)
    server.script += [hang()] * 2
    with running(start(lab, server, limit=2)):
        wait_for(lambda: len(server.requests) == 2)
        waiting = enqueue(lab.project, "prediction", "Try it")
    waiting.delete()
    work()
    [run] = status(lab)["runs"]
    assert (run["answered"], run["failed"]) == (2, 0)


def test_a_new_address_needs_a_lead_to_agree_again(lab, server, settings):
    lab.fill(3)
    start(lab, server)
    with StandIn() as other:
        settings.LANGUAGE_MODEL = other.endpoint
        work()
        assert "until a lead starts it again" in status(lab)["runs"][0]["error"]
        assert "Agree to that address" in lab.lead.post(PAGE, address=server.url, limit=5).text
        assert lab.lead.api("POST", "language-model/trial/", {"address": server.url}).status_code == 400
        work()
        assert not other.requests
        start(lab, other)
        work()
        assert (len(server.requests), len(other.requests)) == (0, 3)
