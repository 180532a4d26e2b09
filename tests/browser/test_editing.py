import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Revision, Skip
from annotator.projects.schemas import store_schema
from ml.markup import Relation
from ml.text.vocabulary import VocabularyEntry
from tests.browser.editor import stored
from tests.lab import Lab, line
from tests.suggesting import suggest

LIST = line("The [vagus] nerve supplies the [heart], [lungs] and [gut] in rats.")


def test_a_sentence_is_corrected_and_labelled_by_keyboard_alone(editing):
    editor = editing(LIST)
    before = editor.box("rats")
    editor.press("a 1 a ArrowRight c Delete Control+z d Delete Shift+N k k e b 5")
    assert editor.box("rats") == before
    editor.submit()
    assert stored() == (
        ["vagus nerve", "heart", "lungs", "rats"],
        ["vagus nerve anatomical heart", "vagus nerve anatomical lungs", "rats general heart"],
    )
    assert [relation.rest for relation in Revision.objects.get().markup.relations].count(True) == 3


def test_a_sentence_is_corrected_and_labelled_by_mouse_alone(editing):
    editor = editing(LIST)
    editor.click("vagus")
    editor.button("^1 anatomical")
    editor.click("vagus")
    editor.drag(editor.edge("vagus", "right"), editor.edge("nerv", "right"))
    editor.click("gut")
    expect(editor.page.locator("#mention-tools b")).to_contain_text("gut")
    editor.button("^Delete")
    editor.select("rats")
    editor.button("Move the end one character left")
    editor.rows.last.hover()
    editor.rows.last.get_by_title("general").click()
    editor.button("^Undo")
    editor.button("^Redo")
    editor.button("and submit")
    editor.expect_status("Saved")
    assert stored() == (
        ["vagus nerve", "heart", "lungs", "rat"],
        ["vagus nerve anatomical heart", "vagus nerve anatomical lungs", "lungs general rat"],
    )


def test_gapped_and_nested_mentions_are_made_seen_and_picked(editing):
    editor = editing(line("The superior and [inferior mesenteric ganglia] lie near the aorta."))
    editor.select("superior")
    editor.button("Part or gap")
    editor.select("mesenteric ganglia")
    editor.select("ganglia")
    assert editor.page.locator(".marks .letter").all_inner_texts() == ["b", "b", "a", "c"]
    depths = {round(each.bounding_box()["y"]) for each in editor.page.locator(".underline").all()}
    assert len(depths) == 3
    editor.page.locator(".marks .letter").nth(1).click()
    expect(editor.page.locator("#mention-tools b")).to_contain_text("superior … mesenteric ganglia")
    editor.submit()
    assert stored()[0] == ["superior mesenteric ganglia", "inferior mesenteric ganglia", "ganglia"]


@pytest.mark.parametrize(
    "before",
    [
        "𝛼 fibres of the ",
        "👩‍🔬 traced the ",
        "Sjo\u0308gren's patients' ",
        "Two lines\r\nand the ",
        "5\u00a0Hz\u2009to  the  ",
        "p<0.05 &amp; <b> for the ",
    ],
)
def test_highlight_offsets_and_text_agree(editing, before):
    editor = editing(line(before + "vagus nerve and [gut]"))
    assert editor.text.text_content() == before + "vagus nerve and gut"
    editor.select("vagus nerve")
    for name, words in (("m2", "vagus nerve"), ("m1", "gut")):
        lit, real = editor.page.locator(f".highlight[data-mention={name}]").bounding_box(), editor.box(words)
        assert (lit["x"], lit["y"], lit["width"]) == pytest.approx((real["x"], real["y"], real["width"]), abs=1)
    editor.submit()
    assert Revision.objects.get().markup.mentions[0].spans == ((len(before), len(before) + 11),)


def test_twenty_mentions_fold_and_enter_asks_once_more(editing):
    editor = editing(line(", ".join(f"[nerve {n}]" for n in range(20))))
    editor.press("s t 1 a b")
    expect(editor.rows).to_have_count(20)
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("170 pairs not judged are folded away")
    assert not Revision.objects.exists()
    editor.submit()
    assert len(Revision.objects.get().markup.relations) == 190


def test_a_directed_label_shows_its_direction_and_one_key_flips_it(editing):
    editor = editing(line("[Anaemia] due to [bleeding] and [age]."), at=Lab("causes", "cause-effect"))
    editor.press("1")
    expect(editor.rows.first).to_contain_text("→")
    editor.press("Shift+F")
    expect(editor.rows.first).to_contain_text("←")
    editor.submit()
    assert stored()[1] == ["bleeding causes Anaemia"]


def test_mentions_alone_are_marked_and_typed(editing):
    editor = editing(line("Dry mouth led to a biopsy."), at=Lab("factors", "disease-factors"))
    editor.press("Shift+N a b Shift+N f f 3")
    editor.submit()
    assert [each.type for each in Revision.objects.get().markup.mentions] == ["signs and symptoms", "diagnostic tests"]


