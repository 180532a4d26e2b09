"""Counting submissions towards the next round."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, Func, OuterRef, QuerySet, Subquery

from annotator.core.prepared_queries import Update, first, prepared, prepared_update
from annotator.corpus.models import Sentence, Split, State
from annotator.curation.models import Queue
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Project

_in_line = threading.Lock()
# Any number that nothing else takes as an advisory lock.
_LINE = 1


@prepared
def _locked(project: int) -> QuerySet[Queue]:
    return Queue.objects.select_for_update().filter(project=project)


@prepared
def _locked_in_line(project: int) -> QuerySet[Queue]:
    line = Func(_LINE, project, function="pg_advisory_xact_lock", output_field=Field())
    return Queue.objects.select_for_update().alias(line=line).filter(project=project, line__isnull=False)


def lock_queue(project: Project) -> Queue:
    return first(_locked(project.pk)) or Queue.objects.select_for_update().get_or_create(project=project)[0]


@contextmanager
def locked_queue(project: Project) -> Iterator[Queue]:
    """A transaction that holds the queue's lock, for what curators do all day.

    Neither database serves waiters in order. SQLite's sleep ever longer between tries, so a process's threads line up
    here. PostgreSQL's race for each new version of the row, so they line up for an advisory lock. One that is in a
    transaction already may hold the queue's lock, and so must not wait in line.
    """
    line = None if connection.in_atomic_block else connection.vendor
    with _in_line if line == "sqlite" else nullcontext(), transaction.atomic():
        queue = first(_locked_in_line(project.pk)) if line == "postgresql" else None
        yield queue or lock_queue(project)


@contextmanager
def locked_queue_unflushed(project: Project) -> Iterator[Queue]:
    """A turn that does not keep the others waiting for the disk, and so is never for anybody's work.

    The next save flushes it. If the database's machine dies before that, a claim is lost as if it had lapsed.
    """
    with ExitStack() as stack:
        cursor, outermost = stack.enter_context(connection.cursor()), not connection.in_atomic_block
        if outermost and connection.vendor == "sqlite":
            stack.callback(cursor.execute, "PRAGMA synchronous = FULL")
            cursor.execute("PRAGMA synchronous = NORMAL")
        queue = stack.enter_context(locked_queue(project))
        if outermost and connection.vendor == "postgresql":
            cursor.execute("SET LOCAL synchronous_commit = off")
        yield queue


@prepared
def _next_to_train(project: int) -> QuerySet[Sentence, int]:
    pool = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)
    # In the index's order. Asked only whether there is one, PostgreSQL reads the table from its labelled start.
    return pool.order_by("rank").values_list("pk", flat=True)[:1]


@prepared_update
def _counted(project: int, served: int, fresh: int, batches: int) -> Update:
    return Queue.objects.filter(project=project), {"served": served, "fresh": fresh, "batches": batches}


def save_counters(queue: Queue) -> None:
    """For a caller that has held the queue's lock since it read them."""
    _counted(queue.pk, queue.served, queue.fresh, queue.batches)


def count_first_submission(project: Project, queue: Queue) -> None:
    queue.fresh += 1
    # The last batch of a pool may be short.
    finished = queue.fresh % project.batch_size == 0 or not _next_to_train(project.pk)
    queue.batches += finished
    save_counters(queue)
    if finished:
        # Inside the submission's transaction, so that a saved batch is never without its round.
        request_round(project)


def request_round(project: Project, *, full: bool = False) -> Job:
    """Queues a round for the training worker. `JOB_KINDS` in the settings names the function that runs it."""
    return enqueue_once(project, "round", "Full training" if full else "Round", full=full)


@prepared
def _counters(project: int) -> QuerySet[Project, Any]:
    # A running round comes before one that is queued behind it.
    rounds = Job.objects.filter(project=OuterRef("pk"), kind="round", state__in=ACTIVE).order_by("-state")
    found = Project.objects.filter(pk=project).annotate(round=Subquery(rounds.values("state")[:1]))
    return found.values_list("queue__batches", "queue__fresh", "queue__ranking__model_version", "round")


def batch_progress(project: Project) -> dict[str, Any]:
    batches, fresh, model, state = first(_counters(project.pk)) or (0, 0, None, None)
    size = project.batch_size
    return {"number": (batches or 0) + 1, "done": (fresh or 0) % size, "size": size, "model": model, "round": state}
