"""A model keeps the names that it was trained with. These translate between them and today's schema."""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.relations.classes import Classes, PairClass, classes_of
from ml.schema import NO_RELATION, Schema

# From each name of a mention type to the name that a model knows it by. A name that is missing stands for itself.
TypeAliases = Mapping[str, str]


def type_aliases(trained: Sequence[str], schema: Schema) -> TypeAliases:
    """Of trained types that have since been merged, the one that the others were merged into speaks for all."""
    merged = {name for term in schema.mention_types if term.merged_into for name in (term.name, *term.former_names)}
    known = {schema.type_names.get(name): name for name in sorted(trained, key=lambda name: name not in merged)}
    return {alias: known[current] for alias, current in schema.type_names.items() if current in known}


def current_classes(trained: Classes, schema: Schema) -> list[PairClass]:
    """What each trained class is now. A label that has become directed runs in text order, and a removed one is
    no-relation."""
    classes = {(each.label, each.direction): each for each in classes_of(schema)}
    labels = (schema.label_names.get(each.label, NO_RELATION) for each in trained)
    return [
        classes[label, (each.direction or 1) if label in schema.directed else 0]
        for each, label in zip(trained, labels, strict=True)
    ]


def in_current_classes(trained: Classes, probabilities: np.ndarray, schema: Schema) -> tuple[Classes, np.ndarray]:
    """Today's classes and a column for each, in which the probabilities of merged labels are added up."""
    current = current_classes(trained, schema)
    classes = tuple(sorted(set(current)))
    membership = np.array([[each == other for other in classes] for each in current], dtype=probabilities.dtype)
    return classes, probabilities @ membership
