import json

import pytest

from annotator.corpus.models import Split, State
from annotator.curation.models import Revision, Verdict
from models_app.learning.datasets import relation_dataset
from tests.lab import command, relations


@pytest.fixture
def team(lab):
    """Two curators who differ on two sentences: first on a minor label, then on a target."""
    lab.fill(2)
    lab.first, lab.second = lab.person("first"), lab.person("second")
    lab.minor, lab.major = (sentence.pk for sentence in lab.sentences)
    for pk, label in ((lab.minor, "general"), (lab.major, "functional")):
        lab.first.submit(lab.first.open(pk), (1, 2, "anatomical"), (1, 3, label), comment="first's own remark")
        lab.second.submit(lab.second.open(pk), (2, 1, "anatomical"), (1, 3, "no-relation"))
    return lab


def presented(lab, pk):
    return lab.lead.api("GET", f"sentences/{pk}/verdict/").json()


def settle(lab, shown, label="structural", **fields):
    body = shown | {"relations": relations((1, 2, "anatomical"), (1, 3, label))} | fields
    return lab.lead.api("PUT", f"sentences/{shown['id']}/verdict/", body)


def queue(lab):
    return lab.lead.api("GET", "disputes/").json()["results"]


def test_disputes_on_target_labels_come_first(team):
    assert queue(team) == [team.major, team.minor]


def test_all_that_the_curators_agree_on_is_filled_in(team):
    shown = presented(team, team.major)
    assert (len(shown["mentions"]), shown["relations"]) == (3, relations((1, 2, "anatomical")))
    assert [side["name"] for side in shown["sides"]] == ["first", "second"]


def test_a_verdict_is_gold_for_training_and_export_and_alters_no_annotation(team, tmp_path):
    before = list(Revision.objects.values())
    settle(team, presented(team, team.major))
    report = command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "gold")
    assert json.loads((tmp_path / "gold").read_text())["relations"][1]["label"] == "structural"
    assert len(report["left_out"]) == 1
    trained = [
        [each.label for each in one.markup.relations] for one in relation_dataset(team.project, Split.TRAINING).examples
    ]
    assert trained == [["anatomical"], ["anatomical", "structural"]]
    assert list(Revision.objects.values()) == before


def test_a_later_change_returns_it_to_the_queue_but_a_comment_does_not(team):
    settle(team, presented(team, team.major))
    team.second.submit(team.second.open(team.major), (1, 3, "no-relation"), (2, 1, "anatomical"), comment="agreed")
    assert queue(team) == [team.minor]
    team.second.submit(team.second.open(team.major), (1, 2, "anatomical"), (1, 3, "functional"))
    assert team.major in queue(team)
    assert presented(team, team.major)["reopened"]


def test_a_verdict_on_work_that_has_changed_meanwhile_is_refused(team):
    shown = presented(team, team.major)
    team.second.submit(team.second.open(team.major), (1, 3, "general"))
    assert settle(team, shown).status_code == 409
    assert not Verdict.objects.exists()


def test_a_verdict_sent_twice_is_one_and_does_not_overwrite_another_leads(team):
    shown = presented(team, team.major)
    assert [settle(team, shown, label).status_code for label in ("general", "general", "topological")] == [
        200,
        200,
        409,
    ]
    assert Verdict.objects.count() == 1


def test_a_verdict_can_find_the_sentence_unusable(team):
    settle(team, presented(team, team.major), unusable="bad-split")
    assert team.sentences.get(pk=team.major).state == State.UNUSABLE


def test_a_note_becomes_a_guideline_example(team):
    settle(team, presented(team, team.major), comment="Branches are <b>structural</b>.", example=True)
    page = team.first.get("guidelines/").text
    assert "Branches are &lt;b&gt;structural&lt;/b&gt;." in page
    assert "version 2" in page


def test_a_curator_sees_how_their_disputes_were_settled_and_no_one_elses_side(team):
    settle(team, presented(team, team.major), comment="It is a branch.")
    page = team.second.get("disputes/settled/").text
    assert ["structural" in page, "It is a branch." in page, "functional" in page, "remark" in page] == [1, 1, 0, 0]
    assert "None yet" in team.person("third").get("disputes/settled/").text
    team.second.submit(team.second.open(team.major))
    assert Revision.objects.latest("pk").help == "others"


def test_nothing_submitted_after_a_verdict_counts_as_blind(team):
    before = command("agreement", "lab")["curator_pairs"]
    settle(team, presented(team, team.major), "functional")
    team.second.submit(team.second.open(team.major), (1, 2, "anatomical"), (1, 3, "functional"))
    assert command("agreement", "lab")["curator_pairs"] == before
