"""Drafts and notes, where a second tab or the lead gets in the way."""

import pytest
from playwright.sync_api import expect

from annotator.curation.models import Draft, Revision
from annotator.curation.schema.changes import change_schema
from annotator.curation.team.membership import change_member
from annotator.projects.archiving import archive, unarchive
from annotator.projects.models import Role
from annotator.projects.schema_edits import TermEditor
from tests.browser.editor import Editor, stored
from tests.lab import line

LINES = [line(f"Sentence {n} has [vagus] and [gut].") for n in range(4)]


def comment(editor, words):
    editor.press("Shift+M")
    editor.page.keyboard.type(words)
    editor.press("Enter")


def test_a_draft_outlives_a_submission_from_another_tab_and_its_tab_says_where_it_is(lab, editing, visit):
    first = editing(*LINES)
    second = Editor(visit(lab.lead, "curate/"))
    first.page.bring_to_front()
    first.press("2")
    comment(first, "Rat only?")
    first.expect_status("Draft saved")
    second.page.bring_to_front()
    second.press("1")
    second.submit()
    first.expect_status("Only in History")
    first.page.close()
    second.press("Shift+B")
    expect(second.text).to_contain_text("Sentence 0")
    second.press("Shift+H")
    expect(second.page.locator("#dialog")).to_contain_text("Rat only?")
    second.page.get_by_role("button", name="Restore").first.click()
    second.submit()
    assert (stored()[1], Revision.objects.latest("pk").comment) == (["vagus functional gut"], "Rat only?")
    assert not Draft.objects.exists()


@pytest.mark.parametrize("cause", ["not a member", "you are a viewer", "is archived"])
def test_a_refused_draft_says_why_and_is_saved_once_that_is_put_right(lab, visit, cause):
    lab.load(LINES)
    ana = lab.person("ana")
    editor = Editor(visit(ana, "curate/"))
    if cause == "is archived":
        archive(lab.project)
    else:
        change_member(ana.member, removed=cause == "not a member", role=Role.VIEWER)
    editor.press("2")
    editor.expect_status("Not saved")
    expect(editor.page.locator("#outbox")).to_contain_text(cause)
    unarchive(lab.project)
    change_member(ana.member, removed=False, role=Role.CURATOR)
    editor.page.reload()
    editor.expect_status("Draft saved")
    assert "functional" in Draft.objects.get().content_json


def test_a_note_on_a_labelled_sentence_that_is_then_skipped_reaches_the_lead(lab, visit):
    lab.load(LINES)
    editor = Editor(visit(lab.person("ana"), "curate/"))
    editor.press("1")
    editor.submit()
    editor.press("Shift+B")
    expect(editor.page.locator("#sentence-notice")).to_contain_text("Your revision 1")
    comment(editor, "Rat only?")
    editor.press("Shift+U Shift+S")
    editor.expect_status("Saved")
    editor.page.close()
    page = visit(lab.lead, "corpus/?status=unsure")
    expect(page.locator(".comment")).to_have_text("Rat only?")


def test_a_draft_with_a_label_that_was_retired_since_is_corrected_before_it_is_submitted(lab, editing):
    editor = editing(*LINES)
    editor.press("2")
    editor.expect_status("Draft saved")
    change_schema(lab.project, lambda schema: TermEditor(schema, "labels").retire("functional"))
    editor.page.reload()
    expect(editor.rows.first).to_contain_text("functional")
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("“functional” is retired")
    editor.press("1")
    editor.submit()
    assert stored()[1] == ["vagus anatomical gut"]
