"""What a model chooses between for a pair: each label, and each direction of a directed one."""

from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from ml.markup import Example
from ml.relations.pairs import example_pairs, without_disallowed
from ml.schema import NO_RELATION, Schema

UNJUDGED = -1


class PairClass(msgspec.Struct, frozen=True, order=True):
    label: str
    # 1 from the earlier mention to the later, -1 the other way, 0 undirected.
    direction: int
    target: bool


Classes = tuple[PairClass, ...]


def classes_of(schema: Schema) -> Classes:
    """Sorted, so that reordering a schema's labels changes nothing. With no targets, every relation is one."""
    targets = schema.targets or {label.name for label in schema.current_labels} - {NO_RELATION}
    return tuple(
        sorted(
            PairClass(label.name, direction, label.name in targets)
            for label in schema.current_labels
            for direction in ((1, -1) if label.directed else (0,))
        )
    )


def target_mask(classes: Classes) -> np.ndarray:
    return np.array([each.target for each in classes], dtype=bool)


def allowed_classes(examples: Sequence[Example], schema: Schema, classes: Classes) -> np.ndarray:
    """Whether the types of each pair (a row) allow each class (a column)."""

    @cache
    def row(first: str, second: str) -> list[bool]:
        ends = ((second, first) if each.direction < 0 else (first, second) for each in classes)
        return [schema.fits(each.label, *types) for each, types in zip(classes, ends, strict=True)]

    rows = [row(first.type, second.type) for example in examples for first, second in example_pairs(example, schema)]
    return np.array(rows, dtype=bool).reshape(len(rows), len(classes))


def restricted(probabilities: np.ndarray, allowed: np.ndarray, classes: Classes) -> np.ndarray:
    """With no probability on a class that is not allowed.

    Whether a pair is a target is calibrated apart from its label. So a forbidden target's share goes to the allowed
    targets, if there are any, and another label's share to the other labels.
    """
    if allowed.all():
        return probabilities
    kept = np.where(allowed, probabilities + 1e-12, 0)
    for side in (target_mask(classes), ~target_mask(classes)):
        whole, left = (each[:, side].sum(axis=1, keepdims=True) for each in (probabilities + 1e-12, kept))
        kept[:, side] *= np.divide(whole, left, out=np.zeros_like(left), where=left > 0)
    return kept / kept.sum(axis=1, keepdims=True)


def gold_classes(examples: Sequence[Example], schema: Schema) -> np.ndarray:
    """The class of every pair of every example, in order. UNJUDGED if it has no label that its types allow."""
    numbers = {
        (each.label, way): number
        for number, each in enumerate(classes_of(schema))
        for way in ((each.direction,) if each.direction else (1, -1))
    }
    gold = []
    for example in examples:
        judged = {}
        for relation in without_disallowed(example.markup, schema).relations:
            judged[relation.head, relation.tail] = numbers.get((relation.label, 1), UNJUDGED)
            judged[relation.tail, relation.head] = numbers.get((relation.label, -1), UNJUDGED)
        gold += [judged.get((first.id, second.id), UNJUDGED) for first, second in example_pairs(example, schema)]
    return np.array(gold, dtype=np.int64)
