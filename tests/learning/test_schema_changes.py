"""A model goes on working, under today's names, whatever a lead does to the schema."""

import io
import json

import pytest
from django.core.files.storage import default_storage
from msgspec.structs import replace

from annotator.corpus.models import Split, State
from annotator.corpus.vocabulary import add_terms
from annotator.curation.schema.changes import change_schema
from annotator.curation.suggestions.display import show_suggestions
from annotator.projects.schema_edits import TermEditor
from ml.pipeline import Pipeline
from ml.text.vocabulary import VocabularyEntry
from models_app.learning import datasets, rounds, storage
from models_app.learning.evaluation import held_out_gold
from tests.lab import Lab, command, line

TEXT = "In rat 99 the vagus nerve supplies the stomach and heart."


def edit(lab, kind, action, *arguments, **fields):
    change_schema(lab.project, lambda schema: getattr(TermEditor(schema, kind), action)(*arguments, **fields))


def ask(lab):
    asked = lab.lead.api("POST", "predictions/", {"text": TEXT}).json()["id"]
    lab.work()
    return asked


def answer(lab, asked):
    answered = lab.lead.api("GET", f"predictions/{asked}/").json()
    assert not answered["error"]
    return answered["results"]


def pipeline(lab):
    return storage.cached_pipeline(lab.project, storage.active_version(lab.project))


def download(lab):
    return Pipeline.load(io.BytesIO(lab.lead.get("model/versions/1/download/").getvalue()))


@pytest.fixture
def ready(lab):
    add_terms(lab.project, [VocabularyEntry(text, type="structure") for text in ("vagus nerve", "stomach", "heart")])
    lab.fill(20)
    done = lab.lead.label(12)
    lab.sentences.filter(pk__in=done[:3]).update(split=Split.TEST)
    command("train", "lab")
    return lab


@pytest.mark.parametrize("released", [False, True])
def test_a_rename_changes_nothing_but_the_names(ready, released, tmp_path):
    def everything():
        (tmp_path / "in.txt").write_text(TEXT)
        command("predict", "lab", tmp_path / "in.txt", "--output", tmp_path / "out.jsonl")
        tagged = pipeline(ready).tagger.score(datasets.pool_examples(ready.project, limit=3))
        return {
            "earlier answer": answer(ready, earlier),
            "its file": json.loads(ready.lead.api("GET", f"predictions/{earlier}/file/").getvalue()),
            "answer": answer(ready, ask(ready)),
            "predict": json.loads((tmp_path / "out.jsonl").read_text()),
            "evaluate": command("evaluate", "lab"),
            "stored": ready.lead.api("GET", "models/").json()["results"][0]["test"],
            "download": download(ready).read(TEXT),
            "tagger": [tagged.probabilities.tolist(), tagged.found],
        }

    if released:
        ready.project.versions.update(schema_json="")
    earlier = ask(ready)
    before = json.dumps(everything())
    assert '"label": "anatomical"' in before
    edit(ready, "labels", "edit", "anatomical", name="wired", definition="New words.")
    edit(ready, "mention_types", "edit", "structure", name="organ")
    assert json.loads(json.dumps(everything())) == json.loads(
        before.replace('"anatomical"', '"wired"').replace('"structure"', '"organ"')
    )
    page = ready.lead.get("model/").text
    assert ("<b>wired</b>" in page, "has not learnt" in page) == (True, False)


