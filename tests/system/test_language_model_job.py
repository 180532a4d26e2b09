"""The language model's job in a real worker, against the stand-in."""

import json
import os
import signal
import zipfile

import pytest

from benchmarks.support.language_model_stand_in import StandIn, first_pair, hang, http_error
from models_app.prediction.language_model.job import IN_FLIGHT
from tests.lab import PASSWORD, pool_lines
from tests.system.people import PAGES, open_project

KEY = "sk-never-to-be-seen-0123456789"


@pytest.fixture
def server(site):
    with StandIn() as stand_in:
        site.env |= {"AXONOTE_LLM_URL": stand_in.url, "AXONOTE_LLM_MODEL": "stand-in", "AXONOTE_LLM_KEY": KEY}
        yield stand_in


def last_run(lead):
    return lead.api("GET", "language-model/")["runs"][0]


def start_worker(site):
    site.workers.append(site.spawn("worker", "--queue", "prediction"))
    return site.workers[-1]


def test_a_killed_worker_is_resumed_and_no_answered_sentence_is_asked_again(site, server):
    lead = open_project(site.start("--no-worker"), lines=pool_lines(20))
    server.script += [{"relations": []}] * 6 + [hang()] * IN_FLIGHT
    worker = start_worker(site)
    lead.api("POST", "language-model/", {"address": server.url, "limit": 15})
    site.wait_for(lambda: len(server.requests) == 6 + IN_FLIGHT and last_run(lead)["answered"] == 6)
    lead.label(1)
    os.kill(worker.pid, signal.SIGKILL)
    worker.wait()
    start_worker(site)
    site.wait_for(lambda: last_run(lead)["state"] == "done")
    texts = [request.sentence["text"] for request in server.requests]
    assert (last_run(lead)["answered"], len(texts)) == (15, 15 + IN_FLIGHT)
    assert not set(texts[:6]) & set(texts[6:])

    both = [site.spawn("suggest", "lab") for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert len(server.requests) == 20 + IN_FLIGHT


def test_the_key_is_never_shown_or_stored_and_a_restored_backup_sends_nothing(site, server):
    lead = open_project(site.start("--no-worker"), lines=pool_lines(8))
    server.answer = lambda request: http_error(401, f"Wrong key: {request.headers['authorization']}")
    worker = start_worker(site)
    lead.api("POST", "language-model/", {"address": server.url})
    site.wait_for(lambda: last_run(lead)["state"] == "failed")
    assert KEY in server.requests[0].headers["authorization"]
    worker.terminate()
    worker.wait()
    server.answer = lambda request: {"relations": [{"head": "m1", "tail": "m2", "label": KEY}]}
    printed = site.run("suggest", "lab", "--limit", 2)
    lead.api("POST", "language-model/", {"address": server.url, "keep_ahead": True})
    site.run("backup", "backup.zip")
    seen = [printed.stdout, printed.stderr, json.dumps(lead.api("GET", "jobs/"))]
    paths = (f"{PAGES}model/language-model/", f"/api{PAGES}language-model/", f"/api{PAGES}export/", "/jobs/")
    seen += [lead.get(path).text for path in paths]
    with zipfile.ZipFile(site.folder / "backup.zip") as backup:
        seen += [backup.read(name).decode(errors="replace") for name in backup.namelist()]
    assert not [text for text in (*seen, site.log) if KEY in text]

    site.stop()
    site.run("restore", "backup.zip", "--overwrite")
    server.answer = first_pair
    server.requests.clear()
    site.start("--no-worker")
    start_worker(site)
    lead.fill_in("/accounts/login/", username="lead", password=PASSWORD)
    assert last_run(lead)["state"] == "cancelled"
    lead.api("POST", "language-model/trial/", {"address": server.url})
    site.wait_for(lambda: last_run(lead)["state"] == "done")
    assert len(server.requests) == last_run(lead)["asked"]
