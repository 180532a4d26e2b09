"""Figures over the test parts of several folds together, with intervals from resampling documents."""

from collections.abc import Sequence

import numpy as np

from benchmarks.learner.corpus import SCHEMA
from ml.markup import Example
from ml.nn.evaluation import interval
from ml.relations.bootstrap import resamples
from ml.relations.outcomes import Outcomes, outcomes_of, target_metrics
from ml.relations.scores import Scores
from ml.schema import Schema

METRICS = ("f1", "average_precision")


def pooled(parts: Sequence[Scores], schema: Schema = SCHEMA) -> tuple[list[Example], Outcomes]:
    """Each part keeps its own threshold."""
    examples: list[Example] = []
    outcomes = []
    for scores in parts:
        part = outcomes_of(scores.examples, scores, schema)
        outcomes.append(part._replace(sentence=part.sentence + len(examples)))
        examples += scores.examples
    return examples, Outcomes(*map(np.concatenate, zip(*outcomes, strict=True)))


def show(name: str, parts: Sequence[Scores], *, minus: Sequence[Scores] = ()) -> None:
    """One row of a table: F1 and average precision in points, or their paired difference from `minus`."""
    examples, outcomes = pooled(parts)
    other = pooled(minus)[1] if minus else None

    def points(outcomes: Outcomes) -> np.ndarray:
        return np.array([100 * (target_metrics(outcomes)[metric] or 0) for metric in METRICS])

    def measure(rows: np.ndarray) -> np.ndarray:
        return points(outcomes.select(rows)) - (points(other.select(rows)) if other else 0)

    draws = np.array([measure(rows) for rows in resamples(examples, outcomes)])
    cells = [
        "{} {:.1f} ({:.1f} to {:.1f})".format(metric, value, *interval(column) or ())
        for metric, value, column in zip(METRICS, measure(np.arange(len(outcomes.row))), draws.T, strict=True)
    ]
    print(f"{name:42}", *cells, sep="  ", flush=True)
