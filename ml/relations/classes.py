"""What a model chooses between for a pair: each label, and each direction of a directed one."""

from collections.abc import Sequence

import msgspec
import numpy as np

from ml.markup import Example, pairs_of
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


def gold_classes(examples: Sequence[Example], classes: Classes) -> np.ndarray:
    """The class of every pair of every example, in order, or UNJUDGED."""
    numbers = {
        (each.label, way): number
        for number, each in enumerate(classes)
        for way in ((each.direction,) if each.direction else (1, -1))
    }
    gold = []
    for example in examples:
        judged = {}
        for relation in example.markup.relations:
            judged[relation.head, relation.tail] = numbers.get((relation.label, 1), UNJUDGED)
            judged[relation.tail, relation.head] = numbers.get((relation.label, -1), UNJUDGED)
        gold += [judged.get((first.id, second.id), UNJUDGED) for first, second in pairs_of(example.markup.mentions)]
    return np.array(gold, dtype=np.int64)
