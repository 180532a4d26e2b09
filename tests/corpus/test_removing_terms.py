import pytest

from annotator.curation.vocabulary.remove_terms import remove_term
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.vocabulary import import_vocabulary
from annotator.jobs.queue import cancel
from tests.exchange.support import add_terms
from tests.lab import command

TERMS = b"term,concept\nvagus,V\nleft vagus nerve,L\nstomach,S\n"


def marks(lab):
    return [[m.surface(each.text) for m in each.start.mentions] for each in lab.sentences.order_by("pk")]


def terms(lab):
    return sorted(lab.project.terms.values_list("text", "concept", "focus"))


def undo(lab, name):
    page = lab.lead.post(f"settings/vocabulary/lists/{lab.project.term_lists.get(name=name).pk}/undo/")
    lab.work()
    return page.text


@pytest.fixture
def pool(lab):
    add_terms(lab, TERMS)
    lab.load(
        [{"document": f"d{n}", "text": f"The left vagus nerve runs to stomach {n}."} for n in range(2)], keep_all=True
    )
    return lab


def test_a_removed_term_leaves_unopened_sentences_and_uncovers_a_shorter_one(pool):
    opened = pool.lead.next()["id"]
    remove_term(pool.project.terms.get(concept="L"))
    pool.work()
    assert sorted(marks(pool)) == [["left vagus nerve", "stomach"], ["vagus", "stomach"]]
    assert pool.sentences.get(pk=opened).start.mentions[0].concept == "L"


def test_a_files_own_mention_stays(lab):
    add_terms(lab, TERMS)
    mentions = [{"id": "m1", "spans": [[4, 11]], "concept": "S"}]
    lab.load([{"document": "d", "text": "The stomach.", "mentions": mentions}], keep_all=True)
    undo(lab, "terms.csv")
    assert (terms(lab), marks(lab)) == ([], [["stomach"]])


def test_an_abbreviation_goes_with_its_term(lab):
    add_terms(lab, TERMS)
    lab.load([{"document": "d", "text": "The left vagus nerve (LVN) runs to the stomach."}])
    assert "LVN" in marks(lab)[0]
    remove_term(lab.project.terms.get(concept="L"))
    lab.work()
    assert marks(lab) == [["vagus", "stomach"]]


def test_a_cancelled_removal_can_be_tried_again(pool):
    remove_term(pool.project.terms.get(concept="S"))
    cancel(pool.project.jobs.get(kind="upkeep"))
    assert "did not finish" in pool.lead.get("settings/vocabulary/terms/").text
    assert "did not finish" not in pool.lead.post("settings/vocabulary/retry/").text
    pool.work()
    assert marks(pool) == [["left vagus nerve"]] * 2


def test_a_later_list_takes_over_the_terms_of_one_that_is_undone(pool):
    add_terms(pool, b"term,concept\nstomach,GASTER\nheart,H\n", "better.csv")
    assert "removed 2 terms" in undo(pool, "terms.csv")
    assert terms(pool) == [("heart", "H", False), ("stomach", "GASTER", False)]
    assert [[m.concept for m in each.start.mentions] for each in pool.sentences] == [["GASTER"]] * 2
    undo(pool, "better.csv")
    assert (terms(pool), marks(pool)) == ([], [[], []])


def test_undoing_focus_terms_leaves_the_older_terms_as_they_were(pool):
    before = terms(pool), marks(pool)
    add_terms(pool, b"stomach\nheart\n", "focus.txt", focus=True)
    undo(pool, "focus.txt")
    assert (terms(pool), marks(pool)) == before


def test_a_vocabularys_columns_can_be_picked_or_set_to_none(lab, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(b"id,organ,type\n1,heart,muscle\n2,gut,tube\n")
    command("import_vocabulary", "lab", path, "--column", "term=organ", "--column", "concept=", "--column", "type=")
    import_vocabulary(lab.project, InputFile("l.tsv", b"lung\ta note\n", columns={"concept": ""}))
    assert terms(lab) == [("gut", "gut", False), ("heart", "heart", False), ("lung", "lung", False)]
