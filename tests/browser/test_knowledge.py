import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import etree
from playwright.sync_api import expect

from annotator.corpus.vocabulary import add_terms
from ml.text.vocabulary import VocabularyEntry
from models_app.graph.exports import standalone_page
from models_app.graph.structs import Edge, EdgeLabel, Evidence, Graph, Node, Support
from tests.graph.support import curate, wiring
from tests.lab import line
from tests.learning.conftest import electra, lab, trained

__all__ = ["electra", "lab", "trained"]

# Cytoscape keeps its instance on its container.
CY = "document.querySelector('.canvas')._cyreg.cy"


@pytest.fixture(autouse=True)
def _patience():
    expect.set_options(timeout=30_000)


def rows(page):
    return page.locator("tbody tr")


def show_graph(page):
    page.get_by_role("button", name="Graph", exact=True).click()
    page.locator(".canvas[aria-busy=false]").wait_for()


def export(page, name, folder):
    page.get_by_text("Export", exact=True).last.click()
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def assert_accessible(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert Axe().run(page).response["violations"] == []


def test_two_clicks_say_what_the_vagus_connects_to_and_a_third_queues_a_prediction(lab, visit):
    stomach, _ = wiring(lab)
    page = visit(lab.lead)
    page.get_by_role("link", name="Knowledge").click()
    page.locator(".chips").get_by_role("button", name="vagus nerve").click()
    expect(page.locator("tbody .other")).to_have_text(["stomach", "heart", "liver"])
    expect(page.locator("article.curated a[target]")).to_have_text(["PMC1", "PMC2"])
    page.locator("article.predicted").get_by_role("button", name="Label this next").click()
    page.get_by_text("At the front of the queue").wait_for()
    assert lab.person("curator-a").next()["id"] == stomach.pk
    assert_accessible(page)
    page.go_back()
    expect(rows(page)).to_have_count(4)


def test_the_keyboard_finds_a_synonym_and_reads_its_evidence_and_filters_survive_a_reload(lab, visit):
    wiring(lab)
    page = visit(lab.person("viewer", "viewer"), "knowledge/")
    page.get_by_role("combobox", name="Find a structure").fill("VAGAL")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="vagus nerve", exact=True)).to_be_focused()
    read = page.get_by_role("button", name="read the sentences on vagus nerve and liver")
    read.press("Enter")
    expect(page.locator(".evidence:focus .quote")).to_have_text("The vagus nerve reaches the liver.")
    expect(page.get_by_role("button", name="Label this next")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(read).to_be_focused()
    page.get_by_role("checkbox", name="functional").uncheck()
    expect(rows(page)).to_have_count(2)
    page.get_by_role("combobox", name="Evidence").select_option("curated")
    page.reload()
    expect(rows(page)).to_have_count(1)
    expect(page.locator("article")).to_have_count(2)
    page.get_by_label("At least").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No relation passes")).to_be_visible()


def test_clicking_an_edge_shows_its_sentences_and_a_node_its_neighbours(lab, visit):
    wiring(lab)
    page = visit(lab.lead, "knowledge/")
    show_graph(page)
    assert page.evaluate(f"{CY}.edges('.dashed').connectedNodes().map(n => n.data('name')).sort()") == [
        "liver",
        "vagus nerve",
    ]
    node = f"{CY}.nodes('[name=\"diaphragm\"]')"
    page.locator(".canvas").click(position=page.evaluate(f"{node}.connectedEdges()[0].renderedMidpoint()"))
    expect(page.locator(".evidence .quote")).to_have_text("The phrenic nerve reaches the diaphragm.")
    assert_accessible(page)
    page.locator(".canvas").click(position=page.evaluate(f"{node}[0].renderedPosition()"))
    expect(page.get_by_role("heading", name="diaphragm", exact=True)).to_be_visible()
    page.locator(".canvas[aria-busy=false]").wait_for()
    assert page.evaluate(f"{CY}.edges().length") == 1


def test_names_stay_text_on_the_page_in_svg_and_in_a_page_that_needs_no_server(lab, visit, context, tmp_path):
    name = "</script><img src=x>&amp;"
    curate(lab, line(f"The [{name}] meets the [gut].", (1, 2, "anatomical"), document="<i>paper</i>"))
    page = visit(lab.lead, "knowledge/")
    picture = etree.parse(export(page, "as SVG", tmp_path))
    assert name in {"".join(each.itertext()).strip() for each in picture.iter("{*}text")}
    saved, asked = context.new_page(), []
    saved.on("request", lambda request: asked.append(request.url.partition(":")[0]))
    saved.goto(export(page, "one HTML file", tmp_path).as_uri())
    for each in (page, saved):
        each.locator(".support").click()
        expect(each.locator(".quote")).to_have_text(f"The {name} meets the gut.")
        show_graph(each)
        assert each.locator("main img, main i").count() == 0
    assert set(asked) <= {"file", "data"}


def test_the_explorer_takes_any_graph_with_direction_and_attributes(context, tmp_path):
    support = Support(1, 1, ("paper",), 0.9)
    edges = [
        Edge(head + tail, head, tail, "feeds", 1, predicted=support, attributes={"season": season})
        for head, tail, season in (("a", "b", "summer"), ("b", "a", "winter"))
    ]
    graph = Graph("Waters", "lake", [EdgeLabel("feeds", True, "hue-0")], [Node("a", "A"), Node("b", "B")], edges, {})
    sentences = {edge.id: [Evidence(1, "paper", [("It flows.", "")], True)] for edge in edges}
    (tmp_path / "page.html").write_bytes(standalone_page(graph, sentences))
    page = context.new_page()
    page.goto((tmp_path / "page.html").as_uri() + "#node=a")
    page.get_by_role("combobox", name="Season").select_option("winter")
    expect(page.locator("tbody td")).to_contain_text(["B", "feeds →", "A", "winter"])
    show_graph(page)
    assert page.evaluate(f"{CY}.edges('.directed').map(e => e.data('source'))") == ["b"]


def test_an_empty_page_says_what_to_do(lab, visit):
    expect(visit(lab.lead, "knowledge/").get_by_text("Label some sentences, or import labels")).to_be_visible()


def test_the_box_reads_a_text(trained, visit):
    add_terms(trained.project, [VocabularyEntry(text, type="structure") for text in ("vagus nerve", "stomach")])
    page = visit(trained.lead, "model/try/")
    page.get_by_role("button", name="Read it").click()
    page.get_by_text("Give some text").wait_for()
    page.get_by_label("Text for the model to read").fill("The vagus nerve supplies the <b>stomach</b>.")
    page.get_by_role("button", name="Read it").click()
    page.get_by_text("No worker serves").wait_for()
    trained.work()
    expect(page.locator("#answer .quote")).to_have_text("The vagus nerve supplies the <b>stomach</b>.")
    expect(page.locator("#answer mark")).to_have_text(["vagus nerve", "stomach"])
    assert_accessible(page)
