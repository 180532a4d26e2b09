"""A new model against the model in use, on the same sentences."""

from collections.abc import Sequence

import numpy as np

from ml.markup import Example
from ml.nn.evaluation import MIN_DROP, MIN_POSITIVES, interval
from ml.relations.bootstrap import resamples
from ml.relations.outcomes import average_precision, outcomes_of
from ml.relations.scores import Scores
from ml.schema import Schema


def clearly_worse(validation: Sequence[Example], new: Scores, old: Scores, schema: Schema) -> bool:
    """Whether exact average precision fell by two points or more, and by more than chance. Never on few positives."""
    now, before = (outcomes_of(validation, scores, schema).exact() for scores in (new, old))
    if now.positive.sum() < MIN_POSITIVES:
        return False

    def drop(rows: np.ndarray) -> float:
        return (average_precision(before.select(rows)) or 0) - (average_precision(now.select(rows)) or 0)

    bounds = interval(map(drop, resamples(validation, now)))
    return bounds is not None and bounds[0] > 0 and drop(np.arange(len(now.row))) >= MIN_DROP


def prediction_kappa(new: Scores, old: Scores) -> float | None:
    """Cohen's kappa on which pairs are targets. It needs no labels. None if both models give one answer throughout."""
    first, second = new.target >= new.threshold, old.target >= old.threshold
    if not len(first):
        return None
    by_chance = first.mean() * (1 - second.mean()) + second.mean() * (1 - first.mean())
    return float(1 - (first != second).mean() / by_chance) if by_chance else None
