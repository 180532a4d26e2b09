"""A key or a click acts on the pair and the sentence that the curator is looking at."""

from playwright.sync_api import expect

from annotator.curation.models import Revision, Skip
from tests.browser.editor import stored
from tests.lab import Lab, line

# In one task of the page, so that a busy machine cannot put a pause between the two.
PRESS_TWICE = """(key) => {
  for (const _ of [1, 2]) document.body.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
}"""


def test_directions_follow_the_curator_and_a_doubled_click_or_key_acts_once(editing):
    lines = [line(f"𝛼 {n}: [anaemia] due to [bleeding] and [age] in rats.") for n in range(7)]
    editor = editing(*lines, at=Lab("causes", "cause-effect"))
    page = editor.page

    def submitted(next_number):
        editor.submit()
        expect(editor.text).to_contain_text(f"{next_number}:")
        return stored()[1]

    editor.press("a c 1 a b 1 Shift+F")
    assert submitted(1) == ["bleeding causes anaemia", "anaemia causes age"]

    editor.click("bleeding")
    page.mouse.dblclick(*editor.edge("naemia", "left"))
    editor.rows.first.hover()
    editor.rows.first.get_by_title("causes").click()
    editor.select("rats")
    editor.press("d c 1")
    assert submitted(2) == ["bleeding causes anaemia", "rats causes age"]

    page.locator("#legend button").first.dblclick()
    expect(page.locator("#pair-list .verdict .label")).to_have_count(1)
    page.evaluate(PRESS_TWICE, {"key": "Enter"})
    editor.expect_status("Saved")
    expect(page.locator("#submit")).to_be_enabled()
    expect(editor.text).to_contain_text("3:")
    page.evaluate(PRESS_TWICE, {"key": "S", "shiftKey": True})
    editor.expect_status("Saved")
    expect(editor.text).to_contain_text("4:")
    page.get_by_role("button", name="Unusable").dblclick()
    page.get_by_role("option", name="Badly split").dblclick()
    editor.expect_status("Saved")
    expect(editor.text).to_contain_text("5:")
    expect(page.locator("#mention-tools")).to_contain_text("Select words")
    assert (Revision.objects.count(), Skip.objects.count()) == (4, 1)
