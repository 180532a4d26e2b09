import pytest

from annotator.curation.models import Draft
from tests.lab import relations


@pytest.fixture
def ana(lab):
    lab.fill(1)
    return lab.person("ana")


def draft(person, sentence, *labels, **fields):
    body = sentence | {"relations": relations(*labels)} | fields
    return person.api("PUT", f"sentences/{sentence['id']}/draft/", body).status_code


def history(person, sentence):
    return person.get(f"sentences/{sentence['id']}/history/").text


def skip(person, sentence, **note):
    assert person.api("POST", f"sentences/{sentence['id']}/skip/", note or None).status_code == 204


def lead_reads(lab, status="commented"):
    return lab.lead.get("corpus/", status=status).text


@pytest.mark.parametrize(("first", "second"), [("one", "two"), ("", "")])
def test_a_submission_leaves_another_tabs_draft_in_the_history(ana, first, second):
    held = ana.next()
    draft(ana, held, (1, 2, "general"), comment="from the first tab", tab=first)
    ana.submit(held, (1, 2, "anatomical"), tab=second)
    assert "from the first tab" in history(ana, held)
    assert ana.open(held["id"])["draft"] is None


def test_each_tab_has_its_own_draft_and_the_newest_is_served(ana):
    held = ana.next()
    for tab, comment in [("one", "replaced"), ("two", "second tab"), ("one", "first tab")]:
        draft(ana, held, comment=comment, tab=tab)
    assert ana.next()["draft"]["comment"] == "first tab"
    assert [words in history(ana, held) for words in ("replaced", "second tab")] == [False, True]


def test_a_submission_removes_its_own_draft_and_those_that_it_holds_all_of(ana):
    held = ana.next()
    draft(ana, held, (1, 2, "general"), tab="own")
    draft(ana, held, (1, 2, "anatomical"), tab="reloaded")
    ana.submit(held, (1, 2, "anatomical"), (1, 3, "general"), tab="own")
    assert draft(ana, held, (1, 2, "anatomical"), tab="late") == 409
    assert not Draft.objects.exists()


def test_a_note_on_a_labelled_sentence_that_is_then_skipped_reaches_the_lead(lab, ana):
    [labelled] = ana.label(1)
    own = ana.open(labelled)
    draft(ana, own, (1, 2, "anatomical"), comment="Is this the rat?", unsure=True)
    skip(ana, own)
    assert all("Is this the rat?" in lead_reads(lab, status) for status in ("commented", "unsure"))
    assert "Is this the rat?" not in lead_reads(lab, "skipped")


def test_a_note_outlasts_asking_for_the_sentence_back_skipping_again_and_labelling(lab, ana):
    held = ana.next()
    skip(ana, held, comment="First doubt")
    ana.api("DELETE", "skips/")
    assert "First doubt" in lead_reads(lab)
    assert ana.next()["id"] == held["id"]
    skip(ana, held, comment="Second doubt")
    assert ana.next() is None
    skip(ana, held, comment="")
    ana.submit(held)
    assert "First doubt\nSecond doubt" in lead_reads(lab)


def test_a_note_that_the_annotation_repeats_is_shown_once(lab, ana):
    held = ana.next()
    skip(ana, held, comment="100% odd", unsure=True)
    ana.submit(held, comment="100% odd, but done", unsure=True)
    assert lead_reads(lab).count("100% odd") == 1
