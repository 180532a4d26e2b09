"""The measures that the causal models are judged by. Importable without torch."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ml.markup import Span


class MatchCounts(NamedTuple):
    found: int = 0
    called: int = 0
    wanted: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.called + self.wanted, 1)

    def figures(self) -> dict[str, float]:
        precision, recall = self.found / max(self.called, 1), self.found / max(self.wanted, 1)
        return {"precision": precision, "recall": recall, "f1": self.f1, "support": self.wanted}


def sum_counts(tallies: Iterable[MatchCounts]) -> MatchCounts:
    return MatchCounts(*map(sum, zip(*tallies, strict=True)))


def exact_matches(called: Set[object], wanted: Set[object]) -> MatchCounts:
    return MatchCounts(len(called & wanted), len(called), len(wanted))


def overlap_matches(called: Sequence[Span], wanted: Sequence[Span], least: float) -> MatchCounts:
    """One to one, best first, where overlap over union is at least `least` and more than nothing."""
    overlaps = sorted(
        ((min(ours[1], theirs[1]) - max(ours[0], theirs[0])) / (max(*ours, *theirs) - min(*ours, *theirs)), i, j)
        for i, ours in enumerate(called)
        for j, theirs in enumerate(wanted)
    )
    matched: dict[int, int] = {}
    for overlap, i, j in reversed(overlaps):
        if overlap > 0 and overlap >= least and i not in matched and j not in matched.values():
            matched[i] = j
    return MatchCounts(len(matched), len(called), len(wanted))
