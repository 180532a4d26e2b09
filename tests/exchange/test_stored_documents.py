"""Every document is stored whole, and the filters only choose which of its sentences are in the pool."""

import pytest

from annotator.corpus.models import Document, DocumentPart, Sentence
from annotator.corpus.texts import document_text
from annotator.curation.gold import count_states
from annotator.curation.models import Revision
from annotator.curation.pool.by_hand import add_to_pool
from annotator.curation.pool.filters import PoolFilters
from annotator.curation.pool.settings import set_filters
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.curation.vocabulary.remove_terms import remove_term, undo_term_list
from annotator.exchange.imports.undo import start_undo
from ml.errors import InputError
from tests.exchange.support import add_terms, everything
from tests.lab import line

PAIRED = "The vagus nerve (VN) supplies the stomach."
LONE = "The VN also reaches the spleen."
PLAIN = "Rats were fed daily."
PAPER = f"{PLAIN}  The vagus\r\n  nerve (VN) supplies the stomach.\n\n{LONE} {PLAIN}\n"
MEDLINE = f"PMID- 12345678\nTI  - A study of rats.\nAB  - {PAIRED} {LONE}\n\n".encode()
PUBTATOR = f"12345678|t|A study of rats.\n12345678|a|{PAIRED} {LONE}\n\n".encode()


@pytest.fixture
def lab(lab):
    add_terms(lab)
    return lab


def stored(lab, name=None):
    documents = lab.project.documents
    return document_text((documents.get(name=name) if name else documents.get()).pk)


def pool(lab):
    lab.work()
    return sorted(lab.sentences.values_list("text", flat=True))


def marks(sentence):
    return [(each.surface(sentence.text), each.concept) for each in sentence.start.mentions]


def undo(lab, name):
    start_undo(lab.project.imports.get(name=name))
    lab.work()


def test_the_text_is_kept_exactly_with_each_sentences_place(lab):
    added = lab.load(PAPER.encode(), "paper.txt")
    document, sentence = stored(lab), lab.sentences.get()
    assert (added["documents"], added["texts"], added["sentences"]) == (1, 1, 1)
    assert (document.text, document.whole) == (PAPER, True)
    assert [(each.text, each.sentence_id) for each in document.units] == [
        (PLAIN, None), (PAIRED, sentence.pk), (LONE, None), (PLAIN, None)
    ]  # fmt: skip
    spans = [document.span_of(document.unit_of(sentence.pk), each.spans[0]) for each in sentence.start.mentions]
    assert [PAPER[start:end] for start, end in spans] == ["vagus\r\n  nerve", "VN", "stomach"]


def test_a_sentence_in_two_papers_has_a_place_in_each(lab):
    lab.load(MEDLINE + MEDLINE.replace(b"12345678", b"12345679").replace(b"of rats", b"of other rats"))
    starts = [document_text(each.document_id).unit_of(each.pk).start for each in lab.sentences]
    assert starts == [len("A study of rats. "), len("A study of other rats. ")]


def test_two_formats_of_one_paper_are_shown_once_and_a_repeat_stores_nothing(lab):
    lab.load(MEDLINE, "a")
    assert lab.load(MEDLINE, "again")["texts"] == 0
    lab.load(PUBTATOR, "b")
    document = stored(lab)
    assert document.text == f"A study of rats. {PAIRED} {LONE}"
    assert [each.section.lower() for each in document.passages] == ["title", "abstract"]
    assert DocumentPart.objects.count() == 2


def test_a_file_of_sentences_keeps_their_order_and_says_that_there_may_be_gaps(lab):
    lab.load([line(text, document="d") for text in ("[A] meets [B].", "Only [C] here.", "[D] meets [E].")])
    lab.load([line("[F] meets [G].", document="d")])
    document = stored(lab)
    assert (document.text, document.whole) == ("A meets B.\nOnly C here.\nD meets E.\nF meets G.", False)
    set_filters(lab.project, PoolFilters(keep_all=True))
    assert len(pool(lab)) == 4
    assert marks(lab.sentences.last()) == [("C", None)]
    assert stored(lab).text == document.text


def test_a_paper_with_no_pair_is_stored_and_comes_in_with_a_term(lab):
    lab.load(b"The liver lies by the spleen.", "paper.txt")
    assert "The text is stored, but none" in lab.project.imports.get().counts["note"]
    assert pool(lab) == []
    add_terms(lab, b"term,concept\nliver,L\nspleen,P\n", foreground=True)
    assert (marks(lab.sentences.get()), lab.sentences.get().split) == ([("liver", "L"), ("spleen", "P")], "training")
    undo(lab, "paper.txt")
    assert [model.objects.count() for model in (Document, DocumentPart, Sentence)] == [0, 0, 0]


