"""A vocabulary that changes after the text was imported."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.curation.vocabulary.remove_terms import undo_term_list
from tests.exchange.support import add_terms
from tests.lab import Lab, command, line

TERMS = b"term,concept\nleft vagus nerve,L\nstomach,S\n"
PAPER = [{"document": "d", "text": text} for text in ("The left vagus nerve (LVN) is long.", "LVN feeds stomachs.")]


def marks(lab):
    return [[(m.surface(each.text), m.concept) for m in each.start.mentions] for each in lab.sentences]


def by_command(lab, tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(TERMS)
    command("import_vocabulary", "lab", path)


def by_api(lab, tmp_path):
    file = SimpleUploadedFile("terms.csv", TERMS)
    assert lab.lead.client.post("/api/projects/lab/vocabulary/", {"files": file}).status_code < 300
    lab.work()


@pytest.mark.parametrize("add", [by_command, by_api])
def test_a_list_marks_the_pool_as_if_it_had_come_first(lab, tmp_path, add):
    first = Lab("first")
    add_terms(first, TERMS)
    for each in (first, lab):
        each.load(PAPER, keep_all=True)
    add(lab, tmp_path)
    assert marks(lab) == marks(first) == [[("left vagus nerve", "L"), ("LVN", "L")], [("LVN", "L"), ("stomachs", "S")]]


def test_an_opened_sentence_and_a_files_mention_stay(lab):
    lab.load([*PAPER, line("The left [vagus] nerve and [stomach].", document="e")], keep_all=True)
    lab.lead.open(lab.sentences[0].pk)
    add_terms(lab, TERMS)
    lab.work()
    assert marks(lab) == [[], [("LVN", "L"), ("stomachs", "S")], [("vagus", None), ("stomach", None)]]


def test_a_list_that_is_undone_before_its_job_runs_marks_nothing(lab):
    lab.load(PAPER, keep_all=True)
    add_terms(lab, TERMS)
    undo_term_list(lab.project, lab.project.term_lists.get().pk)
    lab.work()
    assert marks(lab) == [[], []]
