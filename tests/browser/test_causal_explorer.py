import re

import pytest
from lxml import etree
from playwright.sync_api import expect

from benchmarks.support.causal_findings import findings_of, kidneys, lowers, reading, says
from ml.causal.graph.edges import edge_id
from models_app.causal.export import graph_html
from tests.browser.test_knowledge import CY, assert_accessible, export, rows
from tests.causal.runs import finished


@pytest.fixture
def saved(context, tmp_path):
    """Opens graph.html from disk, where it may ask for nothing."""
    asked = set()
    expect.set_options(timeout=30_000)

    def open_file(findings, verdicts=None, state=""):
        (tmp_path / "graph.html").write_bytes(b"".join(graph_html(findings, "<i>Causes</i>", verdicts or {})))
        page = context.new_page()
        page.on("request", lambda request: asked.add(request.url.partition(":")[0]))
        page.goto((tmp_path / "graph.html").as_uri() + state)
        return page

    yield open_file
    assert asked <= {"file", "data"}


def drawn(page, elements, what="id()"):
    page.locator(".canvas[aria-busy=false]").wait_for()
    return page.evaluate(f"{CY}.{elements}.map(each => each.{what}).sort()")


def find(page, box, name):
    page.get_by_role("combobox", name=box).fill(name)
    page.keyboard.press("Enter")


def test_it_opens_on_the_fifty_most_central_and_one_choice_gives_the_strictly_causal(saved):
    strong = [says("hub", f"strong{n}", document=paper) for n in range(49) for paper in "ab"]
    findings = findings_of(*(says("hub", f"weak{n}") for n in range(9)), says("x", "y"), *strong)
    page = saved(findings, {edge_id("x", "y"): "strictly causal", edge_id("hub", "weak1"): "associative"})
    assert drawn(page, "nodes()") == sorted(["hub", *(f"strong{n}" for n in range(49))])
    box = page.evaluate(f"{CY}.nodes().boundingBox({{includeLabels: false}})")
    assert box["w"] > 1.2 * box["h"], "a hub's neighbours use the window's width"
    above = f"{CY}.nodes().filter(node => node.position('y') < {CY}.$id('hub').position('y')).map(node => node.id())"
    on_top = drawn(page, "nodes('[id != \"hub\"]').filter(node => node.style('text-valign') === 'top')")
    assert on_top == sorted(page.evaluate(above)) != [], "no name hides its arrow"
    expect(page.get_by_text("The 50 most central of 61 concepts")).to_be_visible()
    expect(page.get_by_text("Entities found by: the vocabulary matcher")).to_be_visible()
    page.get_by_role("combobox", name="Review").select_option("strictly causal")
    assert drawn(page, "edges('.directed')", "data('source')") == ["x"]
    page.get_by_role("checkbox", name="asserted").uncheck()
    expect(page.get_by_text("No relation passes")).to_be_visible()


def test_a_contradiction_shows_both_sides_and_leads_to_its_mediator(saved):
    page = saved(kidneys())
    assert drawn(page, "edges('.crossed')", "data('source')") == ["coffee", "sicca"]
    assert drawn(page, "edges('.captioned')", "data('caption')") == ["does not increase"]
    page.get_by_role("button", name="Table").click()
    page.get_by_label("Contradicted only").check()
    expect(page.locator("tbody td")).to_contain_text(
        ["sicca", "may increase →", "acidosis", "not reviewed", "1 for1 against"]
    )
    page.locator(".support").click()
    expect(page.locator("article .tag")).to_have_text(["hedged, 90%", "negated, 90%"])
    expect(page.locator("article.negated .quote")).to_have_text("Sicca does not cause acidosis.")
    lit = "marks => marks.map(mark => mark.textContent + getComputedStyle(mark, '::after').content)"
    assert page.locator("article.negated mark").evaluate_all(lit) == ['Sicca"from"', 'acidosis"to"']
    assert_accessible(page)
    page.get_by_title("nephritis increases acidosis").click()
    expect(page.locator(".evidence h2")).to_have_text("nephritis increases acidosis")
    expect(page.locator(".evidence details")).to_contain_text(["1 confounder"])
    expect(page.locator(".evidence details b")).to_have_text("sicca")


