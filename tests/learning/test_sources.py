"""Imported suggestions, weighed on gold, through the commands, the API and the Model page."""

import json
import random

import pytest

from annotator.corpus.models import Split
from annotator.curation.models import Revision
from annotator.curation.suggestions.combined import load_weights
from annotator.curation.suggestions.store import COMBINED, MODEL, read_suggestions
from ml.schema import NO_RELATION
from models_app.learning.review.models import Doubt
from models_app.learning.sources import weak_examples
from tests.lab import command, line

MEASURES = {"precision", "recall", "f1", "average_precision"}
TRAINING, TEST, POOL = range(60), range(100, 160), range(200, 220)


def truth(number):
    return "anatomical" if number % 2 else NO_RELATION


def noise(number):
    return random.Random(number).choice(["anatomical", NO_RELATION])


def lines(numbers, label=truth):
    """The words do not give the label away, so only a source can know it."""
    text = "In rat {} the [vagus nerve] lies by the [stomach]."
    return [line(text.format(n), (1, 2, label(n)), document=f"doc{n}") for n in numbers]


@pytest.fixture
def labelled(lab):
    lab.load(lines(TRAINING), split="train")
    lab.load(lines(TEST), split="test")
    lab.load(lines([*TRAINING, *TEST]), suggestions="tool")
    lab.load(lines(POOL), suggestions="tool", split="train")
    lab.load(lines([*TRAINING, *TEST[:50], *POOL], noise), suggestions="<b>dice</b>")
    return lab


def test_evaluate_scores_the_sources_with_no_model(labelled):
    figures = command("evaluate", "lab")
    assert set(figures["target"]) == set(figures["exact"]) == MEASURES
    assert {name: set(each) for name, each in figures["sources"].items()} == {
        "tool": {"target", "exact"},
        "<b>dice</b>": {"target", "exact"},
    }
    assert figures["exact"]["f1"] == figures["sources"]["tool"]["exact"]["f1"] == 1
    assert figures["sources"]["<b>dice</b>"]["target"]["f1"] < 0.7


def test_a_files_sentences_get_the_suggestions_stored_for_their_text(labelled, tmp_path):
    file = tmp_path / "gold.jsonl"
    file.write_text("\n".join(json.dumps(each | {"document": "other"}) for each in lines([*POOL, *range(300, 320)])))
    figures = command("evaluate", "lab", file)
    assert (figures["target"]["precision"], figures["target"]["recall"]) == (1, 0.5)
    assert (figures["source_details"]["tool"]["sentences"], figures["sources"]["tool"]["target"]["f1"]) == (20, 1)


def test_a_round_gives_curators_the_weighed_combination_and_the_page_each_score(labelled):
    version = command("train", "lab")
    assert (version["sentences"], version["suggested_sentences"]) == (60, 20)
    assert set(version["test"]["sources"]) == {MODEL, "tool", "<b>dice</b>"}
    assert version["test"]["exact"]["f1"] == command("evaluate", "lab")["exact"]["f1"] == 1
    combined = read_suggestions(labelled.project, COMBINED)
    pool = labelled.sentences.filter(state="open")
    assert [combined[each.pk].relations[0].label for each in pool] == [truth(n) for n in POOL]

    viewer = labelled.person("viewer", "viewer")
    rows = {each["name"]: each for each in viewer.api("GET", "models/sources/").json()["sources"]}
    assert (rows["<b>dice</b>"]["sentences"], rows["<b>dice</b>"]["weight"]) == (50, 0)
    assert rows["tool"]["weight"] > rows[MODEL]["weight"]
    page = viewer.get("model/").text
    assert all(each in page for each in ("&lt;b&gt;dice", "50 of 60", "no better than chance", "All combined"))
    assert "Delete" not in page


def test_the_test_sentences_gold_has_no_part_in_the_weights(lab):
    lab.load(lines(TEST), split="test")
    lab.load(lines(TEST, noise), suggestions="dice")
    lab.work()
    weights = load_weights(lab.project)
    assert weights.test["source_details"]["dice"]["sentences"] == 60
    assert not any(pool.calibrations for pool in weights.combination.pools.values())


def test_with_no_label_the_model_learns_from_the_suggestions_for_training_sentences_alone(lab):
    lab.load(lines(POOL), suggestions="tool", split="train")
    lab.load(lines(TEST), suggestions="tool", split="test")
    training = set(lab.sentences.filter(split=Split.TRAINING).values_list("pk", flat=True))
    assert {each.id for each in weak_examples(lab.project, limit=100)} == training
    version = command("train", "lab")
    assert (version["sentences"], version["suggested_sentences"]) == (0, 20)
    assert "the suggestions for 20 sentences with no gold" in lab.lead.get("model/").text


def test_label_review_finds_a_missed_relation_that_only_a_source_can_see(lab):
    lab.load(lines(TRAINING, lambda n: NO_RELATION if n == 7 else truth(n)), split="train")
    lab.load(lines(TRAINING), suggestions="tool")
    lab.lead.post("review/")
    lab.work()
    assert [each.sentence.text[:9] for each in Doubt.objects.all()] == ["In rat 7 "]


def test_with_no_validation_split_it_trains_evaluates_and_reads_its_own_predictions_back(lab, tmp_path):
    def told_by_the_words(numbers):
        texts = (
            "In rat {} the [liver] and [spleen] were weighed.",
            "In rat {} the [vagus nerve] supplies the [stomach].",
        )
        return [line(texts[n % 2].format(n), (1, 2, truth(n)), document=f"doc{n}") for n in numbers]

    lab.load(told_by_the_words(TRAINING), split="train")
    lab.load(told_by_the_words(TEST), split="test")
    command("train", "lab")
    given, predicted = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    given.write_text("\n".join(json.dumps(each | {"relations": []}) for each in told_by_the_words([*TEST, *POOL])))
    command("predict", "lab", given, "--output", predicted)
    before = Revision.objects.count()
    assert command("import_corpus", "lab", predicted, "--suggestions", "earlier")["suggested"] == len(TEST) + len(POOL)
    assert (Revision.objects.count(), lab.sentences.filter(state="open").count()) == (before, len(POOL))
    sources = command("evaluate", "lab")["sources"]
    assert sources["earlier"]["exact"]["f1"] == sources[MODEL]["exact"]["f1"] == 1
