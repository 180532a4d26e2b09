"""What a request read before it got the queue's lock may have changed while it waited, so a save reads it again."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet, Subquery
from django.dispatch import receiver
from django.http import Http404

from annotator.core.prepared_queries import first, prepared
from annotator.corpus.models import Sentence
from annotator.curation.models import Queue
from annotator.curation.queue.batches import lock_queue, locked_queue
from annotator.projects.access import CURATORS, check_role
from annotator.projects.archiving import check_not_archived, project_closed
from annotator.projects.models import Member, Project, Role


@prepared
def _now(member: int, sentence: int) -> QuerySet[Member, Any]:
    published = Sentence.objects.filter(pk=sentence, source__published=True)
    columns = (Subquery(published.values(name)) for name in ("state", "needed"))
    members = Member.objects.filter(pk=member, removed=False)
    return members.values_list("role", "project__archived", "project__schema_json", *columns)


def recheck_access(member: Member, sentence: Sentence | None = None, roles: Collection[Role] = CURATORS) -> None:
    """For a caller that holds the queue's lock. Refuses, or brings the member, project and sentence up to date."""
    row = first(_now(member.pk, sentence.pk if sentence else 0))
    if row is None:
        raise Http404("You are no longer a member of this project.")
    member.role, member.project.archived, member.project.schema_json, state, needed = row
    check_role(member, roles)
    check_not_archived(member.project)
    if sentence:
        if state is None:
            raise Http404("There is no such sentence. Its import has been undone.")
        sentence.state, sentence.needed = state, needed


@contextmanager
def locked_for_save(
    member: Member, sentence: Sentence | None = None, roles: Collection[Role] = CURATORS
) -> Iterator[Queue]:
    """A transaction in which the member may still work on the sentence, and `member.project.schema` is today's."""
    with locked_queue(member.project) as queue:
        recheck_access(member, sentence, roles)
        yield queue


@receiver(project_closed)
def _wait_for_saves(project: Project, **_: Any) -> None:
    """So that a save which passed its check just before the project closed is in by the time that the lead is told."""

    @transaction.atomic
    def wait() -> None:
        # A deleted project's rows are on their way out, whatever is saved.
        if Project.objects.filter(pk=project.pk).exists():
            lock_queue(project)

    # Not inside the closing transaction, which holds the project's row: saves lock the queue first.
    transaction.on_commit(wait)
