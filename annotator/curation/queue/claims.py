"""Holding a sentence, so that nobody else is given it."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.core.prepared_queries import Update, first, prepared, prepared_delete, prepared_update
from annotator.corpus.models import Sentence, State
from annotator.curation.models import Claim
from annotator.curation.queue.batches import save_counters
from annotator.curation.queue.order import needs_annotation_from, pick_next, unclaimed
from annotator.curation.queue.overlap import decide_overlap
from annotator.curation.queue_lock import locked_for_save, locked_queue_unflushed, recheck_access
from annotator.curation.starting_mentions import mark_opened
from annotator.projects.models import Member


@prepared
def _sentences(project: int, sentence: int) -> QuerySet[Sentence]:
    return Sentence.objects.of(project).select_related("document").filter(pk=sentence)


def sentence_or_404(member: Member, sentence_id: int) -> Sentence:
    # A larger number would overflow in the database.
    if sentence_id < 2**63 and (found := first(_sentences(member.project_id, sentence_id))):
        return found
    raise Http404("There is no such sentence.")


def claim_next(member: Member, *, count: int = 1) -> list[Sentence]:
    """The member's open claims, topped up to `count`. A lapsed claim that nobody took is theirs again."""
    with locked_queue_unflushed(member.project) as queue:
        recheck_access(member)
        held = _renewed(member, count)
        while len(held) < count and (sentence := pick_next(member, queue)):
            if sentence.state == State.OPEN:
                queue.served += 1
                save_counters(queue)
                decide_overlap(member.project, sentence)
            _hold(member, sentence)
            # Serving it would, in a transaction of its own.
            mark_opened(sentence)
            held.append(sentence)
    return held


@prepared
def _claims(member: int) -> QuerySet[Claim]:
    # The claims of an import that is being undone go only with its sentences, a moment later.
    claims = Claim.objects.filter(member=member, sentence__source__published=True)
    return claims.select_related("sentence__document").order_by("pk")


@prepared_update
def _touch(member: int, sentence: int, now: datetime) -> Update:
    return Claim.objects.filter(member=member, sentence=sentence), {"touched": now}


def _renewed(member: Member, count: int) -> list[Sentence]:
    held = []
    for claim in _claims(member.pk):
        if claim.sentence.state in (State.OPEN, State.WAITING):
            held.append(claim.sentence)
        else:
            # An import, or a late submission, finished it meanwhile.
            claim.delete()
    for sentence in held[:count]:
        _touch(member.pk, sentence.pk, timezone.now())
    return held[:count]


def claim_chosen(member: Member, sentence: Sentence) -> bool:
    """Holds a sentence that the member opened by choice, in place of their look-ahead. False if it is not for them."""
    with locked_for_save(member, sentence):
        return _claim_chosen(member, sentence)


def _claim_chosen(member: Member, sentence: Sentence) -> bool:
    if member.claims.filter(sentence=sentence).exists():
        return True
    row = Sentence.objects.filter(pk=sentence.pk)
    if unclaimed(row.filter(state=State.OPEN)).exists():
        decide_overlap(member.project, sentence)
    elif not needs_annotation_from(member, sentence):
        return False
    member.claims.exclude(pk__in=list(member.claims.order_by("pk").values_list("pk", flat=True)[:1])).delete()
    _hold(member, sentence)
    return True


@prepared_delete
def _release(sentence: int) -> QuerySet[Claim]:
    return Claim.objects.filter(sentence=sentence)


def _hold(member: Member, sentence: Sentence) -> None:
    # Only a calibration sentence is held by several people at once; any other claim on it has lapsed.
    if sentence.state == State.OPEN or not sentence.assignments.exists():
        _release(sentence.pk)
    Claim.objects.create(sentence=sentence, member=member, touched=timezone.now())
