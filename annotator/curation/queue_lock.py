"""The queue lock. Claims, submissions and verdicts lock their project's `Queue` row, so they happen one at a time.

A member's save uses `locked_for_save`. Code that already has a transaction, such as a job, calls `lock_queue`.
"""

import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, Func, QuerySet, Subquery
from django.dispatch import receiver
from django.http import Http404

from annotator.core.prepared_queries import first, prepared
from annotator.corpus.models import Sentence
from annotator.curation.models import Queue
from annotator.projects.access import CURATORS, check_role
from annotator.projects.archiving import check_not_archived, project_closed
from annotator.projects.models import Member, Project, Role

_sqlite_thread_lock = threading.Lock()
# Any number that no other advisory lock uses.
_ADVISORY_LOCK_CLASS = 1


@prepared
def _row_lock(project: int) -> QuerySet[Queue]:
    return Queue.objects.select_for_update().filter(project=project)


@prepared
def _advisory_then_row_lock(project: int) -> QuerySet[Queue]:
    line = Func(_ADVISORY_LOCK_CLASS, project, function="pg_advisory_xact_lock", output_field=Field())
    return Queue.objects.select_for_update().alias(line=line).filter(project=project, line__isnull=False)


def lock_queue(project: Project) -> Queue:
    """Holds the lock until the caller's transaction ends."""
    return first(_row_lock(project.pk)) or Queue.objects.select_for_update().get_or_create(project=project)[0]


@contextmanager
def locked_queue(project: Project) -> Iterator[Queue]:
    """A transaction that holds the lock, with waiting curators served in the order that they came.

    Neither database is fair by itself. SQLite's waiters sleep longer after each try, so a process's threads queue for a
    thread lock first. PostgreSQL's waiters race for each new version of the row, so they queue for an advisory lock.
    A caller that is already in a transaction may hold the row lock, so it skips those, or it could deadlock.
    """
    vendor = None if connection.in_atomic_block else connection.vendor
    with _sqlite_thread_lock if vendor == "sqlite" else nullcontext(), transaction.atomic():
        queue = first(_advisory_then_row_lock(project.pk)) if vendor == "postgresql" else None
        yield queue or lock_queue(project)


@contextmanager
def locked_queue_unflushed(project: Project) -> Iterator[Queue]:
    """Like `locked_queue`, but the commit does not wait for the disk. Use it for claims, never for a person's work.

    The next save flushes it. If the database's machine dies before that, the claim is lost, as if it had timed out.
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


@contextmanager
def locked_for_save(
    member: Member, sentence: Sentence | None = None, roles: Collection[Role] = CURATORS
) -> Iterator[Queue]:
    """Takes the lock, and checks that the member may still work on the sentence. Their project's schema is current."""
    with locked_queue(member.project) as queue:
        recheck_access(member, sentence, roles)
        yield queue


@prepared
def _current_access(member: int, sentence: int) -> QuerySet[Member, Any]:
    published = Sentence.objects.filter(pk=sentence, source__published=True)
    columns = (Subquery(published.values(name)) for name in ("state", "needed"))
    members = Member.objects.filter(pk=member, removed=False)
    return members.values_list("role", "project__archived", "project__schema_json", *columns)


def recheck_access(member: Member, sentence: Sentence | None = None, roles: Collection[Role] = CURATORS) -> None:
    """Refreshes the member, project and sentence, which may have changed while the request waited for the lock."""
    row = first(_current_access(member.pk, sentence.pk if sentence else 0))
    if row is None:
        raise Http404("You are no longer a member of this project.")
    member.role, member.project.archived, member.project.schema_json, state, needed = row
    check_role(member, roles)
    check_not_archived(member.project)
    if sentence:
        if state is None:
            raise Http404(f"There is no such {member.project.noun}. Its import has been undone.")
        sentence.state, sentence.needed = state, needed


@receiver(project_closed)
def _wait_for_saves(project: Project, **_: Any) -> None:
    """A save may have passed its check just before the project was archived. It finishes before the lead is told."""

    @transaction.atomic
    def wait() -> None:
        # A deleted project's rows are about to be removed, whatever is saved.
        if Project.objects.filter(pk=project.pk).exists():
            lock_queue(project)

    # After the closing transaction, which holds the project's row. Saves lock the queue first, so it could deadlock.
    transaction.on_commit(wait)
