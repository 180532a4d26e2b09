"""Sentences that a lead wants labelled before the rest of the pool.

Held-out sentences are never among them: the test figures and the count of unfound relations need a random sample.
"""

from collections.abc import Iterable, Sequence

import msgspec
from django.db.models import QuerySet

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.curation.models import Priority
from annotator.curation.queue.order import HELD_OUT
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member, Project
from ml.errors import InputError

MAX_SENT = 2000


class SentToFront(msgspec.Struct):
    """Counts of sentences. Those `held_out` to test the model stay where they are, as do those out of the pool."""

    sent: int
    held_out: int


def send_to_front(lead: Member, sentence: Sentence) -> None:
    """Serves the sentence before the ranked ones, and before those sent earlier. Refuses a held-out sentence."""
    with locked_for_save(lead, sentence, LEADS):
        if sentence.state != State.OPEN:
            raise InputError(
                f"This {lead.project.noun} has left the pool: it has been labelled, or is in a calibration set."
            )
        if sentence.split in HELD_OUT:
            raise InputError(f"This {lead.project.noun} is held out to measure the model, so it is served at random.")
        _put_first(lead.project, [sentence.pk])


def send_all_to_front(lead: Member, ids: Iterable[int]) -> SentToFront:
    """They are served in this order. One that is labelled meanwhile does no harm, as the queue passes over it."""
    pool, sent, held_out = Sentence.objects.of(lead.project).filter(state=State.OPEN), [], 0
    for chunk in chunks(ids):
        splits = dict(pool.filter(pk__in=chunk).values_list("pk", "split"))
        sent += [pk for pk in chunk if pk in splits and splits[pk] not in HELD_OUT]
        held_out += sum(split in HELD_OUT for split in splits.values())
        if len(sent) > MAX_SENT:
            raise InputError(
                f"At most {MAX_SENT:,} {lead.project.noun}s can go to the front at once. Narrow the search."
            )
    with locked_for_save(lead, roles=LEADS):
        # An import may have been undone while this waited for the lock.
        there = {pk for chunk in chunks(sent) for pk in pool.filter(pk__in=chunk).values_list("pk", flat=True)}
        _put_first(lead.project, [pk for pk in sent if pk in there])
    return SentToFront(len(there), held_out)


def _put_first(project: Project, ids: Sequence[int]) -> None:
    priorities = Priority.objects.filter(project=project)
    priorities.exclude(sentence__state=State.OPEN).delete()
    for chunk in chunks(ids):
        priorities.filter(sentence__in=chunk).delete()
    # The newest row is served first.
    Priority.objects.bulk_create(Priority(project=project, sentence_id=pk) for pk in reversed(ids))


def at_the_front(project: Project) -> QuerySet[Priority]:
    return Priority.objects.filter(project=project, sentence__state=State.OPEN, sentence__source__published=True)


def clear_front(lead: Member) -> None:
    """The sentences go back to their places in the queue's own order."""
    with locked_for_save(lead, roles=LEADS):
        Priority.objects.filter(project=lead.project).delete()
