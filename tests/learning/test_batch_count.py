"""Only a round that finishes starts the curators' batch afresh."""

import pytest

from annotator.curation.queue.batches import batch_progress, request_round
from annotator.jobs.queue import cancel
from ml.errors import InputError
from models_app.learning import rounds
from models_app.learning.rollback import roll_back


def fail(job):
    raise InputError("The disk is full.")


def during_round(lab, monkeypatch, act):
    job, rank = request_round(lab.project), rounds.rank_pool
    with monkeypatch.context() as patch:
        patch.setattr(rounds, "rank_pool", lambda *given: (act(job), rank(*given))[1])
        lab.work()
    job.refresh_from_db()
    return job.state, batch_progress(lab.project)["done"]


@pytest.mark.parametrize(("stop", "state"), [(cancel, "cancelled"), (fail, "failed")])
def test_a_round_that_stops_leaves_the_count(lab, monkeypatch, stop, state):
    lab.fill(12)
    lab.lead.label(7)
    assert during_round(lab, monkeypatch, stop) == (state, 7)
    assert "7 training sentences, and the first model trains by itself after 18 more" in lab.lead.get("model/").text


def test_a_finished_round_keeps_what_was_labelled_meanwhile_and_a_roll_back_keeps_all(lab, monkeypatch):
    lab.fill(16)
    lab.lead.label(7)
    assert during_round(lab, monkeypatch, lambda job: None) == ("done", 0)
    lab.lead.label(3)
    assert during_round(lab, monkeypatch, lambda job: lab.lead.label(2)) == ("done", 2)
    assert during_round(lab, monkeypatch, lambda job: roll_back(lab.project.versions.get(number=1))) == ("cancelled", 2)
