from playwright.sync_api import expect

from annotator.curation.models import Verdict
from tests.browser.editor import Editor, stored
from tests.learning.test_review import load_with_slips, search


def test_one_doubted_label_is_kept_and_one_is_corrected(lab, visit):
    load_with_slips(lab)
    search(lab)
    editor = Editor(visit(lab.lead, "review/labels/"))
    expect(editor.rows.first).to_contain_text("doubts anatomical")
    first = editor.text.inner_text()
    editor.button("Keep the labels")
    expect(editor.text).not_to_have_text(first)
    editor.press("5 Enter")
    expect(editor.page.get_by_role("heading", name="Every doubted label is reviewed")).to_be_visible()
    assert stored(Verdict.objects.get())[1] == ["vagus general gut"]
    assert search(lab) == set()
