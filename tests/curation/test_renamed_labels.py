"""Saving after a label or a mention type was retired or merged."""

import pytest

from annotator.curation.gold import read_annotated
from annotator.curation.models import Revision
from annotator.curation.schema.changes import change_schema
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.projects.schema_edits import TermEditor
from ml.errors import InputError
from ml.markup import Relation
from tests.lab import line, relations
from tests.suggesting import suggest


def edit(lab, kind, action, *names, **fields):
    change_schema(lab.project, lambda schema: getattr(TermEditor(schema, kind), action)(*names, **fields))


@pytest.fixture
def held(lab):
    """Its third mention is an organ."""
    edit(lab, "mention_types", "add", "organ")
    marked = line("The [vagus] and [phrenic nerve] supply the [stomach].")
    marked["mentions"][2]["type"] = "organ"
    lab.load([marked])
    lab.sentences.update(split="training")
    return lab.lead.next()


def gold(lab, sentence):
    lab.project.refresh_from_db()
    return read_annotated([sentence["id"]])[0].outcome(lab.project.schema).markup


def labels(lab, sentence):
    return [each.label for each in gold(lab, sentence).relations]


def settle(lab, sentence, **fields):
    path = f"sentences/{sentence['id']}/verdict/"
    return lab.lead.api("PUT", path, lab.lead.api("GET", path).json() | fields)


def test_a_retired_type_is_not_marked_or_suggested_until_it_is_brought_back(lab, held, monkeypatch):
    monkeypatch.setattr("annotator.curation.blinding.UNASSISTED_SHARE", 0)
    lab.configure(suggestions=True)
    suggested = (Relation("m1", "m2", "general"), Relation("m1", "m3", "anatomical"))
    suggest(lab.project, [(held["id"], suggested)])
    edit(lab, "mention_types", "retire", "organ")
    served = lab.lead.next()
    assert [each["id"] for each in served["mentions"]] == ["m1", "m2"]
    assert served["suggestions"] == relations((1, 2, "general"))
    with pytest.raises(InputError, match="is retired"):
        accept_term(lab.project, "heart", type="organ")
    edit(lab, "mention_types", "restore", "organ")
    assert lab.lead.next()["mentions"] == held["mentions"]


@pytest.mark.parametrize(("kind", "name"), [("mention_types", "organ"), ("labels", "general")])
def test_new_work_with_a_retired_term_is_refused_but_its_draft_is_kept(lab, held, kind, name):
    edit(lab, kind, "edit", name, name="renamed")
    edit(lab, kind, "retire", "renamed")
    work = held | {"relations": relations((1, 3, "general"))}
    assert lab.lead.api("PUT", f"sentences/{held['id']}/draft/", work).status_code == 204
    response = lab.lead.submit(held, (1, 3, "general"))
    assert (response.status_code, "'renamed' is retired" in response.json()["detail"]) == (400, True)
    assert len(lab.lead.next()["draft"]["relations"]) == 1
    assert lab.lead.submit(held, (1, 3, "general"), unusable="bad-split").status_code == 200
    assert name not in Revision.objects.get().markup_json


def test_earlier_work_keeps_its_retired_terms_through_a_correction_and_a_verdict(lab, held):
    lab.lead.submit(held, (1, 3, "general"))
    edit(lab, "mention_types", "retire", "organ")
    edit(lab, "labels", "retire", "general")
    own = lab.lead.open(held["id"])
    assert lab.lead.submit(own, (1, 3, "general"), (2, 3, "general")).status_code == 400
    assert lab.lead.submit(own, (3, 1, "general"), (2, 3, "anatomical")).status_code == 200
    assert settle(lab, held, relations=relations((1, 2, "general"))).status_code == 400
    assert settle(lab, held, comment="Right.").status_code == 200
    assert labels(lab, held) == ["general", "anatomical"]


def test_undoing_a_merge_restores_a_verdict_that_was_saved_again(lab, held):
    lab.lead.submit(held, (1, 2, "functional"), (1, 3, "anatomical"))
    settle(lab, held, relations=relations((1, 2, "general"), (1, 3, "general")))
    edit(lab, "labels", "merge", "general", "anatomical")
    edit(lab, "mention_types", "merge", "organ", lab.project.schema.default_type)
    again = relations((2, 1, "anatomical"), (1, 3, "anatomical"), (2, 3, "anatomical"))
    assert settle(lab, held, relations=again).status_code == 200
    edit(lab, "labels", "unmerge", "general")
    edit(lab, "mention_types", "unmerge", "organ")
    assert labels(lab, held) == ["general", "general", "anatomical"]
    assert gold(lab, held).mentions[2].type == "organ"


def test_a_first_verdict_during_a_merge_keeps_the_labels_that_curators_agreed_on(lab, held):
    lab.lead.submit(held, (1, 2, "general"), (1, 3, "general"), (2, 3, "general"))
    lab.person("ana").submit(held, (1, 2, "general"), (1, 3, "anatomical"), (2, 3, "general"))
    edit(lab, "labels", "merge", "general", "anatomical")
    settle(lab, held, relations=relations((1, 2, "anatomical"), (1, 3, "anatomical"), (2, 3, "functional")))
    edit(lab, "labels", "unmerge", "general")
    assert labels(lab, held) == ["general", "anatomical", "functional"]


def test_a_direction_outlasts_a_merge_into_a_label_that_has_none(lab, held):
    edit(lab, "labels", "add", "drives", directed=True)
    lab.lead.submit(held, (3, 1, "drives"))
    edit(lab, "labels", "merge", "drives", "general")
    lab.lead.submit(lab.lead.open(held["id"]), (1, 3, "general"), (1, 2, "anatomical"))
    edit(lab, "labels", "unmerge", "drives")
    assert gold(lab, held).relations[0] == Relation("m3", "m1", "drives")
