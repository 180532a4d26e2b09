"""Knowledge and Causes say what is true, act on what was chosen, and can be read on a small screen."""

from lxml import etree
from playwright.sync_api import expect

from annotator.projects.archiving import archive
from benchmarks.support.causal_findings import findings_of, kidneys, reading, says
from benchmarks.support.causal_stand_in import install_card
from models_app.causal.models import Judgement
from models_app.causal.training_locks import training_folder
from tests.browser.test_knowledge import _patience, export, rows
from tests.causal.runs import drugs, finished
from tests.graph import test_exports
from tests.graph.support import curate, wiring
from tests.lab import line

__all__ = ["_patience"]

# The words of the page's main part that run over two lines, and whether the page scrolls sideways.
LAYOUT_FAULTS = """() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), range = new Range();
  while (texts.nextNode()) {
    if (texts.currentNode.parentElement.closest(".visually-hidden")) continue;
    for (const word of texts.currentNode.data.matchAll(/\\p{L}+/gu)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) faults.push(word[0]);
    }
  }
  return faults;
}"""


def table(path):
    return test_exports.rows(path.read_bytes())


def test_knowledge_s_files_hold_what_it_shows_and_the_picture_says_what_it_leaves_out(lab, visit, context, tmp_path):
    curate(lab, *(line(f"The [root{n}] meets the [hub].", (1, 2, "anatomical"), document=f"d{n}") for n in range(42)))
    wiring(lab)
    archive(lab.project)
    page = visit(lab.lead, "knowledge/")
    page.get_by_role("combobox", name="Evidence").select_option("curated")
    picture = etree.parse(export(page, "as SVG (5 relations left out)", tmp_path))
    assert "The 40 best supported of 45 relations, curated only" in picture.getroot().itertext()
    page.locator(".chips").get_by_role("button", name="vagus nerve").click()
    assert [each["papers"] for each in table(export(page, "Relations, as CSV", tmp_path))] == ["2", "1"]
    assert [each["evidence"] for each in table(export(page, "Sentences, as CSV", tmp_path))] == ["curated"] * 3
    saved = context.new_page()
    saved.goto(export(page, "one HTML file", tmp_path).as_uri())
    expect(saved.locator(".support .tag")).to_have_text(["2 curated", "1 curated"])
    page.get_by_role("combobox", name="Evidence").select_option("all")
    expect(page.locator("article")).to_have_count(3)
    expect(page.locator("article").get_by_role("button")).to_have_count(0)


def test_open_in_the_editor_gives_a_lead_the_gold(lab, visit):
    wiring(lab)
    page = visit(lab.lead, "knowledge/")
    rows(page).filter(has_text="diaphragm").locator(".support").click()
    page.get_by_role("link", name="Open in the editor").click()
    expect(page.locator("#editor")).to_contain_text("The phrenic nerve reaches the diaphragm.")
    assert "/adjudicate/" in page.url


def test_search_finds_the_same_node_on_the_site_and_in_the_exported_page(lab, visit, context, tmp_path):
    pairs = [("nodose ganglion of the vagus nerve", each) for each in ("esophagus", "kidney", "coeliac ganglia")]
    pairs += [("vagus nerve", "TNF-α"), ("CD4+ T cells", "CD4- T cells"), ("CD4+ T cells", "kidney")]
    curate(lab, *(line(f"The [{one}] meets the [{other}].", (1, 2, "anatomical")) for one, other in pairs))
    page, saved = visit(lab.lead, "knowledge/"), context.new_page()
    saved.goto(export(page, "one HTML file", tmp_path).as_uri())
    expected = {
        "the vagus nerve": "vagus nerve",
        "Oesophagus": "esophagus",
        "kidneys": "kidney",
        "cranial nerve X": "vagus nerve",
        "celiac ganglion": "coeliac ganglia",
        "tnf alpha": "TNF-α",
        "CD4- T cells": "CD4- T cells",
        "nodos": "nodose ganglion",
    }
    for each in (page, saved):
        each.bring_to_front()
        for query, name in expected.items():
            each.get_by_role("combobox", name="Find a structure").fill(query)
            each.keyboard.press("Enter")
            expect(each.locator(".chips h2")).to_have_text(name)
        each.get_by_role("combobox", name="Find a structure").fill("elbow")
        expect(each.get_by_text("No structure with that name")).to_be_visible()


