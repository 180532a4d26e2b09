"""Attributes and typed labels, from a curator's save to gold and adjudication."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.curation.document_attributes import outcome_of_document
from annotator.curation.models import DocumentRevision, Draft, Revision
from annotator.curation.schema.changes import change_schema
from annotator.curation.starting_mentions import StartingMentions
from annotator.exchange.exports.export import Export
from annotator.exchange.exports.selection import ExportSelection
from annotator.projects.schemas import read_schema
from ml.markup import Mention
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key
from tests.curation.test_queries import statements
from tests.lab import line

SCHEMA = {
    "mention_types": [{"name": "drug"}, {"name": "effect"}],
    "labels": [
        {"name": "causes", "directed": True, "target": True, "between": [["drug", "effect"]]},
        {"name": "treats", "directed": True, "between": [["drug", "effect"]]},
    ],
    "attributes": [
        {"name": "certainty", "on": "relation", "values": ["asserted", "hedged", "negated"]},
        {"name": "severe", "on": "mention"},
        {"name": "species", "on": "document", "values": ["rat", "mouse"]},
        {"name": "sex", "on": "document", "values": ["male", "female"]},
    ],
}


def typed_line(number, document):
    found = line(f"In trial {number}, [aspirin] gave no [ulcer] or [rash].", document=document)
    for mention, kind in zip(found["mentions"], ("drug", "effect", "effect"), strict=True):
        mention["type"] = kind
    return found


@pytest.fixture
def trial(lab):
    """Two papers of three sentences each, and the curators ann and bob."""
    change_schema(lab.project, lambda _: read_schema(json.dumps(SCHEMA).encode(), "schema"))
    lab.load([typed_line(number, f"paper{number // 3}") for number in range(6)])
    lab.sentences.update(split=Split.TRAINING)
    lab.ids = list(lab.sentences.values_list("pk", flat=True))
    lab.ann, lab.bob = lab.person("ann"), lab.person("bob")
    return lab


def causes(head="m1", tail="m2", label="causes", **attributes):
    return {"head": head, "tail": tail, "label": label} | ({"attributes": attributes} if attributes else {})


def save(person, sentence_id, *relations, status=200, **fields):
    response = person.submit(person.open(sentence_id), relations=list(relations), **fields)
    assert response.status_code == status, response.content
    return response.json()


def edit(lab, part, called, **changes):
    def changed(schema):
        terms = (replace(each, **changes) if each.name == called else each for each in getattr(schema, part))
        return replace(schema, **{part: tuple(terms)})

    change_schema(lab.project, changed)


def paper(lab, sentence_id):
    return outcome_of_document(lab.sentences.get(pk=sentence_id).document_id, lab.project.schema)


def test_attributes_are_saved_and_read_under_todays_names(trial):
    first = trial.ids[0]
    save(trial.ann, first, causes(Certainty="NEGATED"), attributes={"Species": "Rat"})
    renamed = {"values": ("asserted", "hedged", "denied"), "former_values": {"negated": "denied"}}
    edit(trial, "attributes", "certainty", name="stance", former_names=("certainty",), **renamed)
    edit(trial, "attributes", "species", name="animal", former_names=("species",))
    served = trial.ann.open(first)
    assert (served["relations"], served["attributes"]) == ([causes(stance="denied")], {"animal": "rat"})
    assert trial.ann.api("PUT", f"sentences/{first}/annotation/", served).status_code == 200
    assert DocumentRevision.objects.count() == 1


def test_a_bad_attribute_saves_nothing(trial):
    assert "rat, mouse" in save(trial.ann, trial.ids[0], causes(), attributes={"species": "x"}, status=400)["detail"]
    assert "certainty" in save(trial.ann, trial.ids[0], causes(sure=True), status=400)["detail"]
    assert trial.ann.open(trial.ids[0])["revision"] == 0


def test_a_retired_attribute_stays_where_it_was_and_is_refused_elsewhere(trial):
    first, second, _, other, *_ = trial.ids
    save(trial.ann, first, causes(certainty="hedged"), attributes={"species": "rat"})
    edit(trial, "attributes", "certainty", retired_values=("hedged",))
    edit(trial, "attributes", "species", retired=True)
    save(trial.ann, first, causes(label="treats", certainty="hedged"), attributes={"species": "rat", "sex": "male"})
    assert "retired" in save(trial.ann, second, causes(certainty="hedged"), status=400)["detail"]
    assert "retired" in save(trial.ann, other, attributes={"species": "rat"}, status=400)["detail"]


def test_a_papers_attributes_follow_their_curator_and_nobody_else(trial):
    first, second, third, other, *_ = trial.ids
    save(trial.ann, first, attributes={"species": "rat"})
    save(trial.ann, second)
    assert trial.ann.open(third)["attributes"] == paper(trial, third).gold == {"species": "rat"}
    assert trial.ann.open(other)["attributes"] == trial.bob.open(third)["attributes"] == {}
    save(trial.ann, third, attributes={})
    assert paper(trial, third).gold == {}


def test_two_tabs_each_keep_the_attribute_that_they_set(trial):
    save(trial.ann, trial.ids[0], attributes={"species": "rat"}, attributes_seen={})
    save(trial.ann, trial.ids[1], attributes={"sex": "male"}, attributes_seen={})
    assert paper(trial, trial.ids[0]).gold == {"species": "rat", "sex": "male"}


def test_a_draft_holds_attributes_until_they_are_submitted(trial):
    served = trial.ann.open(trial.ids[0])
    draft = served | {"relations": [causes(certainty="hedged")], "attributes": {"species": "rat"}, "tab": "one"}
    assert trial.ann.api("PUT", f"sentences/{served['id']}/draft/", draft).status_code == 204
    again = trial.ann.open(served["id"])
    assert (again["attributes"], again["draft"]["attributes"]) == ({}, {"species": "rat"})
    save(trial.ann, served["id"], causes(certainty="hedged"), tab="two")
    assert Draft.objects.count() == 1
    save(trial.ann, served["id"], causes(certainty="hedged"), tab="two", attributes={"species": "rat"})
    assert not Draft.objects.exists()


def test_a_papers_attributes_add_no_query_to_serving_or_saving(trial):
    def queries(sentence_id):
        served, opening = statements(lambda: trial.ann.api("GET", f"sentences/{sentence_id}/annotation/"))
        _, saving = statements(lambda: trial.ann.submit(served.json(), (1, 2, "causes")))
        return len(opening), len(saving)

    save(trial.ann, trial.ids[0], causes(), attributes={"species": "rat"})
    with_attributes = queries(trial.ids[1])
    change_schema(trial.project, lambda schema: replace(schema, attributes=schema.attributes[:2]))
    assert queries(trial.ids[2]) == with_attributes


def test_a_label_is_turned_to_fit_its_types_and_refused_if_it_cannot(trial):
    assert save(trial.ann, trial.ids[0], causes("m2", "m1"))["relations"] == [causes()]
    refusal = save(trial.ann, trial.ids[1], causes("m2", "m3"), status=400)["detail"]
    assert "'causes' cannot join 'ulcer' (effect) and 'rash' (effect). It is for drug to effect" in refusal
    assert save(trial.ann, trial.ids[1], causes("m2", "m3"), keep_disallowed=True)["relations"] == [causes("m2", "m3")]


def test_a_change_of_types_neither_deletes_nor_turns_a_saved_label(trial):
    first = trial.ids[0]
    mentions = save(trial.ann, first, causes())["mentions"]
    edit(trial, "labels", "causes", between=(("effect", "drug"),))
    assert save(trial.ann, first, causes())["relations"] == [causes()]
    retyped = [each | {"type": "drug"} for each in mentions]
    assert save(trial.ann, first, causes(), mentions=retyped)["relations"] == [causes()]


def test_a_skip_keeps_the_papers_attributes(trial):
    assert trial.ann.api("POST", f"sentences/{trial.ids[0]}/skip/", {"attributes": {"sex": "male"}}).status_code == 204
    assert trial.ann.open(trial.ids[1])["attributes"] == {"sex": "male"}


def test_mentions_that_a_tagger_replaced_keep_their_attributes_and_older_ones_still_open():
    given = (Mention("m1", ((0, 1),), "drug", attributes={"severe": True}),)
    stored = StartingMentions.of((), given).dumps()
    assert '"type":' not in stored
    assert msgspec.json.decode(stored, type=StartingMentions).given == given
    older = msgspec.json.decode('{"replaced":[["m1",[[0,1]],"drug",null,false]]}', type=StartingMentions)
    assert older.given == (replace(given[0], attributes={}),)


def test_a_label_merged_into_no_relation_is_still_negated_when_it_is_unmerged(trial):
    first = trial.ids[0]
    save(trial.ann, first, causes(label="treats", certainty="negated"))
    edit(trial, "labels", "treats", merged_into="no-relation")
    (shown,) = trial.ann.open(first)["relations"]
    assert shown == causes(label="no-relation")
    save(trial.ann, first, shown, causes(tail="m3"))
    # An editor that was open during the merge still sends the old label.
    save(trial.bob, trial.ids[1], causes(label="treats", certainty="negated"))
    edit(trial, "labels", "treats", merged_into=None)
    assert trial.ann.open(first)["relations"][0] == causes(label="treats", certainty="negated")


def test_a_lead_who_has_exported_others_values_for_a_paper_no_longer_sets_them_blind(trial):
    first, second, third, *_ = trial.ids
    save(trial.lead, first, causes())
    trial.ann.api("POST", f"sentences/{second}/skip/", {"attributes": {"species": "rat"}})
    assert b'"species":"rat"' in b"".join(Export(trial.project, ExportSelection(format="jsonl"), trial.lead.member))
    save(trial.lead, third, attributes={"species": "rat"})
    assert not DocumentRevision.objects.get(member=trial.lead.member).blind


def test_the_list_of_doubted_labels_does_not_show_a_denial_as_asserted(trial):
    save(trial.ann, trial.ids[0], causes(certainty="negated"))
    markup = Revision.objects.get().markup
    pair = pair_key(trial.project.schema.entities_by_id(markup.mentions), markup.relations[0])
    Doubt.objects.create(sentence_id=trial.ids[0], pair=pair, label="causes", strength=0.9)
    assert b"NOT causes" in trial.lead.get("review/").content
