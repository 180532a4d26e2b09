import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.curation.models import Draft, Revision
from tests.browser.editor import Editor, stored
from tests.lab import PASSWORD, line

LINES = [line(f"Sentence {n} has [vagus] and [gut].") for n in range(4)]
SAVES = "**/annotation/"


def labels():
    return [stored(revision)[1] for revision in Revision.objects.order_by("pk")]


def test_a_draft_saves_itself_and_returns_in_another_browser(editing):
    editor = editing(*LINES)
    editor.press("2")
    editor.expect_status("Draft saved")
    editor.page.evaluate("localStorage.clear()")
    editor.page.reload()
    expect(editor.rows.first).to_contain_text("functional")


def test_a_draft_that_could_not_be_sent_says_so_and_survives_a_reload(editing, context):
    editor = editing(*LINES)
    context.route("**/draft/", lambda route: route.abort())
    editor.press("2")
    editor.expect_status("Not saved")
    editor.page.reload()
    expect(editor.rows.first).to_contain_text("functional")
    context.unroute("**/draft/")
    editor.expect_status("Draft saved")
    assert "functional" in Draft.objects.get().content_json


@pytest.mark.parametrize(
    "fail",
    [
        pytest.param(lambda route: route.abort(), id="no connection"),
        pytest.param(lambda route: route.fulfill(status=500), id="server error"),
        pytest.param(lambda route: route.fulfill(status=200, body="<p>Accept the terms</p>"), id="a portal answers"),
        pytest.param(lambda route: (route.fetch(), route.abort()), id="saved, but the answer is lost"),
    ],
)
def test_a_failed_save_waits_in_the_outbox_through_a_reload_and_is_saved_once(editing, context, fail):
    editor = editing(*LINES)
    context.route(SAVES, fail)
    editor.press("1 Enter")
    expect(editor.text).to_contain_text("Sentence 1")
    editor.expect_status("Not saved")
    editor.page.reload()
    expect(editor.page.locator("#outbox")).to_contain_text("Sentence 0")
    expect(editor.text).to_contain_text("Sentence 1")
    context.unroute(SAVES)
    editor.expect_status("Saved")
    assert labels() == [["vagus anatomical gut"]]


def test_work_outlives_an_expired_login(lab, editing):
    editor = editing(*LINES)
    Session.objects.all().delete()
    editor.press("1 Enter 2")
    expect(editor.page.locator("#outbox")).to_contain_text("You are signed out")
    editor.page.get_by_role("link", name="Sign in again").click()
    editor.page.get_by_label("Username").fill(lab.lead.member.name)
    editor.page.get_by_label("Password").fill(PASSWORD)
    editor.press("Enter")
    expect(editor.rows.first).to_contain_text("functional")
    editor.submit()
    assert labels() == [["vagus anatomical gut"], ["vagus functional gut"]]


@pytest.mark.parametrize(
    ("choice", "winner"), [("Use this version", "general"), ("Keep the saved version", "anatomical")]
)
def test_a_stale_tab_gets_a_conflict_and_both_versions_survive(lab, editing, visit, choice, winner):
    first = editing(*LINES)
    second = Editor(visit(lab.lead, "curate/"))
    first.page.bring_to_front()
    first.press("1")
    first.submit()
    second.page.bring_to_front()
    second.press("5 Enter")
    expect(second.page.locator("#outbox")).to_contain_text("Conflict")
    for version, label in (("Not saved yet", "general"), ("Saved earlier", "anatomical")):
        expect(second.page.get_by_role("group", name=version).get_by_role("listitem")).to_have_text(
            f"vagus – gut: {label}"
        )
    second.button(choice)
    second.expect_status("Saved")
    assert labels()[:2] == [["vagus anatomical gut"], ["vagus general gut"]]
    assert stored()[1] == [f"vagus {winner} gut"]


def test_stepping_back_corrects_an_earlier_sentence_and_its_history_restores_it(editing):
    editor = editing(*LINES)
    for number in (1, 2):
        editor.press("1")
        editor.submit()
        expect(editor.text).to_contain_text(f"Sentence {number}")
    editor.press("3")
    for number in (1, 0):
        editor.press("Shift+B")
        expect(editor.text).to_contain_text(f"Sentence {number}")
    editor.press("2")
    editor.submit()
    expect(editor.text).to_contain_text("Sentence 2")
    expect(editor.rows.first).to_contain_text("structural")
    assert stored()[1] == ["vagus functional gut"]
    editor.page.goto(f"{editor.page.url}?sentence={Revision.objects.latest('pk').sentence_id}")
    expect(editor.rows.first).to_contain_text("functional")
    editor.press("Shift+H")
    editor.page.get_by_role("button", name="Restore").last.click()
    editor.submit()
    assert (stored()[1], Revision.objects.latest("pk").number) == (["vagus anatomical gut"], 3)


def test_a_sentence_in_the_outbox_can_be_corrected_before_it_is_sent(editing, context):
    editor = editing(*LINES)
    context.set_offline(True)
    editor.press("1 Enter Shift+B")
    expect(editor.text).to_contain_text("Sentence 0")
    editor.press("2 Enter")
    context.set_offline(False)
    editor.expect_status("Saved")
    assert labels() == [["vagus anatomical gut"], ["vagus functional gut"]]
