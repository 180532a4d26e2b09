"""Which sentence a curator gets next. Each query walks an index in order, and stops at the first that is free."""

import random
from datetime import datetime, timedelta
from itertools import accumulate, product
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from annotator.core.prepared_queries import first, prepared
from annotator.corpus.models import Document, Sentence, Split, State
from annotator.curation.models import Assignment, Claim, Priority, Queue, Rank, Revision, Skip
from annotator.projects.models import Member, Project

CLAIM_TIMEOUT = timedelta(minutes=30)
ENOUGH_HELD_OUT = 300
# As many as BioRED's test set has.
ENOUGH_HELD_OUT_ABSTRACTS = 100
HELD_OUT = (Split.VALIDATION, Split.TEST)


def ranked_splits(project: Project) -> tuple[Split, ...]:
    """A lab that wants the relations wants those of its held-out documents too."""
    return tuple(Split) if project.strategy == "likeliest" else (Split.TRAINING,)


def held_out_per_batch(project: Project) -> int:
    """Random sentences seldom hold a target, so a lab that wants the relations gets fewer of them."""
    of_25 = 2 if project.strategy == "likeliest" else 5
    return max(1, project.batch_size * of_25 // 25) if project.schema.whole_documents else of_25


def enough_held_out(project: Project) -> int:
    return ENOUGH_HELD_OUT_ABSTRACTS if project.schema.whole_documents else ENOUGH_HELD_OUT


def claim_cutoff() -> datetime:
    return timezone.now() - CLAIM_TIMEOUT


def unclaimed(sentences: QuerySet[Sentence], since: datetime | None = None) -> QuerySet[Sentence]:
    live = Claim.objects.filter(sentence=OuterRef("pk"), touched__gte=since or claim_cutoff())
    return sentences.filter(~Exists(live))


def pick_next(member: Member, queue: Queue) -> Sentence | None:
    """From a calibration set, or else an overlap sentence that another curator has finished, or else from the pool."""
    arguments = (member.project_id, member.pk, claim_cutoff())
    [(waiting, assigned, wanted)] = _lists_in_use(member.project_id, member.pk)
    if waiting and assigned and (found := _assigned(member.project_id, member.pk)):
        return found[0]
    if waiting and (found := _overlap(*arguments)):
        return found[0]
    if _held_out_is_due(member.project, queue.served) and (found := _held_out(*arguments)):
        return found[0]
    if wanted and (found := _prioritised(*arguments)):
        return found[0]
    if queue.ranking_id and (found := _ranked(*arguments, queue.ranking_id)):
        return found[0]
    return first(_training(*arguments) or _held_out(*arguments))


def needs_annotation_from(member: Member, sentence: Sentence) -> bool:
    row = Sentence.objects.filter(pk=sentence.pk)
    assigned = _awaiting_member(member.pk, row).filter(assignments__member=member)
    return assigned.exists() or _overlap_for(member.pk, row, claim_cutoff()).exists()


def available_to(member: Member, document: Document) -> set[int]:
    """The ids of a document's sentences that the member has claimed, or that the queue could serve them now."""
    since, sentences = claim_cutoff(), _not_skipped(member.project_id, member.pk).filter(document=document)
    kinds = (
        unclaimed(sentences.filter(state=State.OPEN), since),
        _overlap_for(member.pk, sentences, since),
        _awaiting_member(member.pk, sentences).filter(assignments__member=member),
        sentences.filter(claims__member=member, state__in=[State.OPEN, State.WAITING]),
    )
    return {pk for kind in kinds for pk in kind.values_list("pk", flat=True)}


def _awaiting_member(member: int, sentences: QuerySet[Sentence]) -> QuerySet[Sentence]:
    """The sentences that need another annotation, and that this member has neither annotated nor claimed."""
    mine = Q(sentence=OuterRef("pk"), member=member)
    # A subquery, because PostgreSQL may answer NOT EXISTS by reading all that the member has ever labelled.
    own = Subquery(Revision.objects.current().filter(mine).values("pk"))
    waiting = sentences.filter(~Exists(Claim.objects.filter(mine)), state=State.WAITING)
    return waiting.alias(own=own).filter(own__isnull=True)


def _overlap_for(member: int, sentences: QuerySet[Sentence], since: datetime) -> QuerySet[Sentence]:
    in_a_set = Exists(Assignment.objects.filter(sentence=OuterRef("pk")))
    return unclaimed(_awaiting_member(member, sentences).filter(~in_a_set), since)


def _with_document(**wanted: Any) -> QuerySet[Sentence]:
    return Sentence.objects.select_related("document").filter(**wanted)


def _first_at_random(sentences: QuerySet[Sentence]) -> Subquery:
    return Subquery(sentences.order_by("rank").values("pk")[:1])


def _first_listed(listed: QuerySet[Any], order: str, among: QuerySet[Sentence]) -> Subquery:
    # Starts from the short list. Starting from the sentences, SQLite would scan them all.
    there = Exists(among.filter(pk=OuterRef("sentence")))
    return Subquery(listed.filter(there).order_by(order).values("sentence")[:1])


def _not_skipped(project: int, member: int) -> QuerySet[Sentence]:
    skips = Skip.objects.not_withdrawn().filter(sentence=OuterRef("pk"), member=member)
    return Sentence.objects.of(project).filter(~Exists(skips))


def _pool(project: int, member: int, since: datetime) -> QuerySet[Sentence]:
    return unclaimed(_not_skipped(project, member).filter(state=State.OPEN), since)


@prepared
def _lists_in_use(project: int, member: int) -> QuerySet[Queue, Any]:
    """Whether any sentence is waiting, assigned or prioritised. It saves queries that PostgreSQL is slow to plan."""
    waiting = _first_at_random(_awaiting_member(member, Sentence.objects.filter(project=project)))
    lists = Assignment.objects.filter(member=member), Priority.objects.filter(project=project)
    return Queue.objects.filter(project=project).values_list(waiting, *map(Exists, lists))


@prepared
def _assigned(project: int, member: int) -> QuerySet[Sentence]:
    due = _awaiting_member(member, _not_skipped(project, member))
    return _with_document(pk=_first_listed(Assignment.objects.filter(member=member), "sentence__rank", due))


@prepared
def _overlap(project: int, member: int, since: datetime) -> QuerySet[Sentence]:
    return _with_document(pk=_first_at_random(_overlap_for(member, _not_skipped(project, member), since)))


@prepared
def _prioritised(project: int, member: int, since: datetime) -> QuerySet[Sentence]:
    return _with_document(
        pk=_first_listed(Priority.objects.filter(project=project), "-pk", _pool(project, member, since))
    )


@prepared
def _ranked(project: int, member: int, since: datetime, ranking: int) -> QuerySet[Sentence]:
    return _with_document(
        pk=_first_listed(Rank.objects.filter(ranking=ranking), "position", _pool(project, member, since))
    )


@prepared
def _training(project: int, member: int, since: datetime) -> QuerySet[Sentence]:
    return _with_document(pk=_first_at_random(_pool(project, member, since).filter(split=Split.TRAINING)))


@prepared
def _held_out(project: int, member: int, since: datetime) -> QuerySet[Sentence]:
    pool = _pool(project, member, since)
    return _with_document(pk__in=[_first_at_random(pool.filter(split=split)) for split in HELD_OUT]).order_by("rank")[
        :1
    ]


def _held_out_is_due(project: Project, served: int) -> bool:
    """Held-out sentences start in the second batch, so the first model comes sooner. Random slots disguise them."""
    if served < project.batch_size:
        return False
    drawn = held_out_per_batch(project)
    length = project.batch_size + drawn
    batch, slot = divmod(served - project.batch_size, length)
    if slot not in random.Random(f"{project.salt}:{batch}").sample(range(length), drawn):
        return False
    kinds = product((State.GOLD, State.WAITING, State.DISPUTED), HELD_OUT)
    counts = accumulate(len(_labelled_held_out(project.pk, state, split)) for state, split in kinds)
    return all(count < enough_held_out(project) for count in counts)


@prepared
def _labelled_held_out(project: int, state: str, split: str) -> QuerySet[Sentence, int]:
    # One state and split at a time, in index order. For all at once, PostgreSQL reads every labelled sentence.
    sentences = Sentence.objects.of(project).filter(state=state, split=split, out_of_turn=False)
    return sentences.order_by("rank").values_list("pk", flat=True)[:ENOUGH_HELD_OUT]
