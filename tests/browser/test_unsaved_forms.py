import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.jobs.queue import cancel, enqueue
from annotator.projects.guidelines import save_guidelines
from tests.lab import PASSWORD

GUIDELINES = "settings/guidelines/"
BACK = "Your earlier changes are back"
TEXT = "## Plexuses\n\nMark the “coeliac” plexus."


def tab(page, name):
    page.get_by_role("navigation", name="Settings").get_by_role("link", name=name).click()
    expect(page).to_have_title(re.compile(f"^{name}"))


def sign_in(page):
    page.get_by_label("Username").fill("lab-lead")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def save(page):
    page.get_by_role("button", name="Save").click()


def test_guidelines_outlast_a_change_of_tab_until_they_are_saved(lab, visit):
    page = visit(lab.lead, GUIDELINES)
    page.get_by_label("Markdown").fill(TEXT)
    tab(page, "Team")
    tab(page, "Guidelines")
    expect(page.get_by_text(BACK)).to_be_visible()
    expect(page.locator("#preview")).to_contain_text("coeliac")
    save(page)
    expect(page.get_by_text("Curators now see version 2.").first).to_be_visible()
    page.wait_for_load_state()
    assert lab.project.guidelines.latest().text == TEXT + "\n"
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("moment", ["typing", "saving"])
def test_guidelines_outlast_an_expired_sign_in(lab, visit, moment):
    page = visit(lab.lead, GUIDELINES)
    if moment == "typing":
        Session.objects.all().delete()
        page.get_by_label("Markdown").fill(TEXT)
        page.get_by_role("link", name="Sign in again").click()
    else:
        page.get_by_label("Markdown").fill(TEXT)
        expect(page.locator("#preview")).to_contain_text("coeliac")
        Session.objects.all().delete()
        save(page)
    sign_in(page)
    expect(page.get_by_label("Markdown")).to_have_value(TEXT)


def test_text_that_comes_back_does_not_overwrite_another_leads_version(lab, visit):
    page = visit(lab.lead, GUIDELINES)
    page.get_by_label("Markdown").fill(TEXT)
    save_guidelines(lab.person("second", "lead").member, "Theirs", based_on=1)
    page.reload()
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Version 2 was saved while you were editing")
    page.wait_for_load_state()
    save(page)
    expect(page.get_by_text("Curators now see version 3.").first).to_be_visible()


def test_a_definition_is_kept_for_its_label_and_its_author_until_discarded(lab, visit):
    path = "settings/schema/label/?name=general"
    page = visit(lab.lead, path)
    saved = page.get_by_label("Definition").input_value()
    page.get_by_label("Definition").fill("Any link at all.")
    page.get_by_label("Target").check()
    page.close()
    for person, elsewhere in ((lab.lead, "settings/schema/label/?name=functional"), (lab.person("two", "lead"), path)):
        expect(visit(person, elsewhere).get_by_text(BACK)).to_have_count(0)
    page = visit(lab.lead, path)
    expect(page.get_by_label("Definition")).to_have_value("Any link at all.")
    expect(page.get_by_label("Target")).to_be_checked()
    page.get_by_role("button", name="Discard them").click()
    page.reload()
    expect(page.get_by_label("Definition")).to_have_value(saved)


def test_a_form_that_is_refused_keeps_its_text(lab, visit):
    page = visit(lab.lead, "imports/pubmed/")
    page.get_by_label("A query").fill("vagus[tiab]")
    lab.lead.post("settings/archive/")
    page.get_by_role("button", name="Fetch and import").click()
    expect(page.get_by_role("alert")).to_contain_text("is archived")
    lab.lead.post("settings/archive/undo/")
    page.reload()
    expect(page.get_by_label("A query")).to_have_value("vagus[tiab]")


def test_the_page_asks_before_text_is_lost_that_the_browser_cannot_keep(lab, visit):
    page = visit(lab.lead, GUIDELINES)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.get_by_label("Markdown").click()
    page.keyboard.type("x")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_the_end_of_a_job_reloads_the_page_unless_a_form_is_being_filled_in(lab, visit):
    job = enqueue(lab.project, "import", "Importing papers")
    idle, busy = visit(lab.lead, "imports/"), visit(lab.lead, "imports/")
    chooser = busy.locator("input[type=file]").first
    chooser.set_input_files({"name": "more.txt", "mimeType": "text/plain", "buffer": b"The vagus."})
    cancel(job)
    expect(idle.get_by_text("Importing papers was cancelled")).to_be_visible()
    expect(busy.get_by_text("Importing papers has ended")).to_be_visible()
    expect(chooser).to_have_value(re.compile("more.txt"))
    busy.get_by_role("button", name="Reload").click()
    expect(busy.get_by_text("Importing papers was cancelled")).to_be_visible()
