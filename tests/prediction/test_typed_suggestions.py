"""A label's types, and a source's attributes, from the store to the curator and to `predict`."""

import pytest
from msgspec.structs import replace

from annotator.corpus.models import Split, State
from annotator.curation.blinding import may_help
from annotator.curation.models import Rank
from annotator.curation.schema.changes import change_schema
from annotator.curation.suggestions.combined import sources_changed
from annotator.curation.suggestions.store import save_suggestions
from ml.markup import Markup, Relation
from ml.schema import NO_RELATION, Attribute, SchemaTerm
from models_app.prediction.models import PredictionRequest
from tests.graph.support import edges
from tests.lab import line
from tests.prediction.test_predicting import run_predict

NEGATED = {"certainty": "negated"}


def restrict(lab, *names):
    """These labels come to need a type that no mention has."""

    def edit(schema):
        labels = (replace(each, between=(("cell", "cell"),)) if each.name in names else each for each in schema.labels)
        return replace(schema, labels=tuple(labels), mention_types=(*schema.mention_types, SchemaTerm("cell")))

    change_schema(lab.project, edit)


def by_source(lab, sentence):
    results = lab.lead.api("GET", f"sentences/{sentence.pk}/suggestions/").json()["results"]
    return {each["source"]: [relation["label"] for relation in each["relations"]] for each in results}


@pytest.fixture
def denied(lab):
    """A sentence in which a file has found a negated relation, and a plural mention."""
    lab.fill(10)
    lab.sentences.update(split=Split.TRAINING)
    lab.configure(suggestions=True, salt="fixed")
    plural = Attribute("plural", on="mention")
    change_schema(lab.project, lambda schema: replace(schema, attributes=(*schema.attributes, plural)))
    sentence = next(each for each in lab.sentences if may_help(lab.project, each))
    first, second, *_ = sentence.start.mentions
    relation = Relation(first.id, second.id, "anatomical", confidence=0.9, attributes=NEGATED)
    markup = Markup((first, replace(second, attributes={"plural": True})), (relation,))
    save_suggestions(lab.project, "tool", {sentence.pk: markup})
    sources_changed(lab.project, [sentence.pk])
    return sentence


def test_a_files_attributes_reach_the_curator_and_predict(lab, denied, tmp_path):
    lab.work()
    served = lab.lead.open(denied.pk)
    assert [(each["label"], each["attributes"]) for each in served["suggestions"]] == [("anatomical", NEGATED)]
    assert served["suggested_mention_attributes"] == {"m2": {"plural": True}}
    assert not any("attributes" in each for each in served["mentions"])
    _, [predicted] = run_predict(tmp_path, [{"text": denied.text, "mentions": served["mentions"]}])
    assert (predicted["relations"][0]["attributes"], predicted["mentions"][1]["attributes"]) == (
        NEGATED,
        {"plural": True},
    )


def test_try_it_shows_a_negated_relation_as_negated(lab, denied):
    lab.lead.post("model/try/", text=denied.text)
    lab.work()
    page = lab.lead.get(f"model/try/{PredictionRequest.objects.get().pk}/").text
    assert ("<s>anatomical</s>" in page, "certainty: negated" in page) == (True, True)


def test_a_change_of_types_applies_at_once_to_stored_suggestions(lab, denied):
    restrict(lab, "anatomical")
    assert lab.lead.open(denied.pk)["suggestions"] == []
    assert "anatomical" not in str(by_source(lab, denied))
    assert not edges(lab.lead)


def test_a_change_of_types_applies_at_once_to_a_trained_version(trained, tmp_path):
    restrict(
        trained, *(each.name for each in trained.project.schema.labels if each.name not in ("general", NO_RELATION))
    )
    given = line("The [vagus] supplies the [stomach], or [belly].")
    for mention in given["mentions"][1:]:
        mention["concept"] = "UBERON:0000945"
    _, [predicted] = run_predict(tmp_path, [given])
    assert len(predicted["relations"]) == 2
    assert {each["label"] for each in predicted["relations"]} <= {"general", NO_RELATION}


def test_a_sentence_without_a_pair_is_not_ranked(trained):
    sentence = trained.sentences.filter(state=State.OPEN, split=Split.TRAINING, ranks__isnull=False).first()
    mentions = tuple(replace(each, concept="UBERON:1", edited=True) for each in sentence.start.mentions)
    trained.sentences.filter(pk=sentence.pk).update(start_json=Markup(mentions).dumps())
    restrict(trained, "anatomical")
    trained.work()
    assert Rank.objects.exists()
    assert not Rank.objects.filter(sentence=sentence).exists()
