"""Calibration sets: sentences that a whole team labels, blind, to see whether it reads the guidelines alike."""

from collections.abc import Collection

from django.db import transaction

from annotator.corpus.models import Sentence, State
from annotator.curation.models import Assignment, Calibration, Claim, Exposure, Skip
from annotator.curation.queue.batches import lock_queue
from annotator.curation.queue.order import unclaimed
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
    # Not one that somebody has had help with, or would never be served.
    unseen = pool.exclude(pk__in=Exposure.objects.values("sentence")).exclude(pk__in=Skip.objects.values("sentence"))
    ids = list(unseen.order_by("rank").values_list("pk", flat=True)[:size])
    if len(ids) < size:
        raise InputError(
            f"The pool has only {len(ids)} unlabelled sentences that are free. Import more, or take fewer."
        )
    calibration = project.calibrations.create(name=name, guidelines=project.guidelines.latest())
    Claim.objects.filter(sentence__in=ids).delete()
    Sentence.objects.filter(pk__in=ids).update(state=State.WAITING, needed=len(participants))
    Assignment.objects.bulk_create(
        Assignment(calibration=calibration, sentence_id=pk, member=member) for pk in ids for member in participants
    )
    return calibration