def test_paths_follow_the_arrows_and_the_filters_and_never_a_denial(saved):
    page = saved(kidneys())
    find(page, "Find a concept", "SS")
    find(page, "Paths to", "osteo")
    expected = [("sicca", "acidosis", "osteomalacia"), ("sicca", "nephritis", "acidosis", "osteomalacia")]
    listed = page.locator(".paths li")
    expect(listed).to_have_count(2)
    assert [
        tuple(re.split(" (?:may )?increases? → ", text.partition(" · ")[0])) for text in listed.all_text_contents()
    ] == expected
    page.get_by_role("checkbox", name="hedged").uncheck()
    page.reload()
    expect(listed).to_have_text(
        ["sicca increases → nephritis increases → acidosis increases → osteomalacia · overall sign: increases"]
    )
    assert len(drawn(page, "edges()")) == 3
    page.get_by_role("button", name="Reverse").click()
    expect(page.get_by_text("There is one the other way")).to_be_visible()
    find(page, "Find a concept", "coffee")
    find(page, "Paths to", "sicca")
    expect(page.locator(".paths")).to_contain_text("Loosen the filters")


def test_what_lowers_a_thing_never_reads_as_its_cause_and_a_disagreement_shows_both(saved, tmp_path):
    findings = findings_of(
        lowers("Statins", "clots"),
        says("Clots", "stroke"),
        says("Statins", "stroke"),
        lowers("Statins", "stroke", document="PMC2"),
    )
    page = saved(findings)
    assert drawn(page, "edges('.barred')", "data('target')") == ["clots", "stroke"]
    titles = {each.text for each in etree.parse(export(page, "as SVG", tmp_path)).iter("{*}title")}
    assert {f"statins · {sign} · stroke (asserted)" for sign in ("increases", "decreases")} <= titles
    find(page, "Find a concept", "statins")
    find(page, "Paths to", "stroke")
    expect(page.locator(".paths li").last).to_have_text(
        "statins decreases ⊣ clots increases → stroke · overall sign: decreases"
    )
    page.get_by_role("button", name="Leave the paths").click()
    page.get_by_role("button", name="Table").click()
    page.get_by_label("Contradicted only").check()
    expect(rows(page)).to_have_count(2)
    page.get_by_role("combobox", name="Sign").select_option("decreases")
    expect(page.locator("tbody td")).to_contain_text(["statins", "decreases ⊣", "stroke", "1 for1 opposite"])
    expect(page.locator(".evidence h2")).to_have_text("statins decreases stroke")
    expect(page.locator(".quote")).to_have_text(["Statins prevents stroke.", "Statins causes stroke."])
    expect(page.locator("article .label")).to_have_text(["decreases", "increases"])
    assert_accessible(page)
    page.get_by_role("combobox", name="Sign").select_option("")


def test_names_stay_text_and_are_lit_in_the_right_place(saved, tmp_path):
    name = "</script><img src=x>&amp;"
    marked = f"𝛼𝛽 [{name}] does not cause [__proto__]."
    page = saved(findings_of(reading(marked, (1, 2, "negated"), document="<i>", factors=[(1, "<i>", "causal")])))
    picture = etree.parse(export(page, "as SVG", tmp_path))
    assert {name, "does not increase"} <= {"".join(each.itertext()).strip() for each in picture.iter("{*}text")}
    page.locator(".chip").first.click()
    expect(page.locator("mark")).to_have_text([name, "__proto__"])
    page.get_by_role("button", name="Factors").click()
    expect(page.locator("mark")).to_have_text([name])
    assert page.locator("main img, main i").count() == 0


def test_with_factors_alone_it_opens_on_them_and_with_nothing_it_says_what_to_do(saved):
    page = saved(findings_of(reading("A [rash].", factors=[(1, "", "tagger")])))
    expect(page.locator("mark")).to_have_text("rash")
    expect(saved(findings_of()).get_by_text("extract from more abstracts")).to_be_visible()


def test_the_site_ranks_factors_and_serves_sentences_and_files(lab, visit, tmp_path):
    page = visit(lab.person("viewer", "viewer"), finished(lab, kidneys()))
    assert len(drawn(page, "nodes()")) == 7
    page.get_by_role("button", name="Factors").click()
    factors = page.locator("[data-factor]")
    expect(factors.first.locator("td")).to_have_text(["1", "nephritis", "associated conditions", "both", "2", "2"])
    page.get_by_role("button", name="dry eyes").press("Enter")
    expect(page.locator(".evidence:focus mark")).to_have_text("dry eyes")
    assert_accessible(page)
    page.get_by_role("combobox", name="Route").select_option("causal")
    expect(factors).to_have_count(2)
    page.get_by_label("Find a factor").fill("ACID")
    page.get_by_role("button", name="Draw its 3 relations").click()
    page.get_by_role("button", name="Table").click()
    rows(page).filter(has_text="1 against").locator(".support").click()
    expect(page.locator(".quote")).to_have_text(["Sicca may cause acidosis.", "Sicca does not cause acidosis."])
    assert export(page, "Factors, as CSV", tmp_path).read_text().startswith("\ufefffactor,class,route")
