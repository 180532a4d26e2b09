"""Annotations over running text, which the import splits into sentences."""

from annotator.corpus.models import State
from tests.exchange.support import add_terms


def pubtator(kind):
    lines = ["1|t|The vagus supplies the heart.", "1|a|Nothing is marked here."]
    return "\n".join([*lines, f"1\t4\t9\tvagus\t{kind}\tV", f"1\t23\t28\theart\t{kind}\tH", ""]).encode()


def test_an_unknown_type_refuses_the_file_and_leaves_no_empty_sentence_as_gold(lab):
    [error] = lab.load(pubtator("Organ"))["errors"]
    assert "unknown mention type 'Organ'" in error
    assert not lab.sentences.exists()


def test_a_files_mentions_can_be_the_marks_that_curators_start_from(lab):
    lab.load(pubtator("structure"), as_pool=True)
    assert lab.sentences.get().state == State.OPEN
    assert [mention["concept"] for mention in lab.lead.next()["mentions"]] == ["V", "H"]


def test_an_abbreviation_holds_in_the_later_parts_of_its_document_alone(lab):
    add_terms(lab)
    texts = [("1", "We cut the nodose ganglion (NG)."), ("1", "The NG supplies the heart."), ("2", "NG and the heart.")]
    lab.load([{"document": document, "text": text} for document, text in texts], keep_all=True)
    assert [[each.concept for each in one.start.mentions] for one in lab.sentences][1:] == [["N", "H"], ["H"]]
