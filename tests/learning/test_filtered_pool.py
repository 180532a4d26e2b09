"""A change of filter takes sentences out of the pool and brings them back, while models work on them."""

import pytest

from annotator.corpus.models import FILTERED_OUT, Sentence
from annotator.curation.suggestions.sources import list_sources
from annotator.jobs.runner import run_queued
from benchmarks.support.language_model_stand_in import StandIn
from models_app.learning import rounds
from tests.graph.support import edges
from tests.lab import command, line
from tests.language_model.support import sent

REPEATED = "The [vagus nerve] joins the [vagus nerve] in rat {}."


@pytest.fixture
def repeats(lab, monkeypatch):
    """The ids of the sentences that the filter `distinct` takes out."""
    monkeypatch.setattr("annotator.curation.blinding.UNASSISTED_SHARE", 0)
    lab.configure(suggestions=True)
    lab.load([line(REPEATED.format(n), document=f"repeat{n}") for n in range(3)], split="train")
    return list(lab.sentences.values_list("pk", flat=True))


def set_distinct(lab, distinct):
    run_queued(lab.lead.api("PUT", "filters/", {"distinct": distinct}).json()["id"])


def test_a_round_that_is_running_serves_no_sentence_that_went_out(lab, repeats, monkeypatch):
    lab.load([line(f"The [vagus] supplies [organ {n}].", document=f"pool{n}") for n in range(2)], split="train")
    labels = (1, 2, "anatomical"), (1, 3, "no-relation"), (2, 3, "no-relation")
    gold = [line(f"The [nerve] supplies the [heart], not [rat {n}].", *labels, document=f"gold{n}") for n in range(4)]
    lab.load(gold, annotator="first", split="train")
    store = rounds.storage.store_pipeline

    def filter_first(*arguments):
        set_distinct(lab, True)
        return store(*arguments)

    monkeypatch.setattr(rounds.storage, "store_pipeline", filter_first)
    assert command("train", "lab")["version"] == 1
    assert Sentence.objects.filter(state=FILTERED_OUT).count() == 3
    served = lab.lead.label(5)
    assert (len(served), set(served) & set(repeats)) == (2, set())
    set_distinct(lab, False)
    task = lab.lead.next()
    assert task["id"] in repeats
    assert task["suggestions"]


def test_knowledge_and_the_sources_follow_the_pool(lab, repeats):
    marked = "The [vagus nerve] joins the [stomach] in rat {}."
    suggested = line(marked.format(9), (1, 2, "anatomical"), document="tool")
    lab.load([suggested], suggestions="tool", split="train")
    row = Sentence.objects.filter(text=suggested["text"])
    assert len(edges(lab.lead)) == 1
    row.update(state=FILTERED_OUT)
    assert (edges(lab.lead), list_sources(lab.project)) == ({}, [])
    row.update(state="open")
    assert len(edges(lab.lead)) == 1


def test_the_language_model_is_not_sent_a_sentence_that_went_out(lab, repeats, settings):
    lab.load([line("The [vagus] supplies the [liver].")], split="train")
    set_distinct(lab, True)
    with StandIn() as server:
        settings.LANGUAGE_MODEL = server.endpoint
        command("suggest", "lab")
        assert sent(server) == ["The vagus supplies the liver."]
        set_distinct(lab, False)
        assert command("suggest", "lab")["answered"] == 3
