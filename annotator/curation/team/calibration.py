"""Calibration sets: sentences that a whole team labels, blind, to see whether it reads the guidelines alike."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.core.chunks import ids_of
from annotator.corpus.models import Sentence, State
from annotator.curation.gold import read_annotated, store_states
from annotator.curation.models import Assignment, Calibration, Claim, Exposure, Revision, Skip
from annotator.curation.queue.order import unclaimed
from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Member, Project
from ml.errors import InputError

MAX_SIZE = 500


@transaction.atomic
def start_calibration(project: Project, name: str, size: int, participants: Collection[Member]) -> Calibration:
    """Takes sentences from the pool at random. They come before any others in each participant's queue."""
    if len(participants) < 2:
        raise InputError("A calibration set needs at least two people.")
    lock_queue(project)
    if project.calibrations.filter(name__iexact=name).exists():
        raise InputError(f"There is already a set called {name!r}.")
    pool = unclaimed(Sentence.objects.of(project).filter(state=State.OPEN))
    # Leaves out sentences that somebody has had help with, or has skipped and so would never be served.
    unseen = pool.exclude(pk__in=Exposure.objects.values("sentence")).exclude(pk__in=Skip.objects.values("sentence"))
    ids = list(unseen.order_by("rank").values_list("pk", flat=True)[:size])
    if len(ids) < size:
        raise InputError(
            f"The pool has only {len(ids)} unlabelled {project.noun}s that are free. Import more, or take fewer."
        )
    calibration = project.calibrations.create(name=name, guidelines=project.guidelines.latest())
    Claim.objects.filter(sentence__in=ids).delete()
    Sentence.objects.filter(pk__in=ids).update(state=State.WAITING, needed=len(participants))
    Assignment.objects.bulk_create(
        Assignment(calibration=calibration, sentence_id=pk, member=member) for pk in ids for member in participants
    )
    return calibration


def outstanding(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    done = Revision.objects.current().filter(sentence=OuterRef("sentence"), member=OuterRef("member"))
    return assignments.filter(~Exists(done))


@transaction.atomic
def close_calibration(calibration: Calibration) -> None:
    """Drops the outstanding assignments. Labelled sentences need no more annotations; the rest rejoin the pool."""
    project = calibration.project
    lock_queue(project)
    dropped = outstanding(calibration.assignments.all())
    unfinished = Sentence.objects.filter(pk__in=dropped.values("sentence"), state=State.WAITING)
    affected = read_annotated(ids_of(unfinished))
    Claim.objects.filter(Exists(dropped.filter(sentence=OuterRef("sentence"), member=OuterRef("member")))).delete()
    if dropped.delete()[0]:
        Calibration.objects.filter(pk=calibration.pk).update(closed=timezone.now())
    for annotated in affected:
        annotated.needed = len(annotated.annotations) or 1
        state = State.WAITING if annotated.annotations else State.OPEN
        Sentence.objects.filter(pk=annotated.id).update(needed=annotated.needed, state=state)
    store_states(project, affected)
