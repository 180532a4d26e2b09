import pytest
from playwright.sync_api import expect

from annotator.corpus.vocabulary import add_terms
from ml.text.vocabulary import VocabularyEntry
from tests.browser.editor import Editor

PAPER = "Rats were fasted. " + " ".join(f"The vagus supplies the gut in rat {n}." for n in range(3))


@pytest.fixture
def ana(lab):
    add_terms(lab.project, [VocabularyEntry(text, text, "structure") for text in ("vagus", "gut")])
    lab.load(PAPER.encode(), name="PMC1.txt")
    return lab.person("ana")


def test_the_paragraph_stays_beside_the_pairs_while_labelling_goes_on(ana, visit):
    editor = Editor(visit(ana, "curate/"))
    panel = editor.page.locator("#paragraph")
    editor.press("Shift+C")
    expect(panel).to_contain_text("Rats were fasted.")
    pairs = editor.page.locator("#pair-list").bounding_box()
    assert pairs["x"] + pairs["width"] <= panel.bounding_box()["x"]
    first = editor.text.inner_text()
    editor.press("1 Enter")
    expect(editor.text).not_to_have_text(first)
    expect(panel.locator("mark")).to_have_text(editor.text.inner_text())
    editor.expect_status("Saved")
    editor.page.reload()
    expect(panel.locator("mark")).to_be_visible()
    editor.button("Context")
    expect(panel).to_be_hidden()


def test_a_paper_is_labelled_in_order_from_a_sentence_that_was_left_out(lab, ana, visit):
    page = visit(ana, "corpus/papers/")
    page.get_by_role("link", name="PMC1").click()
    page.get_by_role("button", name="Add number 1").click()
    editor = Editor(page)
    expect(editor.text).to_have_text("Rats were fasted.")
    editor.press("Enter")
    for n, keys in enumerate(("1 Enter", "Shift+S", "2 Enter")):
        expect(editor.text).to_contain_text(f"rat {n}")
        if n == 1:
            editor.expect_status("Saved")
            page.reload()
            expect(editor.text).to_contain_text("rat 1")
        editor.press(keys)
    page.get_by_role("link", name="Read the paper").click()
    expect(page.locator(".relations li")).to_have_count(2)
    expect(page.locator(".unit .marker.own")).to_have_text(["1", "2", "4"])
