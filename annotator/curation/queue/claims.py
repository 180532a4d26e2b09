"""Claims: reserving a sentence for one curator, so that nobody else is served it."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.core.prepared_queries import Update, first, prepared, prepared_delete, prepared_update
from annotator.corpus.models import Document, Sentence, State
from annotator.curation.models import Claim
from annotator.curation.queue.batches import save_counters
from annotator.curation.queue.order import available_to, needs_annotation_from, pick_next, unclaimed
from annotator.curation.queue.overlap import decide_overlap
from annotator.curation.queue.random_sample import record_turn
from annotator.curation.queue_lock import locked_for_save, locked_queue_unflushed, recheck_access
from annotator.curation.starting_mentions import mark_opened
from annotator.projects.models import Member


@prepared
def _sentence_by_id(project: int, sentence: int) -> QuerySet[Sentence]:
    return Sentence.objects.of(project).select_related("document").filter(pk=sentence)


def sentence_or_404(member: Member, sentence_id: int) -> Sentence:
    # A larger number would overflow in the database.
    if sentence_id < 2**63 and (found := first(_sentence_by_id(member.project_id, sentence_id))):
        return found
    raise Http404(f"There is no such {member.project.noun}.")


def claim_next(member: Member, *, count: int = 1) -> list[Sentence]:
    """The member's claimed sentences, topped up to `count`. An expired claim is renewed if nobody else took it."""
    with locked_queue_unflushed(member.project) as queue:
        recheck_access(member)
        claimed = _renew_claims(member, count)
        while len(claimed) < count and (sentence := pick_next(member, queue)):
            if sentence.state == State.OPEN:
                queue.served += 1
                save_counters(queue)
            _serve(member, sentence)
            claimed.append(sentence)
    return claimed


@prepared
def _claims(member: int) -> QuerySet[Claim]:
    # While an import is being undone, its sentences are unpublished but their claims still exist.
    claims = Claim.objects.filter(member=member, sentence__source__published=True)
    return claims.select_related("sentence__document").order_by("pk")


@prepared_update
def _renew(member: int, sentence: int, now: datetime) -> Update:
    return Claim.objects.filter(member=member, sentence=sentence), {"touched": now}


def _renew_claims(member: Member, count: int) -> list[Sentence]:
    claimed = []
    for claim in _claims(member.pk):
        if claim.sentence.state in (State.OPEN, State.WAITING):
            claimed.append(claim.sentence)
        else:
            # An import, or a late submission, finished it meanwhile.
            claim.delete()
    for sentence in claimed[:count]:
        _renew(member.pk, sentence.pk, timezone.now())
    return claimed[:count]


def claim_chosen(member: Member, sentence: Sentence) -> bool:
    """Claims a sentence that the member chose, in place of their look-ahead. False if it needs no work from them."""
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
    _create_claim(member, sentence)
    return True


def claim_first_of(member: Member, document: Document, ids: Sequence[int], *, count: int) -> list[Sentence]:
    """Claims the first `count` of these sentences of a document that the member can label, in place of their
    look-ahead. The caller must hold the queue lock."""
    available = available_to(member, document)
    wanted = [pk for pk in ids if pk in available][:count]
    held = dict(member.claims.order_by("pk").values_list("sentence", "sentence__document"))
    # Their oldest claim on another document may be on screen in another tab.
    elsewhere = [pk for pk, document_id in held.items() if document_id != document.pk][:1]
    member.claims.exclude(sentence__in=[*wanted, *elsewhere]).delete()
    claimed = [sentence_or_404(member, pk) for pk in wanted]
    for sentence in claimed:
        if sentence.pk in held:
            _renew(member.pk, sentence.pk, timezone.now())
        else:
            _serve(member, sentence)
    return claimed


def _serve(member: Member, sentence: Sentence) -> None:
    """Claims a sentence that the member is about to be sent."""
    if sentence.state == State.OPEN:
        decide_overlap(member.project, sentence)
    _create_claim(member, sentence)
    # Done here, because `editor_payload` would otherwise need a second transaction for it.
    mark_opened(member.project, sentence)


@prepared_delete
def _delete_claims(sentence: int) -> QuerySet[Claim]:
    return Claim.objects.filter(sentence=sentence)


def _create_claim(member: Member, sentence: Sentence) -> None:
    # Only a calibration sentence can have several claims at once. On other sentences, an earlier claim has expired.
    if sentence.state == State.OPEN or not sentence.assignments.exists():
        _delete_claims(sentence.pk)
    Claim.objects.create(sentence=sentence, member=member, touched=timezone.now())
    if sentence.state == State.OPEN:
        record_turn(member.project, sentence)
