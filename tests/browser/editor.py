"""The editor's page, as a curator handles it."""

import re

from playwright.sync_api import expect

from annotator.curation.models import Revision
from ml.schema import NO_RELATION

expect.set_options(timeout=30_000)

BOX = """(words) => {
  const nodes = [...document.querySelector('.text').childNodes].map((each) => each.firstChild ?? each);
  const node = nodes.find(({ data }) => data.includes(words)), at = node.data.indexOf(words), range = new Range();
  range.setStart(node, at);
  range.setEnd(node, at + words.length);
  return range.getBoundingClientRect().toJSON();
}"""


class Editor:
    def __init__(self, page):
        self.page = page
        self.text = page.locator("#workspace .text")
        self.rows = page.locator("#pair-list tbody tr")
        expect(self.text).to_be_visible()

    def press(self, keys):
        for key in keys.split():
            if key in ("Enter", "Shift+S"):
                # The editor takes one that comes straight after the last sentence for a doubled key.
                expect(self.page.locator("#submit[aria-disabled=true]")).to_have_count(0)
            self.page.keyboard.press(key)

    def box(self, words):
        return self.page.evaluate(BOX, words)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def edge(self, words, side):
        box = self.box(words)
        return box[side] + (1 if side == "left" else -1), box["top"] + box["height"] / 2

    def select(self, words):
        self.drag(self.edge(words, "left"), self.edge(words, "right"))

    def click(self, words):
        box = self.box(words)
        self.page.mouse.click(box["left"] + box["width"] / 2, box["top"] + box["height"] / 2)

    def button(self, name):
        self.page.get_by_role("button", name=re.compile(name)).first.click()

    def expect_status(self, text):
        expect(self.page.locator("#saved")).to_have_text(re.compile(f"^{text}"))

    def submit(self):
        self.press("Enter")
        self.expect_status("(Saved|Draft saved)")


def stored(revision=None):
    """The last annotation's mentions, and its related pairs, in words."""
    revision = revision or Revision.objects.current().latest("pk")
    names = {mention.id: mention.surface(revision.sentence.text) for mention in revision.markup.mentions}
    related = [each for each in revision.markup.relations if each.label != NO_RELATION]
    return list(names.values()), [f"{names[each.head]} {each.label} {names[each.tail]}" for each in related]
