from contextlib import suppress

import pytest

from annotator.corpus.models import Import, Sentence, SetAsideRow
from annotator.curation.models import Claim, Rank
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from annotator.exchange.imports import cleanup
from tests.exchange.support import everything, labelled_lines
from tests.lab import line, pool_lines


def undo(lab, name):
    response = lab.lead.api("DELETE", f"imports/{Import.objects.get(name=name).pk}/")
    lab.work()
    return response


def test_undo_leaves_the_project_as_it_was_whatever_was_claimed_or_ranked(lab):
    first = lab.person("first")
    before = everything(lab)
    lab.load([*pool_lines(600), line("One [nerve]."), *labelled_lines(2)], annotator="new")
    publish_ranking(stage_ranking(lab.project, 1, [each.pk for each in lab.sentences]))
    held = first.next()
    page = lab.lead.post(f"imports/{Import.objects.get().pk}/undo/")
    assert "Undoing file" in page.text
    lab.work()
    assert everything(lab) == before
    assert not any(model.objects.exists() for model in (Import, SetAsideRow, Claim, Rank))
    assert (first.submit(held).status_code, first.next()) == (404, None)


def test_undoing_labels_puts_older_sentences_back_as_they_were(lab):
    lab.load([each | {"relations": []} for each in labelled_lines(3)], "pool")
    lab.load(labelled_lines(1), "first", annotator="first")
    before = everything(lab)
    lab.load(labelled_lines(2, "general"), "second", annotator="second")
    assert [each.state for each in lab.sentences] == ["disputed", "gold", "open"]
    assert "later import of second" in undo(lab, "pool").json()["detail"]
    assert undo(lab, "second").status_code == 202
    assert everything(lab) == before


def test_an_import_that_a_later_one_repeats_waits_for_that_one(lab):
    lab.load(pool_lines(2), "small")
    lab.load(pool_lines(4), "large")
    assert undo(lab, "small").status_code == 400
    undo(lab, "large")
    assert lab.sentences.count() == 2
    undo(lab, "small")
    assert lab.sentences.count() == 0


def test_a_document_that_a_later_import_added_to_stays(lab):
    lab.load([line("[a] [b]")], "early")
    lab.load([line("[c] [d]")], "late")
    undo(lab, "early")
    assert (lab.sentences.get().text, lab.project.documents.get().source.name) == ("c d", "late")


@pytest.mark.parametrize(("work", "why"), [("annotation", "curators have labelled"), ("draft", "first has begun")])
def test_work_that_comes_while_the_undo_waits_still_stops_it(lab, work, why):
    lab.load(pool_lines(2))
    first, source = lab.person("first"), Import.objects.get()
    job = lab.lead.api("DELETE", f"imports/{source.pk}/").json()
    sentence = first.next()
    body = {"mentions": sentence["mentions"], "revision": 0}
    assert first.api("PUT", f"sentences/{sentence['id']}/{work}/", body).status_code < 300
    lab.work()
    assert why in lab.project.jobs.get(pk=job["id"]).error
    assert why in lab.lead.get(f"imports/{source.pk}/undo/").text
    assert lab.sentences.count() == 2


def test_an_imported_annotation_that_its_author_revised_stays(lab):
    first = lab.person("first")
    lab.load([labelled_lines(1)[0] | {"relations": []}], "pool")
    lab.load(labelled_lines(1), "labels", annotator="first")
    first.submit(first.open(lab.sentences.get().pk), (1, 2, "general"))
    assert "revised" in undo(lab, "labels").json()["detail"]


def test_an_undo_that_is_cut_short_shows_nothing_and_is_finished_later(lab, monkeypatch):
    before = everything(lab)
    lab.load(labelled_lines(600), annotator="new")

    def die(source):
        raise SystemExit

    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(cleanup, "delete_in_chunks", die)
        undo(lab, "file")
    assert (Sentence.objects.count(), lab.sentences.count()) == (600, 0)
    lab.work()
    assert everything(lab) == before


def test_a_note_on_a_skipped_sentence_stops_an_undo(lab):
    lab.load(pool_lines(2))
    first = lab.person("first")
    assert first.api("POST", f"sentences/{first.next()['id']}/skip/", {"comment": "Garbled?"}).status_code < 300
    assert "first has left a note" in undo(lab, "file").json()["detail"]
