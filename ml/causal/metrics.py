"""The measures that the causal models are judged by. Importable without torch."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ml.markup import Span


class Tally(NamedTuple):
    found: int = 0
    called: int = 0
    wanted: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.called + self.wanted, 1)

    def figures(self) -> dict[str, float]:
        precision, recall = self.found / max(self.called, 1), self.found / max(self.wanted, 1)
        return {"precision": precision, "recall": recall, "f1": self.f1, "support": self.wanted}


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def exactly(called: Set[object], wanted: Set[object]) -> Tally:
    return Tally(len(called & wanted), len(called), len(wanted))


def by_overlap(called: Sequence[Span], wanted: Sequence[Span], least: float) -> Tally:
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
    return Tally(len(matched), len(called), len(wanted))
