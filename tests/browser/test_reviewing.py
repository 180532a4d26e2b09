from playwright.sync_api import expect

from annotator.curation.models import Revision, Verdict
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key
from tests.browser.editor import Editor, stored
from tests.lab import line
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


def test_a_row_opens_on_its_own_pair_and_no_doubted_label_is_kept_unseen(lab, visit):
    given = line(" ".join(f"[nerve {n}]" for n in range(9)), (1, 2, "anatomical"), (8, 9, "anatomical"))
    lab.load([given], annotator="earlier")
    lab.sentences.update(split="training")
    markup = Revision.objects.get().markup
    for relation, strength in zip(markup.relations, (0.9, 0.6), strict=True):
        pair = pair_key({each.id: each for each in markup.mentions}, relation)
        Doubt.objects.create(sentence=lab.sentences.get(), pair=pair, label="anatomical", strength=strength)
    page = visit(lab.lead, "review/")
    page.get_by_role("row", name="60%").get_by_role("link").click()
    Editor(page).page.reload()
    editor = Editor(page)
    editor.press("5 Enter")
    expect(page.locator("#message")).to_contain_text("1 doubted label out of view")
    editor.press("Enter")
    expect(page.get_by_role("heading", name="Every doubted label is reviewed")).to_be_visible()
    assert stored(Verdict.objects.get())[1] == ["nerve 0 anatomical nerve 1", "nerve 7 general nerve 8"]
