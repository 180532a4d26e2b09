"""Which sentence a curator gets next."""

import random
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.batches import lock_queue
from annotator.curation.models import Assignment, Claim, Priority, Queue, Revision, Skip
from annotator.projects.models import Member, Project
from ml.errors import InputError

CLAIM_LAPSES = timedelta(minutes=30)
RIDE_ALONG = 5
ENOUGH_HELD_OUT = 300
HELD_OUT = (Split.VALIDATION, Split.TEST)


def unclaimed(sentences: QuerySet[Sentence]) -> QuerySet[Sentence]:
    live = Claim.objects.filter(sentence=OuterRef("pk"), touched__gte=timezone.now() - CLAIM_LAPSES)
    return sentences.filter(~Exists(live))


@transaction.atomic
def send_to_front(lead: Member, sentence: Sentence) -> None:
    """Ahead of the ranking, and of what was sent before. Held-out sentences keep their random places."""
    lock_queue(lead.project)
    sentence.refresh_from_db(fields=["state"])
    if sentence.state != State.OPEN:
        raise InputError("This sentence has left the pool: it has been labelled, or is in a calibration set.")
    if sentence.split in HELD_OUT:
        raise InputError("This sentence is held out to measure the model, so it is served at random.")
    priorities = Priority.objects.filter(project=lead.project)
    priorities.filter(Q(sentence=sentence) | ~Q(sentence__state=State.OPEN)).delete()
    priorities.create(project=lead.project, sentence=sentence)


def pick(member: Member, queue: Queue) -> Sentence | None:
    sentences = Sentence.objects.of(member.project).select_related("document")
    sentences = sentences.filter(~Exists(Skip.objects.filter(sentence=OuterRef("pk"), member=member)))
    return waiting_for(member, sentences) or _from_pool(unclaimed(sentences.filter(state=State.OPEN)), member, queue)


def waiting_for(member: Member, sentences: QuerySet[Sentence]) -> Sentence | None:
    """A calibration sentence, or else an overlap sentence that another curator has finished."""
    waiting = sentences.filter(state=State.WAITING)
    if not Sentence.objects.filter(project=member.project, state=State.WAITING).exists():
        return None
    mine = Q(sentence=OuterRef("pk"), member=member)
    waiting = waiting.filter(~Exists(Revision.objects.current().filter(mine)), ~Exists(Claim.objects.filter(mine)))
    assigned = waiting.filter(Exists(Assignment.objects.filter(mine)))
    overlap = unclaimed(waiting.filter(~Exists(Assignment.objects.filter(sentence=OuterRef("pk")))))
    return assigned.order_by("rank").first() or overlap.order_by("rank").first()


def _from_pool(pool: QuerySet[Sentence], member: Member, queue: Queue) -> Sentence | None:
    if _held_out_is_due(member.project, queue.served):
        return _held_out(pool) or _training(pool, queue)
    return _training(pool, queue) or _held_out(pool)


def _training(pool: QuerySet[Sentence], queue: Queue) -> Sentence | None:
    # From the few priorities: starting from the pool, SQLite would walk all of it.
    sent = Priority.objects.filter(Exists(pool.filter(pk=OuterRef("sentence"))), project=queue.project_id)
    if wanted := sent.select_related("sentence__document").order_by("-pk").first():
        return wanted.sentence
    ranked = queue.ranking_id and pool.filter(ranks__ranking=queue.ranking_id).order_by("ranks__position").first()
    return ranked or pool.filter(split=Split.TRAINING).order_by("rank").first()


def _held_out(pool: QuerySet[Sentence]) -> Sentence | None:
    firsts = [pool.filter(split=split).order_by("rank").first() for split in HELD_OUT]
    return min(filter(None, firsts), key=lambda sentence: sentence.rank, default=None)


def _held_out_is_due(project: Project, served: int) -> bool:
    """A batch's five are scattered through the next one: the first model comes sooner, and nobody can count them."""
    if served < project.batch_size:
        return False
    length = project.batch_size + RIDE_ALONG
    batch, slot = divmod(served - project.batch_size, length)
    if slot not in random.Random(f"{project.salt}:{batch}").sample(range(length), RIDE_ALONG):
        return False
    done = Sentence.objects.of(project).filter(
        split__in=HELD_OUT, state__in=[State.GOLD, State.WAITING, State.DISPUTED]
    )
    return done[:ENOUGH_HELD_OUT].count() < ENOUGH_HELD_OUT
