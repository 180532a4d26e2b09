"""Whose work counts, and who may see it."""

import io
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.curation.models import Exposure, Help, Revision
from annotator.curation.team.calibration import start_calibration
from benchmarks.support.data import SPARC
from tests.agreement.team import CELL, SPLIT, figures, give, settle
from tests.lab import command, line
from tests.shared import needs_corpora


def test_a_resubmission_counts_once_and_a_lost_one_not_at_all(lab, team):
    first, _, ids = team
    give(first, ids[0], "functional")
    assert first.submit(first.open(ids[0]), (1, 2, "general"), revision=0).status_code == 409
    [pair] = figures(lab.lead)["curator_pairs"]
    assert (pair["matched"], pair["agreement"]) == (4, 0.5)
    assert {each["name"]: each["blind"] for each in figures(lab.lead)["label_counts"]}["general"] == 1


def test_a_verdict_and_a_correction_made_after_it_leave_the_figures_as_they_were(lab, team):
    first, _, ids = team
    before = figures(lab.lead)
    settle(lab.lead, ids[SPLIT], "no-relation")
    assert figures(lab.lead)["counts"]["adjudicated_sentences"] == 1
    first.get("disputes/settled/")
    give(first, ids[SPLIT], "no-relation")
    after = figures(lab.lead)
    assert (after["curator_pairs"], after["team"]) == (before["curator_pairs"], before["team"])


@pytest.mark.parametrize("help", [Help.SUGGESTIONS, Help.PRECEDENTS])
def test_work_first_made_with_help_is_reported_apart(lab, team, help):
    first, second, _ = team
    lab.fill(1)
    last = lab.sentences.last().pk
    give(first, last, "anatomical")
    second.member.exposures.get_or_create(sentence_id=last, help=help)
    give(second, last, "functional")
    found = figures(lab.lead)
    assert (found["curator_pairs"][0]["matched"], found["counts"]["assisted"]) == (4, 1)
    assert [(pair["matched"], pair["agreement"]) for pair in found["assisted"]["curator_pairs"]] == [(1, 0)]
    assert "Agreement where somebody had help" in lab.lead.get("agreement/").text


def test_unusable_work_and_work_after_seeing_others_are_counted_and_left_out(lab, team):
    first, _, ids = team
    first.submit(first.open(ids[0]), unusable="bad-split")
    lab.lead.get("agreement/cell/", **CELL)
    give(lab.lead, ids[SPLIT], "general")
    found = figures(lab.lead)
    assert (found["counts"]["unusable"], found["counts"]["after_seeing_others"]) == (1, 1)
    assert [(pair["matched"], pair["only_second"]) for pair in found["curator_pairs"]] == [(3, 0)]
    assert "1 marked unusable" in lab.lead.get("agreement/").text


def test_accuracy_needs_gold_on_which_a_second_person_had_a_say(lab, team):
    first, _, ids = team
    assert [each["accuracy"] for each in figures(lab.lead)["curators"]] == [None, None]
    lab.fill(3)
    lone, reviewed, own = (sentence.pk for sentence in lab.sentences.exclude(pk__in=ids))
    for person, sentence in ((first, lone), (first, reviewed), (lab.lead, own)):
        give(person, sentence, "anatomical")
    for sentence in (ids[SPLIT], reviewed, own):
        settle(lab.lead, sentence, "no-relation")
    found = figures(lab.lead)
    accuracy = {each["name"]: (each["gold_sentences"], each["accuracy"]) for each in found["curators"]}
    assert accuracy == {"first": (5, 3 / 5), "second": (4, 1), "lab-lead": (0, None)}
    assert {each["name"]: each["gold"] for each in found["label_counts"] if each["gold"]} == {
        "anatomical": 3,
        "no-relation": 4,
    }


