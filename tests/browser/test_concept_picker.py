from playwright.sync_api import expect

from annotator.curation.models import Revision
from tests.corpus.test_concept_search import ONTOLOGY
from tests.exchange.support import add_terms
from tests.lab import line


def stored():
    return [[each.concept for each in row.markup.mentions] for row in Revision.objects.current().order_by("sentence")]


def test_a_concept_is_picked_by_a_misspelt_name_or_typed_as_an_id(lab, editing):
    add_terms(lab, ONTOLOGY, "organs.obo")
    editor = editing(line("The [vagus] supplies the [tummy] and [heart]."))
    page, options = editor.page, editor.page.get_by_role("option")
    editor.press("b Shift+L")
    page.keyboard.type("stomch")
    expect(options.first).to_have_text('stomach U:200kind of organA "sac" that digests.')
    options.first.click()
    editor.press("Escape c Shift+L")
    # U:400 begins the same way, and must not be taken in its place.
    page.keyboard.type("U:40")
    editor.press("Enter")
    expect(page.locator("#dialog")).to_be_hidden()
    editor.submit()
    assert stored() == [[None, "U:200", "U:40"]]


def test_a_choice_for_the_paper_reaches_earlier_present_and_prefetched_sentences(lab, editing):
    add_terms(lab, ONTOLOGY, "organs.obo")
    editor = editing(*(line(f"Sentence {n}: the [tummy], [gut] and [Tummy].") for n in range(3)))
    editor.submit()
    editor.press("a Shift+L")
    editor.page.keyboard.type("gaster")
    editor.press("Shift+Enter")
    expect(editor.page.locator("#message")).to_contain_text("in 1 earlier sentence")
    editor.submit()
    editor.submit()
    assert stored() == [["U:200", None, "U:200"]] * 3
