"""The hostile project, in the pages that scripts draw. The `context` fixture fails on any breach of the policy."""

from playwright.sync_api import expect

from tests.browser.editor import Editor
from tests.browser.test_knowledge import export, show_graph
from tests.security.test_text import check_file
from tests.security.world import EVIL


def assert_text(page, part):
    expect(page.locator(part).first).to_contain_text(EVIL)
    assert page.locator("[evil], img[src=x], a[href^=javascript]").count() == 0, (page.url, part)


def open_dialogs(editor, *keys):
    for key in keys:
        editor.press(key)
        assert_text(editor.page, "#dialog")
        editor.press("Escape")


def explore(page):
    page.get_by_role("button", name="Table", exact=True).click()
    assert_text(page, "tbody")
    page.locator(".support").first.click()
    assert_text(page, ".evidence article")
    show_graph(page)
    page.get_by_role("combobox", name="Find a").first.fill("evil")
    assert_text(page, "[role=listbox]")
    page.keyboard.press("Enter")
    assert_text(page, "main")


def test_in_the_editors_and_the_graphs(world, visit, context, tmp_path):
    editor = Editor(visit(world.people["curator"], f"curate/?sentence={world.disputed}"))
    assert_text(editor.page, "#pair-list")
    editor.press("Shift+C a")
    assert_text(editor.page, "#paragraph")
    open_dialogs(editor, "Shift+L", "Shift+D", "Shift+H", "/")
    for path in ("disputes/adjudicate/", "review/labels/"):
        assert_text(Editor(visit(world.lab.lead, path)).page, "#pair-list")
    for path in ("knowledge/", f"causes/{world.run.pk}/"):
        page, saved = visit(world.lab.lead, path), context.new_page()
        picture = export(page, "as SVG", tmp_path)
        check_file(picture.name, picture.read_bytes())
        saved.goto(export(page, "one HTML file", tmp_path).as_uri())
        for each in (page, saved):
            explore(each)
    saved.get_by_role("button", name="Factors", exact=True).click()
    assert_text(saved, "[data-factor]")
