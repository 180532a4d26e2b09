import pytest
from playwright.sync_api import expect

from annotator.curation.models import Verdict
from tests.browser.editor import Editor, stored
from tests.lab import line


@pytest.fixture
def editor(lab, visit):
    text = "The {} supplies the [heart] and {}."
    first = line(text.format("[vagus] nerve", "[gut]"), (1, 2, "functional"), (1, 3, "anatomical"), (2, 3, "general"))
    second = line(
        text.format("[vagus nerve]", "[gut]"), (1, 2, "structural"), (1, 3, "anatomical"), (2, 3, "topological")
    )
    lab.load([first], annotator="curator-a")
    lab.load([second], annotator="curator-b")
    return Editor(visit(lab.lead, "disputes/adjudicate/"))


def verdict(editor):
    expect(editor.page.get_by_role("heading", name="Every dispute is settled")).to_be_visible()
    return stored(Verdict.objects.get())[1]


def test_one_key_takes_a_side(editor):
    editor.press("] Enter")
    assert verdict(editor) == ["vagus nerve structural heart", "vagus nerve anatomical gut", "heart topological gut"]


def test_a_verdict_takes_from_both_sides_and_enter_asks_while_a_dispute_is_open(editor):
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("1 disputed pair is not settled")
    editor.page.locator(".chip", has_text="vagus nerve").click()
    expect(editor.rows.nth(1).locator(".verdict")).to_have_text("anatomical")
    editor.press("ArrowLeft ArrowRight Shift+M")
    editor.page.keyboard.type("Mark the whole name.")
    editor.press("Enter Enter")
    assert verdict(editor) == ["vagus nerve functional heart", "vagus nerve anatomical gut", "heart topological gut"]
    assert Verdict.objects.get().comment == "Mark the whole name."


def test_names_can_be_hidden_and_a_verdict_that_is_not_saved_is_kept(editor, context):
    expect(editor.page.locator("#editor")).to_contain_text("curator-a")
    context.route("**/verdict/", lambda route: route.abort() if route.request.method == "PUT" else route.continue_())
    editor.press("[ Shift+W Enter")
    editor.expect_status("Not saved")
    editor.page.reload()
    expect(editor.rows.first.locator(".verdict")).to_have_text("functional")
    expect(editor.page.locator("#editor")).not_to_contain_text("curator-a")


def test_a_dispute_over_a_concept_keeps_the_agreed_labels(lab, visit):
    for name in ("curator-a", "curator-b"):
        given = line("The [vagus] supplies the [gut].", (1, 2, "anatomical"))
        given["mentions"][1]["concept"] = f"gut of {name}"
        lab.load([given], annotator=name)
    editor = Editor(visit(lab.lead, "disputes/adjudicate/"))
    editor.page.locator(".chip", has_text="gut of curator-b").click()
    editor.press("Enter")
    assert verdict(editor) == ["vagus anatomical gut"]
    assert Verdict.objects.get().markup.mentions[1].concept == "gut of curator-b"


def test_taking_the_side_that_found_it_unusable_settles_it_as_unusable(lab, visit):
    lab.fill(1)
    first, second = lab.person("first"), lab.person("second")
    held = first.next()
    first.submit(held, unusable="bad-split")
    second.submit(held, (1, 2, "anatomical"))
    editor = Editor(visit(lab.lead, "disputes/adjudicate/"))
    editor.press("[")
    editor.button("Settle as unusable")
    assert (verdict(editor), lab.sentences.get().state) == ([], "unusable")
