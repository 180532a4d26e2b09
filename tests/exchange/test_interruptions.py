"""An import is all or nothing, shows its progress, and clears up after itself."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise

import pytest
from django.db import connection
from django.db.models import F

from annotator.corpus.models import Sentence
from annotator.curation.gold import count_states
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports import pipeline
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.staging import SentenceStager
from annotator.jobs.context import JobContext
from annotator.jobs.models import Job
from annotator.jobs.runner import run_in_foreground, run_queued
from annotator.projects.models import Project
from tests.exchange.support import (
    PAIR,
    add_terms,
    everything,
    exported,
    jsonl,
    labelled_lines,
    sparc,
    stored_uploads,
    upload,
)
from tests.lab import line, summary

LINES = labelled_lines(1100, "inhibits")


@pytest.fixture
def job(lab):
    """A queued import that would label a pool sentence, and add sentences, a member and a label."""
    lab.load([LINES[0] | {"relations": []}])
    upload(lab.lead, {"long.jsonl": jsonl(LINES)}, annotator="new", extend_schema="on")
    return Job.objects.get(state="queued")


@pytest.fixture
def midway(monkeypatch):
    """Calls a function once, when the first chunk has been written."""

    def arrange(event):
        write = SentenceStager.write

        def interrupted(*arguments):
            write(*arguments)
            monkeypatch.setattr(SentenceStager, "write", write)
            event()

        monkeypatch.setattr(SentenceStager, "write", interrupted)

    return arrange


def seen(lab):
    lab.project.refresh_from_db()
    members = [member.name for member in lab.project.members.filter(removed=False)]
    return (
        lab.sentences.count(),
        count_states(lab.project),
        exported(lab, all_annotators=True),
        members,
        lab.project.schema_json,
    )


def test_a_late_bad_line_leaves_no_sentence_member_or_label(lab):
    lab.load([LINES[0] | {"relations": []}])
    before = everything(lab)
    [error] = lab.load([*LINES, line(PAIR, (1, 9, "inhibits"))], annotator="new", extend_schema=True)["errors"]
    assert "line 1101" in error
    assert everything(lab) == before


def test_cancelling_in_mid_file_leaves_nothing(lab, job, midway):
    before = everything(lab)
    midway(lambda: lab.lead.post(f"jobs/{job.pk}/cancel/"))
    lab.work()
    assert everything(lab) == before
    assert (stored_uploads(job), job.imports.count()) == ([], 0)
    assert "was cancelled" in lab.lead.get("imports/").text


def test_a_fault_in_mid_file_leaves_nothing(lab, job, midway):
    before = everything(lab)
    midway(lambda: 1 / 0)
    lab.work()
    assert everything(lab) == before
    assert stored_uploads(job) == []
    assert "failed: ZeroDivisionError" in lab.lead.get("imports/").text


@pytest.mark.parametrize("then", ["queued", "failed"])
def test_what_a_dead_worker_wrote_is_unseen_and_then_swept(lab, job, midway, then):
    """The job is taken from the run, which can then clear up no more than a killed one."""
    before, shown = everything(lab), seen(lab)
    midway(lambda: Job.objects.filter(pk=job.pk).update(state=then, attempt=F("attempt") + 1))
    run_queued(job.pk)
    assert Sentence.objects.count() == 500
    assert seen(lab) == shown
    if then == "queued":
        lab.work()
        assert lab.sentences.filter(state="gold").count() == Sentence.objects.count() == len(LINES)
        assert "inhibits" in Project.objects.get().schema.directed
    else:
        upload(lab.lead, {"empty.txt": b""})
        lab.work()
        assert everything(lab) == before
    assert stored_uploads(job) == []


def test_a_stopped_worker_keeps_the_upload_for_the_next(lab, job, midway):
    def stop():
        raise SystemExit

    midway(stop)
    with suppress(SystemExit):
        lab.work()
    assert (lab.sentences.count(), len(stored_uploads(job))) == (1, 1)
    lab.work()
    assert (lab.sentences.count(), stored_uploads(job)) == (len(LINES), [])


def test_cancelling_a_waiting_import_removes_its_files(lab, job):
    assert len(stored_uploads(job)) == 1
    lab.lead.post(f"jobs/{job.pk}/cancel/")
    lab.lead.get("imports/")
    assert stored_uploads(job) == []


def test_a_curator_saves_in_mid_import(lab, job, midway):
    first = lab.person("first")
    labelled = []
    midway(lambda: labelled.extend(first.label(5)))
    run_queued(job.pk)
    assert labelled == [lab.sentences.first().pk]
    assert lab.sentences.first().state == "disputed"


def test_two_imports_at_once_make_no_duplicates(lab):
    start = threading.Barrier(2)

    def load(name):
        project = Project.objects.get()
        files, options = [InputFile(name, jsonl(LINES))], ImportOptions(annotator="new", extend_schema=True)
        start.wait()
        try:
            return run_in_foreground(
                project,
                "import",
                name,
                lambda run: summary(pipeline.import_files(run, files, options)),
                show=False,
            )
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(load, "ab"))
    assert sorted((each["sentences"], each["labels"], each["repeats"]) for each in results) == [
        (0, 0, 1100),
        (1100, 1100, 0),
    ]
    assert Sentence.objects.count() == 1100


TEXTS = [f"In rat {n} the vagus nerve supplies the {'stomach' if n < 2 else 'gut'}." for n in range(100)]
FILES = {
    "jsonl": jsonl({"text": text} for text in TEXTS),
    "sparc on one line": sparc(
        *(f"<sentence><text>{text}</text><ne start='0' end='2'/><ne start='3' end='6'/></sentence>" for text in TEXTS)
    ).replace(b"\n", b""),
    "text on one line": " ".join(TEXTS).encode(),
}


@pytest.mark.parametrize("names", [*([name] for name in FILES), list(FILES)], ids=" + ".join)
def test_the_bar_advances_evenly_even_where_sentences_are_set_aside(lab, names, monkeypatch):
    add_terms(lab)
    shares = []
    monkeypatch.setattr(JobContext, "progress", lambda run, stage, done=0, total=1: shares.append(done / total))
    upload(lab.lead, {name: FILES[name] for name in names})
    lab.work()
    assert (shares[0], shares[-1]) == (0, 1)
    assert all(0 <= later - earlier < 0.02 for earlier, later in pairwise(shares))


def test_the_page_shows_how_far_the_import_is(lab, job, midway):
    pages = []
    midway(lambda: pages.append(lab.lead.get("imports/").text))
    lab.work()
    assert "Importing long.jsonl: 45%" in pages[0]