def test_a_lead_sees_nothing_of_a_sentence_that_they_have_yet_to_label(lab):
    first, second, viewer = lab.person("first"), lab.person("second"), lab.person("viewer", "viewer")
    lab.fill(1)
    start_calibration(lab.project, "Pilot", 1, [each.member for each in (first, second, lab.lead)])
    first.label(1, "general")
    second.label(1, "no-relation")
    found = figures(lab.lead)
    assert (found["counts"]["withheld_sentences"], found["curator_pairs"], found["curators"]) == (1, [], [])
    assert not any(each["blind"] for each in found["label_counts"])
    assert "vagus" not in lab.lead.get("agreement/cell/", **CELL).text
    assert "leave out 1 sentence" in lab.lead.get("agreement/").text
    assert not Exposure.objects.exists()
    assert figures(viewer)["team"]["matched"] == command("agreement", "lab")["team"]["matched"] == 1
    lab.lead.label(1)
    assert "vagus" in lab.lead.get("agreement/cell/", **CELL).text


def test_calibration_sets_and_weeks_form_series(lab):
    first, second = lab.person("first"), lab.person("second")
    lab.fill(20)
    for name, labels in (("Pilot", ("general", "functional")), ("Again", ("anatomical", "no-relation"))):
        Revision.objects.update(created=timezone.now() - timedelta(21))
        start_calibration(lab.project, name, 10, [first.member, second.member])
        for ours, theirs in zip(("anatomical", "no-relation"), labels, strict=True):
            first.label(5, ours)
            second.label(5, theirs)
    found = figures(lab.lead)
    assert [(each["name"], each["agreement"]) for each in found["calibration_sets"]] == [("Pilot", 0), ("Again", 1)]
    assert [(each["period"], each["agreement"]) for each in found["over_time"]] == [("week", 0), ("week", 1)]
    assert figures(lab.lead, "set=Again")["curator_pairs"][0]["kappa"] == 1
    assert "Yes. Alpha went from" in lab.lead.get("agreement/").text


def test_the_forecast_goes_by_new_sentences_and_not_by_imports_or_edits(lab, team):
    first, _, ids = team
    lab.fill(8)
    Revision.objects.update(created=timezone.now() - timedelta(1))
    give(first, ids[0], "anatomical", seconds=900)
    lab.load([line("[Skin] and [bone].", (1, 2, "general"))], annotator="old")
    found = figures(lab.lead)
    assert [found["forecast"][name] for name in ("remaining", "sentences_a_day", "days_left")] == [8, 2, 4]
    assert found["curators"][0]["median_seconds"] == 10
    assert figures(lab.lead, "goal=7")["forecast"]["days_left"] == 1


def test_more_work_takes_no_more_queries(lab, team):
    def queries():
        with CaptureQueriesContext(connection) as made:
            lab.lead.get("agreement/")
        return len(made)

    few, third = queries(), lab.person("third")
    for sentence in team[2]:
        give(third, sentence, "general")
    assert queries() == few
    assert [pair["curators"] for pair in figures(lab.lead, "curator=third&curator=first")["curator_pairs"]] == [
        ["first", "third"]
    ]


def test_the_command_prints_the_apis_figures_or_a_table(lab, team):
    found = command("agreement", "lab", "--merge", "general=no-relation")
    assert found == figures(lab.lead, "merge=general=no-relation")
    [pair] = found["curator_pairs"]
    assert (pair["curators"], pair["agreement"], pair["unmerged"]["agreement"]) == (["first", "second"], 1, 0.75)
    output = io.StringIO()
    call_command("agreement", "lab", stdout=output)
    assert "Percent agreement     75.0% (" in output.getvalue()
    with pytest.raises(CommandError, match="unknown label 'vague'"):
        command("agreement", "lab", "--merge", "vague=general")


@needs_corpora
def test_the_two_sparc_curators(lab):
    for name in ("curator_a", "curator_b"):
        lab.load((SPARC / "agreement" / f"{name}.xml").read_bytes(), f"{name}.xml", annotator=name)
    [pair] = command("agreement", "lab", "--merge", "general=no-relation")["curator_pairs"]
    assert (pair["matched"], pair["only_first"], pair["only_second"]) == (314, 67, 440)
    found = [each[name] for each in (pair["unmerged"], pair) for name in ("agreement", "kappa")]
    assert found == pytest.approx([0.758, 0.340, 0.857, 0.479], abs=5e-4)
