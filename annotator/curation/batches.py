"""Counting submissions towards the next round."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.models import Queue
from annotator.projects.models import Project
from annotator.projects.prepared import Update, first, prepared, prepared_update

# Sent inside the submission's transaction, with `project`, so that a saved batch is never without its round.
batch_finished = Signal()
_in_line = threading.Lock()


@prepared
def _locked(project: int) -> QuerySet[Queue]:
    return Queue.objects.select_for_update().filter(project=project)


def lock_queue(project: Project) -> Queue:
    return first(_locked(project.pk)) or Queue.objects.select_for_update().get_or_create(project=project)[0]


@contextmanager
def turn(project: Project) -> Iterator[Queue]:
    """A transaction that holds the queue's lock, for what curators do all day.

    SQLite's writers do not form a line: each sleeps ever longer between tries, while newcomers go ahead of it. So a
    process's threads line up here, except one that is in a transaction, and so has SQLite's lock already.
    """
    waits = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _in_line if waits else nullcontext(), transaction.atomic():
        yield lock_queue(project)


@contextmanager
def unflushed_turn(project: Project) -> Iterator[Queue]:
    """A turn that does not keep the others waiting for the disk, and so is never for anybody's work.

    The next save flushes it. If the database's machine dies before that, a claim is lost as if it had lapsed.
    """
    with ExitStack() as stack:
        cursor, outermost = stack.enter_context(connection.cursor()), not connection.in_atomic_block
        if outermost and connection.vendor == "sqlite":
            stack.callback(cursor.execute, "PRAGMA synchronous = FULL")
            cursor.execute("PRAGMA synchronous = NORMAL")
        queue = stack.enter_context(turn(project))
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
        batch_finished.send(Project, project=project)


@transaction.atomic
def restart_count(project: Project) -> None:
    """A round is about to take its data."""
    queue = lock_queue(project)
    queue.fresh = 0
    save_counters(queue)


@prepared
def _counters(project: int) -> QuerySet[Queue, Any]:
    return Queue.objects.filter(project=project).values_list("batches", "fresh", "ranking__model_version")


def batch_progress(project: Project) -> dict[str, int | None]:
    batches, fresh, model = first(_counters(project.pk)) or (0, 0, None)
    return {"number": batches + 1, "done": fresh % project.batch_size, "size": project.batch_size, "model": model}
