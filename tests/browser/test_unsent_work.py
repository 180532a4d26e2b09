"""Work that the server does not have yet is sent as soon as it can be, and is shown until then."""

from playwright.sync_api import expect

from annotator.curation.models import Draft, Revision
from annotator.projects.archiving import archive, unarchive
from tests.browser.editor import stored
from tests.lab import line

LINES = [line(f"Sentence {n} has [vagus] and [gut].") for n in range(5)]


def test_the_editor_says_saved_again_after_an_outage_and_after_archiving(lab, editing, context):
    editor = editing(*LINES)
    context.set_offline(True)
    editor.press("1")
    editor.expect_status("Not saved")
    editor.press("Enter")
    context.set_offline(False)
    editor.expect_status("Saved")
    expect(editor.page.locator("#outbox")).to_be_empty()
    expect(editor.page.locator("#batch")).to_contain_text("1/25")

    archive(lab.project)
    editor.press("2 Enter")
    expect(editor.page.locator("#outbox")).to_contain_text("is archived")
    unarchive(lab.project)
    editor.expect_status("Saved")
    assert (Revision.objects.count(), stored()[1]) == (2, ["vagus functional gut"])


def test_other_pages_show_and_send_unsent_work_and_sign_out_asks_first(lab, editing, context, live_server):
    editor = editing(*LINES)
    page, questions = editor.page, []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    for path in ("**/annotation/", "**/draft/"):
        context.route(path, lambda route: route.abort())
    editor.press("1 Enter 2")
    editor.expect_status("Not saved")
    page.goto(live_server.url)
    unsent = page.locator("#unsent")
    expect(unsent).to_contain_text("Submission in lab: “Sentence 0 has vagus and gut.” There is no connection.")
    expect(unsent).to_contain_text("Draft in lab: “Sentence 1")
    page.get_by_role("button", name="Sign out").click()
    assert "Your work on 2 sentences is in this browser only" in questions.pop()

    context.unroute_all()
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(unsent).to_have_count(0)
    assert (stored()[1], Draft.objects.count()) == (["vagus anatomical gut"], 1)
    page.goto(live_server.url + lab.lead.pages)
    expect(page.locator("#drafts a")).to_have_text("Sentence 1 has vagus and gut.")
    page.evaluate("() => { window.confirm = () => true }")
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("#drafts")).to_have_count(0)
    assert not Draft.objects.exists()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert questions == []
