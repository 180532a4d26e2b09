"""What the learner is trained towards: curators' labels, and suggestions (weak labels) where there are none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.markup import Example
from ml.relations.classes import UNJUDGED, classes_of, gold_classes
from ml.relations.pairs import pair_keys
from ml.schema import NO_RELATION, Schema

# How much a suggested pair counts in training, beside a curator's.
WEAK_WEIGHT = 0.5


class Supervised(NamedTuple):
    example: Example
    # Pairs × classes. A row is the pair's distribution over classes, times its weight: all zero if it is not judged.
    labels: np.ndarray


def _one_hot(example: Example, schema: Schema) -> np.ndarray:
    return (gold_classes([example], schema)[:, None] == np.arange(len(classes_of(schema)))).astype(np.float32)


def from_gold(examples: Sequence[Example], schema: Schema) -> list[Supervised]:
    """Those of the examples that have a judged pair."""
    return [Supervised(each, labels) for each in examples if (labels := _one_hot(each, schema)).any()]


def from_suggestions(examples: Sequence[Example], schema: Schema) -> list[Supervised]:
    """A label gets its confidence, and no-relation gets the rest. A pair that is not listed is no-relation."""
    unrelated = np.array([each.label == NO_RELATION for each in classes_of(schema)])
    supervised = []
    for example in examples:
        stated = {frozenset((each.head, each.tail)): each.confidence for each in example.markup.relations}
        pairs = pair_keys(example, schema)
        confidence = np.array([1 if (each := stated.get(pair, 0)) is None else each for pair in pairs])[:, None]
        labels = confidence * _one_hot(example, schema) + (1 - confidence) * unrelated
        # A label that the schema lacks, or forbids for these types, says nothing about its pair.
        labels[np.array([pair in stated for pair in pairs], bool) & (gold_classes([example], schema) == UNJUDGED)] = 0
        if labels.any():
            supervised.append(Supervised(example, (WEAK_WEIGHT * labels).astype(np.float32)))
    return supervised