def test_a_term_brings_a_sentence_in_and_its_removal_takes_it_out(lab):
    lab.load(PAPER.encode(), "paper.txt")
    accept_term(lab.project, "spleen", concept="P")
    assert pool(lab) == [LONE, PAIRED]
    came = lab.sentences.get(text=LONE)
    assert (marks(came), came.split) == ([("VN", "V"), ("spleen", "P")], came.document.split)
    remove_term(lab.project.terms.get(text="spleen"))
    assert pool(lab) == [PAIRED]
    assert sum(count_states(lab.project).values()) == 1
    assert [each.sentence_id for each in stored(lab).units].count(None) == 3
    accept_term(lab.project, "spleen", concept="P")
    assert pool(lab) == [LONE, PAIRED]
    assert lab.sentences.get(text=LONE).start == came.start


def test_a_files_own_mention_is_paired_by_a_later_term_only(lab):
    lab.load([line("The [gut] lies by the heart.", document="d"), line("The [gut] is by the spleen.", document="d")])
    accept_term(lab.project, "spleen")
    assert pool(lab) == ["The gut is by the spleen."]


def test_no_change_touches_a_sentence_that_somebody_has_opened(lab):
    lab.load(PAPER.encode(), "paper.txt", keep_all=True)
    lab.lead.open(lab.sentences.get(text=PLAIN).pk)
    before = Sentence.objects.filter(text=PLAIN).values().get()
    set_filters(lab.project, PoolFilters())
    assert pool(lab) == [PLAIN, PAIRED]
    assert Sentence.objects.filter(text=PLAIN).values().get() == before
    assert lab.load(PAPER.encode(), "paper.txt", keep_all=True)["sentences"] == 1
    assert len(pool(lab)) == 3


def test_the_first_term_does_not_empty_a_pool_that_began_with_no_vocabulary(lab):
    undo_term_list(lab.project, lab.project.term_lists.get().pk)
    lab.load(PAPER.encode(), "paper.txt")
    accept_term(lab.project, "stomach")
    assert len(pool(lab)) == 3
    add_terms(lab)
    assert pool(lab) == [PAIRED]


def test_a_lead_changes_the_sample_for_each_focus_term_on_the_page_and_by_the_api(lab):
    lines = [f"In rat {n} the {nerve} supplies the stomach." for n in range(6) for nerve in ("vagus", "heart")]
    lab.load(" ".join(lines).encode(), "paper.txt")
    assert "no focus terms" in lab.lead.post("settings/filters/", focus="on").text
    add_terms(lab, b"term,concept\nvagus,V\n", focus=True)
    lab.lead.post("settings/filters/", per_focus=2)
    two = pool(lab)
    assert (len(two), all("vagus" in text for text in two)) == (2, True)
    assert "brought 10 sentences in or out" in lab.lead.get("settings/filters/").text
    assert lab.lead.api("put", "filters/", {"per_focus": 4}).status_code == 202
    assert (len(four := pool(lab)), set(two) < set(four)) == (4, True)
    assert lab.lead.api("put", "filters/", {"keep_all": True, "distinct": True}).status_code == 400
    assert lab.lead.api("get", "filters/").json()["per_focus"] == 4
    lab.lead.api("put", "filters/", {"focus": True})
    assert len(pool(lab)) == 6
    assert lab.load(b"The heart lies by the stomach. The vagus is by the heart.", "later.txt")["sentences"] == 1


def test_a_curator_brings_in_one_sentence_with_its_papers_abbreviations(lab):
    lab.load(PAPER.encode(), "paper.txt")
    document = lab.project.documents.get().pk
    sentence = add_to_pool(lab.project, document, PAPER.index(LONE))
    assert (sentence.text, marks(sentence)) == (LONE, [("VN", "V")])
    assert add_to_pool(lab.project, document, PAPER.index(LONE)) == sentence
    with pytest.raises(InputError):
        add_to_pool(lab.project, document, 1)


def test_a_repeated_import_fills_in_the_text_and_touches_no_work(lab):
    lab.load(MEDLINE, "released")
    lab.lead.submit(lab.lead.open(lab.sentences.get().pk), (1, 3, "anatomical"))
    DocumentPart.objects.all().delete()
    assert (stored(lab).text, stored(lab).whole) == (PAIRED, False)
    before = everything(lab)
    added = lab.load(MEDLINE, "again")
    assert (added["texts"], added["sentences"], added["repeats"]) == (1, 0, 1)
    assert (stored(lab).text, stored(lab).whole) == (f"A study of rats. {PAIRED} {LONE}", True)
    assert everything(lab) == before
    undo(lab, "again")
    assert (stored(lab).text, everything(lab), Revision.objects.count()) == (PAIRED, before, 1)


def test_a_named_split_holds_for_sentences_that_come_in_later(lab):
    lab.load(b"The liver lies by the spleen.", "paper.txt", split="test")
    set_filters(lab.project, PoolFilters(keep_all=True))
    lab.work()
    assert lab.sentences.get().split == "test"
