"""A model's probabilities for every pair of some sentences, and the labels that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from ml.markup import Example, Relation, pairs_of
from ml.relations.classes import Classes, target_mask


def pair_offsets(examples: Sequence[Example]) -> np.ndarray:
    """Example i has the rows from offsets[i] to offsets[i + 1] of any array with a row for each pair."""
    return np.cumsum([0, *(comb(len(example.markup.mentions), 2) for example in examples)])


def max_per_example(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The highest value among each example's pairs; minus infinity where it has none."""
    best = np.full(len(offsets) - 1, -np.inf)
    paired = np.flatnonzero(np.diff(offsets))
    best[paired] = np.maximum.reduceat(values, offsets[paired])
    return best


@dataclass(frozen=True, eq=False)
class Scores:
    examples: Sequence[Example]
    classes: Classes
    # A row for each pair, in the order of `pairs_of`, example after example; a column for each class.
    probabilities: np.ndarray
    threshold: float = 0.5

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def offsets(self) -> np.ndarray:
        return pair_offsets(self.examples)

    @cached_property
    def target(self) -> np.ndarray:
        """Each pair's probability of any target label."""
        return self.probabilities[:, target_mask(self.classes)].sum(axis=1).clip(0, 1)

    @cached_property
    def decided(self) -> np.ndarray:
        """Each pair's class: the threshold says whether it is a target, then the likeliest such class wins."""
        on_side = target_mask(self.classes) == (self.target >= self.threshold)[:, None]
        return np.where(on_side, self.probabilities, -1).argmax(axis=1)

    def relations(self, index: int) -> tuple[Relation, ...]:
        """The decided label of every pair of one example, no-relation included, with its probability."""
        relations = []
        for row, pair in enumerate(pairs_of(self.examples[index].markup.mentions), self.offsets[index]):
            decided = self.classes[self.decided[row]]
            head, tail = reversed(pair) if decided.direction < 0 else pair
            confidence = round(float(self.probabilities[row, self.decided[row]]), 4)
            relations.append(Relation(head.id, tail.id, decided.label, confidence=confidence))
        return tuple(relations)
