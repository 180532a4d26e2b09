"""The whole loop, as a new user meets it, with real processes and a real encoder."""

import re

from playwright.sync_api import expect

from benchmarks.support.site import PATIENCE
from ml.nn.encoders import FALLBACK_ENCODER
from tests.browser.editor import Editor
from tests.lab import PASSWORD

TEXT = " ".join(f"In rat {n} the vagus nerve supplied the {('stomach', 'heart')[n % 2]}." for n in range(40))


def test_labelling_25_sentences_trains_a_model_that_picks_the_next_batch(site, context):
    page = context.new_page()
    page.goto(site.start().link)
    page.get_by_label("Username").fill("lead")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()

    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Nerves")
    page.get_by_label("Encoder").fill(FALLBACK_ENCODER)
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("button", name="Use the starter list").click()
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": TEXT.encode()}
    )
    page.get_by_role("button", name="Preview", exact=True).click()
    expect(page.get_by_role("heading", name="The first sentences")).to_be_visible(timeout=PATIENCE * 1000)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("row", name=re.compile("a.txt"))).to_contain_text("40", timeout=PATIENCE * 1000)

    page.get_by_role("link", name="Curate").click()
    editor = Editor(page)
    batch = page.locator("#batch")
    for done in range(25):
        expect(batch).to_contain_text(f"{done}/25")
        editor.press("1 Enter" if "stomach" in editor.text.inner_text() else "Enter")
    expect(batch).to_contain_text("Batch 2")

    model = context.new_page()
    model.goto(f"{site.url}/projects/nerves/model/")
    expect(model.get_by_role("main")).to_contain_text("in use", timeout=PATIENCE * 1000)
    expect(model.get_by_role("main")).to_contain_text(FALLBACK_ENCODER)

    # Only a sentence that the new model ranked has suggestions.
    model.goto(f"{site.url}/projects/nerves/settings/")
    model.get_by_label("Show suggestions").check()
    model.get_by_role("button", name="Save").click()
    page.bring_to_front()
    page.reload()
    expect(batch).to_contain_text("picked by model 1")
    suggested = []
    for done in range(10):
        expect(batch).to_contain_text(f"{done}/25")
        suggested += page.locator(".suggested").all_inner_texts()
        editor.press("6 Enter")
    assert suggested
    assert all(re.fullmatch(r"(anatomical|no-relation)\? \d+%", text) for text in suggested)
