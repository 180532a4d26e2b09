"""The Model page and Try it, as a lead and a viewer meet them."""

from playwright.sync_api import expect

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import add_terms
from annotator.curation.queue.batches import batch_progress, request_round
from annotator.jobs.models import Job
from annotator.projects.archiving import archive
from ml.text.vocabulary import VocabularyEntry
from models_app.learning import rounds
from tests.browser.test_knowledge import assert_accessible
from tests.lab import command
from tests.learning.conftest import electra, lab
from tests.learning.test_schema_changes import edit
from tests.learning.test_versions import load_labelled

__all__ = ["electra", "lab"]

TEXT = "In training rat 3 the vagus supplies the gut."


def prepare(lab, test):
    add_terms(lab.project, [VocabularyEntry(name, name, "structure") for name in ("vagus", "gut")])
    load_labelled(lab, {Split.TRAINING: 10, Split.TEST: test})


def read(page, lab=None):
    page.get_by_role("button", name="Read it").click()
    if lab:
        page.get_by_text("No worker serves").wait_for()
        lab.work()
    return page.locator("#answer")


def test_rounds_and_a_rename_leave_try_it_working(lab, visit, monkeypatch):
    prepare(lab, test=2)
    lab.load([{"text": f"In rat {n} the vagus reaches the gut.", "document": "pool"} for n in range(5)])
    lab.sentences.filter(text__contains="reaches").update(split=Split.TRAINING)
    request_round(lab.project)
    page = visit(lab.lead, "model/")
    lab.work()
    main, box = page.get_by_role("main"), page.get_by_label("Text for the model to read")
    expect(main).to_contain_text("A score needs 16 more sentences and 18 more target pairs and 8 more non-target pairs")
    expect(main).to_contain_text("the target labels anatomical, functional together")
    assert "%" not in main.inner_text()

    box.fill(TEXT)
    edit(lab, "labels", "edit", "anatomical", name="wired")
    lab.lead.label(3, "wired")
    page.get_by_role("button", name="Train now").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(box).to_have_value(TEXT)
    page.evaluate("window.neverReloaded = true")

    def cancel_in_the_page(*given):
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Stopping")).to_be_visible()
        return rank(*given)

    rank = rounds.rank_pool
    with monkeypatch.context() as patch:
        patch.setattr(rounds, "rank_pool", cancel_in_the_page)
        lab.work()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert batch_progress(lab.project)["done"] == 3
    expect(read(page, lab)).to_contain_text("wired")

    request_round(lab.project)
    page.evaluate("htmx.trigger(document.body, 'job-changed')")
    expect(page.get_by_role("progressbar")).to_be_visible()
    box.focus()
    lab.work()
    expect(page.get_by_role("heading", name="Version 2")).to_be_visible()
    expect(page.get_by_role("link", name="Version 2")).to_be_visible()
    expect(box).to_be_focused()
    expect(page.locator("#answer .quote")).to_have_text(TEXT)
    assert page.evaluate("window.neverReloaded")


def test_a_failed_try_says_why_and_keeps_the_text(lab, visit, context):
    prepare(lab, test=1)
    command("train", "lab")
    page = visit(lab.person("viewer", "viewer"), "model/")
    box = page.get_by_label("Text for the model to read")
    expect(read(page)).to_contain_text("Give some text")
    box.fill("{not json")
    expect(read(page)).to_contain_text("Tell a lead")
    Job.objects.filter(kind="prediction").update(state="failed", error="The worker died.")
    expect(page.get_by_role("alert")).to_contain_text("The worker died.")
    box.fill(TEXT)
    for fault, words in (
        (lambda route: route.fulfill(status=500, body="Oops"), "The server failed"),
        (lambda route: route.fulfill(status=413, body="Too large"), "more than the server accepts"),
        (lambda route: route.abort(), "could not be reached"),
    ):
        page.route("**/model/try/", fault, times=1)
        expect(read(page)).to_contain_text(words)
    page.route("**/model/try/*/", lambda route: route.fulfill(status=502, body="Oops"), times=1)
    expect(read(page)).to_contain_text("error 502")
    context.clear_cookies(name="sessionid")
    expect(read(page)).to_contain_text("Your sign-in has expired")
    expect(box).to_have_value(TEXT)


def test_scores_can_be_read_on_small_screens_and_an_archived_project_offers_no_change(lab, visit):
    prepare(lab, test=20)
    command("train", "lab")
    command("train", "lab")
    page = visit(lab.lead, "model/")
    expect(page.get_by_role("button", name="Read it")).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("These scores are for the target labels anatomical, functional")
    expect(page.get_by_role("main")).to_contain_text("None of those pairs is functional")
    for width in (1100, 800, 375):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_accessible(page)
    archive(lab.project)
    page.reload()
    expect(page.get_by_text("reads no new text")).to_be_visible()
    expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
    expect(page.get_by_role("link", name="Download")).to_have_count(2)
