"""A model's probabilities for every pair of some sentences, and the labels that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ml.markup import Attributes, Example, Mention, Relation
from ml.relations.classes import Classes, target_mask
from ml.relations.pairs import example_pairs, pair_offsets
from ml.schema import NO_RELATION, Schema
from ml.suggestions import with_mention_attributes


def max_per_example(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The highest value among each example's pairs; minus infinity where it has none."""
    best = np.full(len(offsets) - 1, -np.inf)
    paired = np.flatnonzero(np.diff(offsets))
    best[paired] = np.maximum.reduceat(values, offsets[paired])
    return best


@dataclass(frozen=True, eq=False)
class Scores:
    examples: Sequence[Example]
    # It decides which pairs have a row.
    schema: Schema
    classes: Classes
    # A row for each pair, in the order of `example_pairs`, example after example; a column for each class.
    probabilities: np.ndarray
    threshold: float = 0.5
    # By row, for the related pairs that have any.
    attributes: Mapping[int, Attributes] = field(default_factory=dict)
    # By the example's index, and then the mention's id.
    mention_attributes: Mapping[int, Mapping[str, Attributes]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def offsets(self) -> np.ndarray:
        return pair_offsets(self.examples, self.schema)

    @cached_property
    def target(self) -> np.ndarray:
        """Each pair's probability of any target label."""
        return self.probabilities[:, target_mask(self.classes)].sum(axis=1).clip(0, 1)

    @cached_property
    def decided(self) -> np.ndarray:
        """Each pair's class: the threshold says whether it is a target, then the likeliest such class wins."""
        on_side = target_mask(self.classes) == (self.target >= self.threshold)[:, None]
        return np.where(on_side, self.probabilities, -1).argmax(axis=1)

    @cached_property
    def related(self) -> np.ndarray:
        return np.array([each.label != NO_RELATION for each in self.classes])[self.decided]

    def mentions(self, index: int) -> tuple[Mention, ...]:
        """One example's mentions, with the attributes that are suggested for them."""
        return with_mention_attributes(self.examples[index].markup.mentions, self.mention_attributes.get(index, {}))

    def relations(self, index: int) -> tuple[Relation, ...]:
        """The decided label of every pair of one example, no-relation included, with its probability."""
        relations = []
        for row, pair in enumerate(example_pairs(self.examples[index], self.schema), self.offsets[index]):
            decided = self.classes[self.decided[row]]
            head, tail = reversed(pair) if decided.direction < 0 else pair
            confidence = round(float(self.probabilities[row, self.decided[row]]), 4)
            attributes = self.attributes.get(row, {})
            relations.append(Relation(head.id, tail.id, decided.label, confidence=confidence, attributes=attributes))
        return tuple(relations)
