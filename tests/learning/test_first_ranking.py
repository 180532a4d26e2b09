"""The queue's order before there is a model, and in the first rounds."""

import pytest
from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.curation.queue.batches import batch_progress
from annotator.curation.schema.changes import change_schema
from annotator.jobs.models import Job
from models_app.learning.sources import weak_examples
from tests.lab import command, line, pool_lines, relations

WANTED = "Tracer in the colon filled cells in the spinal ganglion."
OTHER = "Cutting the sciatic nerve stopped the leg muscle."


@pytest.fixture(autouse=True)
def _ranking_on_import(_no_ranking_on_import, settings):
    settings.RANK_ON_IMPORT = True


def describe_targets(lab, example):
    def edit(schema):
        labels = (replace(each, definition="", example=example) if each.target else each for each in schema.labels)
        return replace(schema, labels=tuple(labels))

    change_schema(lab.project, edit)


def load(lab, *texts):
    marked = [text.replace(" the ", " [the] ") for text in texts]
    lab.load([line(text, document=text) for text in marked] + [line(f"In rat {n} the [a] met [b].") for n in range(30)])
    lab.sentences.update(split=Split.TRAINING)


def order(lab):
    return list(lab.project.rankings.get().ranks.order_by("position").values_list("sentence__text", flat=True))


@pytest.fixture
def described(lab):
    lab.configure(test_share=0, always_trained=["doc"])
    describe_targets(lab, WANTED)
    return lab


def test_an_import_is_ranked_by_likeness_and_nobody_waits_for_it(described):
    load(described, OTHER, WANTED)
    assert described.person("early").next()
    assert batch_progress(described.project)["model"] is None
    described.work()
    assert order(described)[0] == WANTED
    assert "most promising first" in described.lead.get().text


def test_a_later_import_and_a_new_definition_are_followed(described):
    load(described, OTHER)
    described.work()
    load(described, WANTED)
    described.work()
    assert order(described)[0] == WANTED
    describe_targets(described, OTHER)
    described.work()
    assert described.lead.next()["text"] == OTHER


def test_a_source_that_has_read_a_few_sentences_does_not_undo_the_ranking(described):
    load(described, OTHER, WANTED)
    found, empty = line("In rat 1 the [a] met [b].", (1, 2, "anatomical")), line("In rat 2 the [a] met [b].")
    described.load([found, empty], suggestions="tool")
    described.work()
    assert order(described)[:2] == [found["text"], WANTED]
    assert order(described)[-1] == empty["text"]


def test_train_with_no_label_ranks_the_pool(described):
    load(described, OTHER, WANTED)
    assert command("train", "lab") == {"version": None, "ranked": 32}
    assert described.lead.next()["text"] == WANTED


def test_held_out_sentences_are_not_ranked(lab):
    lab.load(pool_lines(40))
    lab.work()
    assert set(order(lab)) == set(lab.sentences.filter(split=Split.TRAINING).values_list("text", flat=True))


def test_an_encoder_that_cannot_be_loaded_fails_no_job(described, tmp_path):
    described.configure(encoder=str(tmp_path / "missing"))
    load(described, WANTED)
    described.work()
    assert dict(Job.objects.values_list("kind", "state")) == {"import": "done", "ranking": "done"}
    assert "in random order" in described.lead.get().text


def test_choosing_random_order_drops_the_ranking(described):
    load(described, WANTED)
    described.work()
    assert described.lead.api("PATCH", "", {"strategy": "random"}).status_code == 200
    described.work()
    assert batch_progress(described.project)["model"] is None


def test_a_round_that_has_seen_no_target_keeps_the_order_of_likeness(described):
    described.configure(batch_size=5)
    load(described, OTHER, WANTED, "We weighed the liver and the spleen.")
    described.work()
    first = order(described)
    described.lead.label(5, "no-relation")
    described.work()
    assert batch_progress(described.project)["model"] == 1
    assert order(described)[0] == first[5]
    # From now on, only rounds rank.
    described.fill(3)
    assert not Job.objects.filter(state="queued").exists()


def test_a_new_strategy_takes_effect_without_waiting_for_a_round(trained):
    before = trained.project.rankings.get().pk
    trained.lead.post("settings/", name="lab", strategy="likeliest", batch_size=25, encoder=trained.project.encoder)
    trained.work()
    assert trained.project.rankings.get().pk > before


def test_likeliest_ranks_held_out_sentences_but_never_learns_from_them(lab):
    lab.configure(strategy="likeliest")
    lab.fill(6)
    lab.sentences.filter(pk__in=[each.pk for each in lab.sentences[3:]]).update(split=Split.TEST)
    found = [each | {"relations": relations((1, 2, "anatomical"))} for each in pool_lines(6)]
    lab.load([*pool_lines(5), found[5]], suggestions="tool")
    lab.work()
    served = lab.lead.next()
    assert served["text"] == found[5]["text"]
    assert not served["suggestions"]
    assert len(order(lab)) == 6
    assert {each.id for each in weak_examples(lab.project, limit=10)} == {each.pk for each in lab.sentences[:3]}
