"""Denials, attribute filters and parent concepts on the Knowledge page and in its files."""

from playwright.sync_api import expect

from tests.browser.test_knowledge import CY, assert_accessible, export, rows, show_graph
from tests.graph.test_attributes import add_denials
from tests.graph.test_parents import add_parts


def test_a_denial_is_listed_against_and_not_drawn_and_filters_reach_the_files(lab, visit, context, tmp_path):
    expect.set_options(timeout=30_000)
    add_denials(lab)
    page = visit(lab.lead, "knowledge/")
    expect(page.locator("tbody .label")).to_have_text(["anatomical", "not anatomical", "not anatomical"])
    page.get_by_role("button", name="2 curated 1 against").click()
    expect(page.locator("article.negated")).to_contain_text("misses the stomach")
    expect(page.locator("article.curated").last).to_contain_text("stomach · damaged")
    assert_accessible(page)
    show_graph(page)
    assert page.evaluate(f"{CY}.edges().map((edge) => edge.hasClass('crossed'))") == [True]
    page.get_by_role("button", name="Table", exact=True).click()
    page.get_by_label("Paper’s species").select_option("mouse")
    expect(rows(page)).to_have_count(2)
    page.reload()
    expect(rows(page)).to_have_count(2)
    offline = context.new_page()
    offline.goto(export(page, "one HTML file", tmp_path).as_uri())
    rows(offline).last.get_by_role("button", name="1 against").click()
    expect(offline.locator("article.negated")).to_contain_text("paper · species: mouse")
    page.go_back()
    expect(rows(page)).to_have_count(3)
    expect(page.get_by_label("Paper’s species")).to_have_value("")


def test_a_typed_parent_gathers_its_parts_until_it_is_removed(lab, visit):
    expect.set_options(timeout=30_000)
    add_parts(lab)
    page = visit(lab.lead, "knowledge/")
    box = page.get_by_label("Gather by")
    box.fill("stomac")
    expect(page.locator("datalist option")).to_have_attribute("value", "stomach")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no concept called 'stomac'")
    box.fill("stomach")
    box.press("Enter")
    expect(page.get_by_text("Gathers: fundus, gastric wall, pylorus")).to_be_visible()
    expect(page.locator("article.curated")).to_have_count(3)
    page.get_by_role("button", name="Stop gathering by stomach").click()
    expect(rows(page)).to_have_count(5)
