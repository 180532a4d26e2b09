import pytest
from playwright.sync_api import expect

from annotator.exchange.imports.pubmed import eutils
from annotator.projects.archiving import archive
from ml.errors import InputError
from tests.exchange.support import add_terms, jsonl, labelled_lines
from tests.exchange.test_counts_and_names import PAPERS, authors, named
from tests.exchange.test_suggestion_files import THREE, predicted

# The words that a page has broken over two lines.
BROKEN = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""


@pytest.fixture
def press(lab):
    """Presses a button, and does the job that it starts."""

    def press_button(page, name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()
        if lab.project.jobs.filter(state="queued").exists():
            lab.work()
            page.reload()

    return press_button


def choose(page, label, name, data):
    page.get_by_label(label, exact=True).first.set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def test_a_preview_says_how_much_is_set_aside_and_whose_work_it_is(lab, visit, press):
    add_terms(lab)
    page = visit(lab.lead, "imports/")
    start = page.url
    choose(page, "Files", "papers.csv", PAPERS)
    press(page, "Preview")
    expect(page.locator(".figures .card").last).to_have_text("5set aside")
    page.get_by_label("Column for the year").select_option(label="No column")
    press(page, "Update the preview")
    expect(page.get_by_role("row", name="Columns that are not read")).to_contain_text("year")
    expect(page.get_by_label("Column for the year").locator(":checked")).to_have_text("No column")

    page.goto(start)
    choose(page, "Files", "work.jsonl", named("ann", "bo"))
    press(page, "Preview")
    page.get_by_label("Whose work are the annotations?").fill("cy")
    press(page, "Import")
    expect(page.get_by_text("would be the work of ann (1 sentence); bo (1 sentence).")).to_be_visible()
    expect(page.get_by_text("the name cy would not be used")).to_be_visible()
    page.get_by_label("Use this name even where").check()
    press(page, "Import")
    assert authors() == ["cy", "cy"]

    choose(page, "Files", "new.jsonl", jsonl(labelled_lines(1, "inhibits")))
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text(
        "“Add the files' attributes, labels and mention types to the schema” adds it"
    )


def test_a_term_list_is_previewed_and_undone_and_a_removed_term_loses_its_marks(lab, visit, press):
    page = visit(lab.lead, "imports/")
    start = page.url
    page.on("dialog", lambda dialog: dialog.accept())
    choose(page, "Term list", "organs.csv", b"term,id\nvagus,1\nstomach,2\nthe,3\n")
    press(page, "Preview the terms")
    expect(page.get_by_role("row", name="stomach")).to_contain_text("2")
    page.get_by_label("Column for the concept").select_option(label="No column")
    press(page, "Update the preview")
    expect(page.get_by_role("row", name="stomach")).to_contain_text("its own")
    assert not lab.project.terms.exists()
    press(page, "Add terms")
    lab.load([{"document": "d", "text": "The vagus runs to the stomach."}])

    page.goto(start.replace("imports/", "settings/vocabulary/terms/?q=the"))
    press(page, "Remove")
    expect(page.get_by_text("Removing the marks of “the” changed 1 sentence")).to_be_visible()
    assert [each.concept for each in lab.sentences.get().start.mentions] == ["vagus", "stomach"]
    page.goto(start)
    press(page, "Undo organs.csv")
    expect(page.get_by_text("No vocabulary yet")).to_be_visible()
    assert lab.sentences.get().start.mentions == ()


def test_a_failed_fetch_keeps_its_query(lab, visit, press, monkeypatch):
    def fail(*args, **options):
        raise InputError("NCBI does not answer")

    monkeypatch.setattr(eutils, "fetch", fail)
    page, query = visit(lab.lead, "imports/pubmed/"), " OR ".join(f"nerve{n}[tiab]" for n in range(12))
    page.get_by_label("A query").fill(query)
    page.get_by_label("At most this many papers").fill("50")
    page.get_by_label("Unlabelled texts to keep").select_option("all")
    press(page, "Fetch and import")
    page.get_by_role("link", name="Change the query").click()
    expect(page.get_by_label("A query")).to_have_value(query)
    expect(page.get_by_label("At most this many papers")).to_have_value("50")
    expect(page.get_by_label("Unlabelled texts to keep")).to_have_value("all")


def test_only_the_export_that_the_form_shows_can_be_frozen_or_downloaded(lab, visit, press):
    lab.load(labelled_lines(2), annotator="first")
    page = visit(lab.lead, "exports/?format=jsonl&check=1")
    freeze = page.get_by_role("button", name="Freeze a release")
    page.get_by_text("Only some sentences").click()
    page.get_by_label("Section").fill("Results")
    expect(freeze).to_be_hidden()
    page.get_by_label("Section").fill("")
    expect(freeze).to_be_visible()
    page.get_by_label("Format").select_option("pairs")
    expect(page.get_by_text("The options have changed")).to_be_visible()
    expect(page.get_by_role("link", name="Download")).to_be_hidden()
    press(page, "Prepare the export")
    page.get_by_label("Or keep it, under a name").fill("v1")
    press(page, "Freeze a release")
    expect(page.get_by_text("Gold, as pairs")).to_be_visible()


def test_the_pages_fit_800_pixels_and_offer_no_change_once_archived(lab, visit):
    add_terms(lab, name="autonomic_nerves_and_organs.csv")
    lab.load(PAPERS, "pubmed_vagus_nerve_stimulation_2024.csv")
    lab.load(labelled_lines(1, "inhibits"), "curated_relations_second_round.jsonl")
    lab.load(labelled_lines(2), annotator="first")
    archive(lab.project)
    page = visit(lab.lead)
    start, first = page.url, lab.project.imports.order_by("pk").first().pk
    page.set_viewport_size({"width": 800, "height": 700})
    for path in (f"imports/{first}/", "settings/vocabulary/terms/", "exports/?format=masked-tsv&check=1", "imports/"):
        page.goto(start + path)
        assert page.evaluate(BROKEN) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 800, path
        expect(page.locator("main form[method=post] button:enabled")).to_have_count(0)
    expect(page.locator("main a[href$='undo/'], main a[href$='pubmed/']")).to_have_count(0)


def test_predictions_are_previewed_imported_as_suggestions_and_undone(lab, visit, press):
    page = visit(lab.lead, "imports/")
    choose(page, "Files", "predicted.jsonl", jsonl([predicted(THREE, (1, 2, "anatomical", 0.8))]))
    press(page, "Preview")
    expect(page.get_by_text("to keep them as suggestions")).to_be_visible()
    page.get_by_label("suggestions from this source").fill("my-tool")
    page.get_by_label("Split", exact=True).select_option(label="Test")
    press(page, "Update the preview")
    expect(page.get_by_text("suggestions from my-tool, for 1 sentence")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("Suggestions from my-tool: 1 relation in 1 sentence")).to_be_visible()
    assert lab.sentences.get().split == "test"
    page.get_by_role("link", name="Undo predicted.jsonl").click()
    press(page, "Undo the import")
    assert not lab.sentences.exists()