def test_after_each_kind_of_change_the_model_ranks_predicts_and_says_what_it_has_not_learnt(ready):
    viewer = ready.person("viewer", "viewer")
    changes = [
        (("labels", "move", "anatomical", 1), {}, ""),
        (("labels", "retire", "topological"), {}, ""),
        (("labels", "merge", "anatomical", "functional"), {}, ""),
        (("labels", "add", "inhibits"), {}, "the label “inhibits”"),
        (("labels", "edit", "functional"), {"directed": True, "as_saved": True}, "the direction of “functional”"),
        (("labels", "edit", "general"), {"target": True}, "that “general” is now a target"),
        (("mention_types", "add", "cell"), {}, "the mention type “cell”"),
        (("mention_types", "merge", "structure", "cell"), {}, "the label “inhibits”"),
    ]
    for arguments, fields, gap in changes:
        edit(ready, *arguments, **fields)
        assert "Version 1 is in use" in ready.lead.post("model/versions/1/use/").text
        ready.lead.post("knowledge/predict/")
        [sentence] = answer(ready, ask(ready))
        assert set(ready.project.jobs.values_list("state", flat=True)) == {"done"}
        page = viewer.get("model/").text
        assert gap in page if gap else "has not learnt" not in page
    assert ("when a lead asks for it" in page, "Train now" in page) == (True, False)
    assert {each["type"] for each in sentence["mentions"]} == {"cell"}
    assert sentence["relations"][0]["label"] == download(ready).read(TEXT)[0]["relations"][0]["label"] == "functional"
    command("train", "lab")
    assert "has not learnt" not in viewer.get("model/").text


def test_stored_suggestions_and_predictions_take_the_new_name(ready):
    ready.configure(suggestions=True)
    ready.lead.post("knowledge/predict/")
    ready.work()
    edit(ready, "labels", "edit", "anatomical", name="wired")
    pool = ready.sentences.filter(state=State.OPEN)
    shown = (show_suggestions(ready.lead.member, sentence).relations for sentence in pool)
    assert {each.label for relations in shown for each in relations} == {"wired"}
    graph = ready.lead.api("GET", "knowledge/").json()
    assert {edge["label"] for edge in graph["edges"]} == {"wired"}
    assert len(graph["edges"]) == 3


def test_merged_labels_add_up_and_a_removed_one_is_never_given(ready):
    def probabilities(model):
        scores = model.relations.score(datasets.pool_examples(ready.project, limit=1))
        return {each.label: value for each, value in zip(scores.classes, scores.probabilities[0], strict=True)}

    before = probabilities(pipeline(ready))
    edit(ready, "labels", "merge", "anatomical", "functional")
    assert probabilities(pipeline(ready))["functional"] == pytest.approx(before["anatomical"] + before["functional"])
    fewer = replace(ready.project.schema, labels=tuple(e for e in ready.project.schema.labels if e.name != "general"))
    after = probabilities(pipeline(ready).under(fewer))
    assert ("general" in after, sum(after.values())) == (False, pytest.approx(1))


def test_a_version_from_before_there_were_labels_marks_mentions_and_refuses_to_predict_relations(lab, electra):
    factors = Lab("factors", "disease-factors", encoder=str(electra))
    factors.load([line(TEXT.replace("99", str(n)).replace("heart", "[heart]")) for n in range(8)], annotator="x")
    factors.sentences.update(split=Split.TRAINING)
    command("train", "factors")
    edit(factors, "labels", "add", "causes", target=True)
    assert "has not learnt any relation label" in factors.lead.get("model/").text
    assert "press Train now" in factors.lead.api("POST", "knowledge/predict/").json()["detail"]
    assert answer(factors, ask(factors))[0]["mentions"]
    edit(factors, "mention_types", "retire", factors.project.schema.default_type)
    assert answer(factors, ask(factors))[0]["mentions"] == []


def test_use_refuses_a_damaged_version_and_confirms_nothing(ready):
    command("train", "lab")
    with default_storage.open(ready.project.versions.get(number=1).file, "r+b") as file:
        file.seek(file.size // 2)
        file.write(b"damage")
    assert "version 1 is damaged" in ready.lead.api("POST", "models/1/use/").json()["detail"]
    assert ready.project.versions.get(active=True).number == 2


def test_a_rename_during_a_round_does_not_stop_it(ready, monkeypatch):
    def rename_first(*given, **options):
        edit(ready, "labels", "edit", "wired", name="linked")
        ready.sentences.filter(pk__in=ready.lead.label(1, "linked")).update(split=Split.TEST)
        return held_out_gold(*given, **options)

    edit(ready, "labels", "edit", "anatomical", name="wired")
    monkeypatch.setattr(rounds, "held_out_gold", rename_first)
    assert command("train", "lab")["version"] == 2
    assert answer(ready, ask(ready))[0]["relations"][0]["label"] == "linked"