def test_a_run_s_files_follow_its_filters_and_its_search_knows_plurals(lab, visit, tmp_path):
    page = visit(lab.lead, finished(lab, kidneys()))
    page.get_by_role("combobox", name="Find a concept").fill("the coughs")
    page.keyboard.press("Enter")
    expect(page.locator(".chips h2")).to_have_text("cough")
    assert [each["cause"] for each in table(export(page, "Edges with their sentences", tmp_path))] == ["smoking"]
    page.get_by_role("button", name="Factors", exact=True).click()
    page.get_by_label("Find a factor").fill("the dry eye")
    expect(page.locator("[data-factor]")).to_have_count(1)
    assert [each["name"] for each in table(export(page, "Factors, as CSV", tmp_path))] == ["dry eyes"]


def test_causes_waits_for_a_training_then_a_double_click_judges_one_edge_and_curators_get_what_is_sent(lab, visit):
    with training_folder(lambda *_: None):  # As the command holds it.
        page = visit(lab.lead, "causes/")
        expect(page.locator("main")).to_contain_text("is being trained")
        expect(page.locator("main")).not_to_contain_text("No causal model")
        install_card()
    expect(page.get_by_role("button", name="Read the files")).to_be_visible()

    start = page.url.removesuffix("causes/")
    page.goto(start + finished(lab, findings_of(reading("It rained."))))
    page.get_by_role("button", name="Send 100").click()
    expect(page.get_by_role("alert")).to_contain_text("this run found no sentence")

    run, curator = finished(lab, drugs(3)), lab.person("first")
    lab.lead.post(f"{run}review/sample/", size=3)
    lab.lead.post(f"{run}corrections/", count=1)
    lab.work()
    page = visit(curator, run.replace("causes", "edges"))
    page.get_by_role("button", name="Unrelated").click()
    expect(page.locator("#judging")).to_contain_text("Edge 2.")
    # The second click of a double click, which finds the next edge in place.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.press("3")
    expect(page.locator("#judging")).to_contain_text("Edge 3.")
    assert [each.verdict for each in Judgement.objects.order_by("pk")] == ["unrelated", "strictly causal"]
    page.goto(start.replace("/lab/", "/lab-causes/") + "curate/")
    expect(page.locator("#editor")).to_contain_text("Drug2 causes rash2.")


def test_every_page_can_be_read_on_a_phone_and_at_800_pixels(lab, visit):
    long = ("Keratoconjunctivitis sicca", "membranoproliferative glomerulonephritis")
    curate(lab, line("The [glossopharyngeal nerve] meets the [sternocleidomastoid].", (1, 2, "anatomical")))
    wiring(lab)
    factor = reading(f"Most had [{long[1]}].", factors=[(1, "associated conditions", "tagger")])
    run = finished(lab, findings_of(says(*long), factor, *kidneys().readings, disease="sicca"))
    lab.lead.post(f"{run}review/sample/", size=2)
    for reviewer in (lab.person("one"), lab.person("two")):
        for edge in lab.project.extractions.get().sample.all():
            reviewer.api("PUT", f"{run}review/edges/{edge.pk}/", {"verdict": "unrelated"})
    lab.lead.post(f"{run}review/unblind/")
    page = visit(lab.lead)
    start, explorers = (
        page.url,
        ("knowledge/", f"{run}#view=table", f"{run}#view=factors", f"{run}#node=sicca&to=acidosis"),
    )
    for path in (
        *explorers,
        "causes/",
        "causes/model/",
        *(run + each for each in ("about/", "review/", "corrections/")),
    ):
        page.goto(start + path)
        if path in explorers:
            expect(page.locator("#explorer")).to_be_visible()
        for width in (800, 375):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate(LAYOUT_FAULTS) == [], (path, width)
    page.goto(f"{start}knowledge/")
    rows(page).filter(has_text="sternocleidomastoid").locator(".support").click()
    expect(page.locator(".evidence .quote")).to_be_in_viewport()
    page.get_by_role("button", name="Back to the list").click()
    expect(page.locator("tr[aria-current=true]")).to_be_in_viewport()
    page.get_by_text("Export", exact=True).last.click()
    expect(page.get_by_role("button", name="Relations, as CSV")).to_be_in_viewport(ratio=1)
