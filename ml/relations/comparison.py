"""A new model against the one that serves, on the same sentences."""

from collections.abc import Sequence

import numpy as np

from ml.markup import Example
from ml.relations.bootstrap import interval, resamples
from ml.relations.outcomes import MIN_POSITIVES, average_precision, outcomes_of
from ml.relations.scores import Scores
from ml.schema import Schema

# Successive models are so alike that a loss too small to matter can be significant.
MIN_DROP = 0.02


def clearly_worse(validation: Sequence[Example], new: Scores, old: Scores, schema: Schema) -> bool:
    """Whether average precision fell by two points or more, and by more than chance. Never on few positives."""
    now, before = outcomes_of(validation, new, schema), outcomes_of(validation, old, schema)
    if now.positive.sum() < MIN_POSITIVES:
        return False

    def loss(rows: np.ndarray) -> float:
        return (average_precision(before.select(rows)) or 0) - (average_precision(now.select(rows)) or 0)

    bounds = interval(map(loss, resamples(validation, now)))
    return bounds is not None and bounds[0] > 0 and loss(np.arange(len(now.row))) >= MIN_DROP


def prediction_kappa(new: Scores, old: Scores) -> float | None:
    """Cohen's kappa on which pairs are targets. It needs no labels. None if neither model tells any apart."""
    first, second = new.target >= new.threshold, old.target >= old.threshold
    if not len(first):
        return None
    by_chance = first.mean() * (1 - second.mean()) + second.mean() * (1 - first.mean())
    return float(1 - (first != second).mean() / by_chance) if by_chance else None
