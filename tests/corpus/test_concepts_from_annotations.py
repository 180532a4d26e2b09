from annotator.corpus.models import Concept, NameWord
from annotator.corpus.vocabulary import listed_entries
from annotator.curation.drawn_phrases import phrases_in_use
from annotator.exchange.imports.undo import start_undo
from tests.corpus.test_concept_search import found
from tests.exchange.support import add_terms
from tests.lab import line

NEW_TEXT = b"The vagus reaches the gut and the spleen."


def linked(marked, *concepts, document="doc"):
    record = line(marked, (1, 2, "anatomical"), document=document)
    for mention, concept in zip(record["mentions"], concepts, strict=True):
        mention["concept"] = concept
    return record


GUT = [linked("The [vagus] supplies the [gut].", "D001", "D002")]


def terms(lab):
    return {term.text: None if term.ambiguous else term.concept for term in lab.project.terms.all()}


def marks(lab):
    sentence = lab.sentences.last()
    return [(each.surface(sentence.text), each.concept) for each in sentence.start.mentions]


def test_imported_concepts_are_found_and_mark_new_text_until_the_import_is_undone(lab):
    lab.load(GUT, annotator="ann", split="train")
    assert found(lab, "vagsu") == found(lab, "D001") == ["D001"]
    lab.load(b"No term is here. " + NEW_TEXT, "new.txt")
    assert marks(lab) == [("vagus", "D001"), ("gut", "D002")]
    assert lab.sentences.count() == 3
    start_undo(lab.project.imports.earliest("pk"))
    lab.work()
    assert (terms(lab), marks(lab), found(lab, "vagus")) == ({}, [], [])
    assert Concept.objects.count() == NameWord.objects.count() == lab.project.term_lists.count() == 0


def test_only_a_spelling_that_is_usually_one_concept_marks_text(lab):
    lines = [
        linked("The [vagus] and [lead] were in [PD].", "D001", "D003", "D004"),
        linked("The [vagus] may lead to [cold] [feet].", "D001", "D005", "-"),
        linked("The [vagus] can lead to a [cold].", "D009", "D006"),
        linked("A [head and neck] [variant] [was] seen.", "D007,D008", "p|SUB|V|600|E", "7454"),
    ]
    lab.load(lines, annotator="ann", split="train")
    assert terms(lab) == {"vagus": "D001", "cold": None, "variant": "p|SUB|V|600|E"}
    assert found(lab, "vagus") == ["D001", "D009"]
    assert found(lab, "head and neck") == ["D007", "D008"]
    assert (found(lab, "lead"), found(lab, "feet")) == (["D003"], [])


def test_held_out_annotations_mark_nothing_and_suggestions_add_nothing(lab):
    lab.load(GUT, annotator="ann", split="test")
    lab.load([linked("The [spleen] is near the [liver].", "D003", "D004", document="other")], suggestions="tool")
    assert (terms(lab), found(lab, "spleen"), found(lab, "vagus")) == ({}, [], ["D001"])


def test_terms_go_when_their_document_is_moved_to_the_test_split(lab):
    lab.load(GUT, annotator="ann")
    assert terms(lab)
    assert lab.load(GUT, annotator="bob", split="test")["moved"] == 1
    assert terms(lab) == {}


def test_models_and_drawn_phrases_take_no_notice_of_imported_concepts(lab):
    lab.load(GUT, annotator="ann", split="train")
    lab.project.drawn_phrases.create(initial="spl", key="spleen", text="spleen", type="structure", marked=1, deleted=0)
    assert phrases_in_use(lab.project.pk).exists()
    assert listed_entries(lab.project) == []
    add_terms(lab, b"vagus\nheart\n", "terms.txt")
    assert {each.text for each in listed_entries(lab.project)} == {"vagus", "heart"}
