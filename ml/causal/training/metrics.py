"""Precision, recall and F1 by exact match or by overlap."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ml.markup import Span
from ml.nn.evaluation import precision_recall_f1


class MatchCounts(NamedTuple):
    matched: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def f1(self) -> float:
        return self.figures()["f1"]

    def figures(self) -> dict[str, float]:
        scores = precision_recall_f1(self.matched, self.predicted, self.gold)
        return {name: score or 0.0 for name, score in scores.items()} | {"support": self.gold}


def sum_counts(counts: Iterable[MatchCounts]) -> MatchCounts:
    return MatchCounts(*map(sum, zip(*counts, strict=True)))


def exact_matches(predicted: Set[object], gold: Set[object]) -> MatchCounts:
    return MatchCounts(len(predicted & gold), len(predicted), len(gold))


def overlap_matches(predicted: Sequence[Span], gold: Sequence[Span], min_overlap: float) -> MatchCounts:
    """Matches spans one to one, best first, if their intersection over union is above 0 and at least `min_overlap`."""
    overlaps = sorted(
        ((min(ours[1], theirs[1]) - max(ours[0], theirs[0])) / (max(*ours, *theirs) - min(*ours, *theirs)), i, j)
        for i, ours in enumerate(predicted)
        for j, theirs in enumerate(gold)
    )
    pairs: dict[int, int] = {}
    for overlap, i, j in reversed(overlaps):
        if overlap > 0 and overlap >= min_overlap and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return MatchCounts(len(pairs), len(predicted), len(gold))
