"""The order in which sentences are read: the queue's, mixed with the gold that weighs and scores the source."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.models import Priority, Queue, Rank
from annotator.curation.queue.order import HELD_OUT, enough_held_out, held_out_per_batch, ranked_splits
from annotator.projects.models import Project

# How many sentences of the queue a run that keeps ahead of the curators has read.
AHEAD, ABSTRACTS_AHEAD = 100, 25
POOL_PER_GOLD = 3


def read_ahead(project: Project) -> int:
    return ABSTRACTS_AHEAD if project.schema.whole_documents else AHEAD


def reading_order(project: Project, skipped: set[int], *, ahead_only: bool = False) -> list[int]:
    """Sentence ids. One that awaits a curator or a verdict is left until it is gold, as its mentions may change."""

    def kept(ids: Iterable[int]) -> Iterator[int]:
        return (pk for pk in ids if pk not in skipped)

    sentences = Sentence.objects.of(project).order_by("rank")
    gold = sentences.filter(state=State.GOLD)
    enough_gold = [
        _ids(gold.filter(split=split), enough_held_out(project))
        for split in (Split.VALIDATION, Split.TEST, Split.TRAINING)
    ]
    in_turn = (pk for turn in zip_longest(*enough_gold) for pk in turn if pk is not None)
    limit = read_ahead(project) if ahead_only else None
    pool = list(kept(islice(_queue(project, limit), limit)))
    # A lab's earlier gold must not use up the limit of a run that is meant to last as long as the curators work.
    some_gold = islice(kept(in_turn), len(pool) // POOL_PER_GOLD if ahead_only else None)
    front = _interleave(iter(pool), POOL_PER_GOLD, some_gold, 1)
    rest = () if ahead_only else chain(_ids(gold), _ids(sentences.filter(state=State.OPEN, split__in=HELD_OUT)))
    return list(dict.fromkeys(chain(front, kept(rest))))


def _queue(project: Project, limit: int | None) -> Iterator[int]:
    """As curators are served, with a few held-out sentences for each batch."""
    unlabelled = Sentence.objects.of(project).filter(state=State.OPEN).order_by("rank")
    is_open = Exists(unlabelled.filter(pk=OuterRef("sentence")))
    ranking = Queue.objects.filter(project=project).values_list("ranking", flat=True).first()
    listed: list[QuerySet[Any]] = [Priority.objects.filter(project=project).order_by("-pk")]
    listed += [Rank.objects.filter(ranking=ranking).order_by("position")] if ranking else []
    first = (pk for rows in listed for pk in rows.filter(is_open).values_list("sentence", flat=True)[:limit])
    ranked = dict.fromkeys(chain(first, _ids(unlabelled.filter(split__in=ranked_splits(project)), limit)))
    held_out = _ids(unlabelled.filter(split__in=HELD_OUT), enough_held_out(project))
    return _interleave(iter(ranked), project.batch_size, iter(held_out), held_out_per_batch(project))


def _ids(sentences: QuerySet[Sentence], limit: int | None = None) -> list[int]:
    return list(sentences.values_list("pk", flat=True)[:limit])


def _interleave(first: Iterator[int], of_first: int, second: Iterator[int], of_second: int) -> Iterator[int]:
    while turn := [*islice(first, of_first), *islice(second, of_second)]:
        yield from turn