def test_suggestions_show_their_confidence_and_one_key_accepts_them(lab, editing, monkeypatch):
    monkeypatch.setattr("annotator.curation.blinding.UNASSISTED_SHARE", 0)
    lab.load([LIST])
    lab.configure(suggestions=True)
    ranked = [(lab.sentences.get().pk, (Relation("m1", "m3", "functional", confidence=0.82),))]
    suggest(lab.project, ranked)
    editor = editing()
    expect(editor.page.locator(".suggested:not(.hue-none)")).to_have_text("functional? 82%")
    expect(editor.page.locator("#accept")).to_contain_text("Suggested by the project's model")
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("1 suggestion is still open")
    editor.press("Space")
    editor.submit()
    assert (stored()[1], Revision.objects.get().help) == (["vagus functional lungs"], "suggestions")


def test_a_mention_gets_its_concept_from_the_vocabulary_or_by_search(lab, editing):
    add_terms(
        lab.project,
        [
            VocabularyEntry("vagus nerve", "UBERON:1", "structure"),
            VocabularyEntry("intestine", "UBERON:2", "structure"),
        ],
    )
    editor = editing(LIST)
    editor.press("a ArrowRight")
    expect(editor.page.locator("#mention-tools")).to_contain_text("Concept: UBERON:1")
    editor.press("d Shift+L")
    editor.page.keyboard.type("intes")
    editor.press("Enter")
    expect(editor.page.locator("#mention-tools")).to_contain_text("Concept: UBERON:2")
    editor.submit()
    assert [each.concept for each in Revision.objects.get().markup.mentions] == ["UBERON:1", None, None, "UBERON:2"]


def test_skip_unusable_unsure_and_comment(lab, editing):
    editor = editing(*(line(f"Sentence {n} has [vagus] and [gut].") for n in range(3)))
    editor.press("Shift+S")
    expect(editor.text).to_contain_text("Sentence 1")
    editor.press("Shift+X ArrowDown Enter")
    expect(editor.text).to_contain_text("Sentence 2")
    editor.press("Shift+U Shift+M")
    editor.page.keyboard.type("is <b> 1 a?")
    editor.press("Enter")
    editor.submit()
    saved = list(Revision.objects.order_by("pk").values_list("unusable", "unsure", "comment"))
    assert saved == [("bad-split", False, ""), ("", True, "is <b> 1 a?")]
    assert Skip.objects.get().sentence == lab.sentences[0]
    editor.button("Return to the 1 sentence")
    expect(editor.text).to_contain_text("Sentence 0")


def test_panels_and_the_palette_are_one_key_away(editing):
    editor = editing(LIST)
    for key, text in (("Shift+D", "Judge the sentence alone"), ("?", "Undo")):
        editor.press(key)
        expect(editor.page.get_by_role("dialog")).to_contain_text(text)
        editor.press("Escape")
    editor.press("/")
    editor.page.keyboard.type("topo")
    editor.press("Enter")
    expect(editor.rows.first).to_contain_text("topological")


def test_a_held_enter_submits_one_sentence(editing):
    editor = editing(LIST, line("Then [vagus] and [gut]."))
    for _ in range(3):
        editor.page.keyboard.down("Enter")
    editor.expect_status("Saved")
    expect(editor.text).to_contain_text("Then")
    assert Revision.objects.count() == 1


def test_a_slip_of_the_mouse_adds_no_mention_and_submits_no_unread_sentence(editing):
    editor = editing(LIST, line("Then [vagus] and [gut]."))
    x, y = editor.edge("agus", "left")
    editor.drag((x, y), (x + 4, y))
    editor.page.mouse.dblclick(x, y)
    editor.select("ats")
    editor.page.locator("#submit").dblclick()
    editor.expect_status("Saved")
    expect(editor.text).to_contain_text("Then")
    assert (Revision.objects.count(), stored()[0]) == (1, ["vagus", "heart", "lungs", "gut", "rats"])
    editor.press("Control+z")
    expect(editor.text).to_contain_text("supplies")


def test_an_open_editor_learns_of_a_schema_change_and_no_digit_changes_its_meaning(lab, editing):
    editor = editing(*(line(f"Sentence {n} has [vagus] and [gut].") for n in range(4)))
    labels = [replace(each, retired=each.name == "structural") for each in lab.project.schema.labels]
    store_schema(lab.project, replace(lab.project.schema, labels=tuple(labels)))
    editor.submit()
    expect(editor.page.locator("#batch")).to_contain_text("1/25")
    editor.press("Enter")
    expect(editor.page.locator("#message")).to_contain_text("The lead has changed the labels")
    expect(editor.page.locator("#legend")).not_to_contain_text("structural")
    editor.press("4")
    editor.submit()
    assert (Revision.objects.count(), stored()[1]) == (3, ["vagus topological gut"])
