from playwright.sync_api import expect

from annotator.curation.models import Revision, Verdict
from annotator.curation.team.calibration import start_calibration
from tests.agreement.team import give
from tests.browser.editor import Editor, stored


def test_a_lead_answers_corrects_and_closes_and_the_curator_replies(lab, visit):
    lab.fill(4)
    ann = lab.person("ann")
    for note in ({"comment": "Which nerve?"}, {"unsure": True}):
        ann.submit(ann.next(), (1, 2, "anatomical"), **note)
    ann.api("POST", f"sentences/{ann.next()['id']}/skip/", {"comment": "Too hard"})
    expect(visit(lab.lead, "curate/").locator("#workspace")).to_be_visible()
    page = visit(lab.lead, "inbox/")
    expect(page.get_by_role("link", name="Inbox 3")).to_be_visible()

    asked = page.locator(".item", has_text="Which nerve?")
    expect(asked).to_contain_text("vagus nerve anatomical stomach")
    asked.get_by_role("textbox").fill("The left one.")
    asked.get_by_role("button", name="Answer").click()
    page.get_by_role("button", name="Leave it to the others").click()
    page.locator(".item", has_text="Too hard").get_by_role("button", name="Close").click()
    page.get_by_role("link", name="Correct").click()
    editor = Editor(page)
    expect(editor.rows.first.locator(".verdict")).to_have_text("anatomical")
    editor.press("a b 2 Enter")
    expect(page.get_by_role("heading", name="Nothing is waiting for you")).to_be_visible()
    assert stored(Verdict.objects.get())[1][0] != "vagus nerve anatomical stomach"

    page = visit(ann)
    page.get_by_role("link", name="Answers 2").click()
    expect(page.locator(".item", has_text="settled it")).to_contain_text("Settled as")
    answered = page.locator(".item", has_text="The left one.")
    answered.get_by_role("link", name="Open in the editor").click()
    page.get_by_role("button", name="Read the lead's answer").click()
    expect(page.locator("dialog")).to_contain_text("The left one.")
    page.go_back()
    answered.get_by_role("textbox").fill("How can you tell?")
    answered.get_by_role("button", name="Reply").click()
    expect(answered).to_contain_text("waiting for the lead")
    expect(visit(lab.lead, "inbox/").locator(".item")).to_contain_text("How can you tell?")


def test_a_lead_opens_gold_as_a_verdict_and_a_test_sentence_is_no_example(lab, visit):
    lab.fill(1)
    lab.person("ann").label(1)
    lab.sentences.update(split="test")
    page = visit(lab.lead, "corpus/")
    page.get_by_role("link", name="Open in the editor").click()
    editor = Editor(page)
    expect(editor.rows.first.locator(".verdict")).to_have_text("anatomical")
    page.get_by_role("button", name="Guideline example").click()
    expect(page.locator("#message")).to_contain_text("A test sentence cannot be an example")
    editor.press("Enter")
    expect(page.get_by_role("heading", name="Your verdict is saved")).to_be_visible()
    assert (lab.sentences.get().state, Revision.objects.count(), Verdict.objects.count()) == ("gold", 1, 1)


def test_reserved_sentences_are_not_labelled_and_newer_disputes_are_not_settled(lab, visit):
    lab.fill(5)
    ann, bob = lab.person("ann"), lab.person("bob")
    calibration = start_calibration(lab.project, "First", 2, [ann.member, bob.member])
    expect(visit(lab.lead).locator(".figures")).to_contain_text("0 of 5 sentences labelled")

    def dispute(pk):
        give(ann, pk, "anatomical")
        give(bob, pk, "general")

    first, second = set(calibration.assignments.values_list("sentence", flat=True))
    dispute(first)
    editor = Editor(visit(lab.lead, "disputes/adjudicate/"))
    expect(editor.rows.first).to_be_visible()
    dispute(second)
    editor.press("[ Enter")
    expect(editor.page.locator("#sentence")).to_contain_text(lab.sentences.get(pk=second).text)
    editor.press("[ Enter")
    expect(editor.page.get_by_role("heading", name="Every dispute is settled")).to_be_visible()
