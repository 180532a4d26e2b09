"""A save that waits for the queue's lock while the lead changes what it depends on."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.corpus.models import Import
from annotator.curation import queue_lock
from annotator.curation.annotations import submit
from annotator.curation.blinding import unblind
from annotator.curation.models import Claim, Draft, Exposure, Revision, Skip, Verdict
from annotator.curation.schema.changes import change_schema
from annotator.curation.team.membership import change_member
from annotator.exchange.imports.undo import start_undo
from annotator.projects.archiving import archive
from annotator.projects.models import Member, Role
from annotator.projects.schema_edits import TermEditor
from tests.lab import pool_lines, relations

SAVES = {"annotation": "PUT", "draft": "PUT", "verdict": "PUT", "skip": "POST", "claim": "POST"}


def undo(lab, person):
    start_undo(Import.objects.get())
    lab.work()


CHANGES = {
    "undo": (undo, 404),
    "archive": (lambda lab, person: archive(lab.project), 400),
    "remove": (lambda lab, person: change_member(Member.objects.get(pk=person.member.pk), removed=True), 404),
    "viewer": (lambda lab, person: change_member(Member.objects.get(pk=person.member.pk), role=Role.VIEWER), 403),
}


def in_thread(action):
    try:
        return action()
    finally:
        connection.close()


def overtaken(monkeypatch, save, change):
    """The answer to a save that has passed the route's checks, and is overtaken on its way to the lock."""
    arrived, changed = threading.Event(), threading.Event()

    locked_queue = queue_lock.locked_queue

    def late_lock(project):
        arrived.set()
        assert changed.wait(60)
        return locked_queue(project)

    with monkeypatch.context() as patch, ThreadPoolExecutor(1) as threads:
        patch.setattr(queue_lock, "locked_queue", late_lock)
        answer = threads.submit(in_thread, save)
        try:
            assert arrived.wait(60)
            change()
        finally:
            changed.set()
        return answer.result()


@pytest.fixture
def racer(lab):
    lab.load([pool_lines(1)[0] | {"relations": relations((1, 2, "anatomical"))}], annotator="earlier")
    return lab.person("ana", "lead")


def saver(lab, person, kind):
    path = f"sentences/{lab.sentences.get().pk}"
    served = person.api("GET", f"{path}/{'verdict' if kind == 'verdict' else 'annotation'}/").json()
    work = {"mentions": pool_lines(1)[0]["mentions"], "relations": relations((1, 2, "general"))}
    body = served | work if SAVES[kind] == "PUT" else None
    return lambda: person.api(SAVES[kind], f"{path}/{kind}/", body)


def work_of(person):
    return sum(model.objects.filter(member=person.member).count() for model in (Revision, Draft, Verdict, Skip, Claim))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", SAVES)
def test_an_overtaken_save_is_refused_and_stores_nothing(lab, racer, monkeypatch, kind, change):
    act, status = CHANGES[change]
    answer = overtaken(monkeypatch, saver(lab, racer, kind), lambda: act(lab, racer))
    assert (answer.status_code, work_of(racer)) == (status, 0)


@pytest.mark.parametrize("kind", ["annotation", "verdict"])
def test_a_save_goes_by_the_schema_that_it_finds_under_the_lock(lab, racer, monkeypatch, kind):
    def retire():
        change_schema(lab.project, lambda schema: TermEditor(schema, "labels").retire("general"))

    answer = overtaken(monkeypatch, saver(lab, racer, kind), retire)
    assert (answer.status_code, work_of(racer)) == (400, 0)
    assert "is retired" in answer.json()["detail"]


def test_the_claims_of_an_import_that_is_being_undone_are_not_served(lab):
    lab.fill(1)
    assert lab.lead.next()
    Import.objects.update(published=False)
    assert lab.lead.next() is None


def test_showing_a_sentence_that_has_just_gone_still_records_the_others(lab):
    lab.fill(1)
    there = lab.sentences.get().pk
    unblind(lab.lead.member, [there, there + 1])
    assert Exposure.objects.get().sentence_id == there


def test_archiving_returns_only_once_a_save_that_was_let_in_is_stored(lab, racer, monkeypatch):
    inside, archived = threading.Event(), threading.Event()
    history = submit._history

    def slow_history(*arguments):
        inside.set()
        # Never set in time while archiving waits, as it should.
        archived.wait(0.3)
        return history(*arguments)

    monkeypatch.setattr(submit, "_history", slow_history)
    with ThreadPoolExecutor(1) as threads:
        answer = threads.submit(in_thread, saver(lab, racer, "annotation"))
        assert inside.wait(60)
        archive(lab.project)
        stored = work_of(racer)
        archived.set()
    assert (answer.result().status_code, stored) == (200, 1)
