"""A model keeps the labels that it was trained with. These functions translate them to today's schema."""

import numpy as np

from ml.relations.classes import Classes, PairClass, classes_of
from ml.schema import NO_RELATION, Schema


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
