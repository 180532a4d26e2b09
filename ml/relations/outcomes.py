"""A model's decisions beside the curators', for the judged pairs: what every metric is counted from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.markup import Example
from ml.relations.classes import UNJUDGED, Classes, classes_of, gold_classes, target_mask
from ml.relations.scores import Scores
from ml.schema import Schema

# With fewer in validation, nothing is fitted or decided there.
MIN_POSITIVES = 30


class Outcomes(NamedTuple):
    """Each array has an entry for each judged pair."""

    row: np.ndarray
    sentence: np.ndarray
    gold_label: np.ndarray
    label: np.ndarray
    # Both have a direction, and they are opposite.
    backwards: np.ndarray
    # The curators gave a target label; the model did.
    positive: np.ndarray
    called: np.ndarray
    probability: np.ndarray
    # A positive that a low enough threshold would get right, direction and all.
    findable: np.ndarray

    def select(self, which: np.ndarray) -> "Outcomes":
        return Outcomes(*(column[which] for column in self))

    @property
    def found(self) -> np.ndarray:
        return self.positive & self.called & ~self.backwards


def _directions(classes: Classes) -> np.ndarray:
    return np.array([each.direction for each in classes], dtype=int)


def outcomes_of(examples: Sequence[Example], scores: Scores, schema: Schema) -> Outcomes:
    """The model's labels are read under the schema as it is now, which may have renamed or merged them."""
    classes = classes_of(schema)
    gold = gold_classes(examples, classes)
    if len(gold) != len(scores.probabilities):
        raise ValueError("The scores are not those of these examples.")
    rows = np.flatnonzero(gold != UNJUDGED)
    gold, decided = gold[rows], scores.decided[rows]
    labels = np.array([schema.label_names.get(each.label, each.label) for each in scores.classes])
    targets = np.isin(labels, [each.label for each in classes if each.target])
    as_target = scores.probabilities[rows] * targets
    gold_way, ways = _directions(classes)[gold], _directions(scores.classes)
    positive = target_mask(classes)[gold]
    return Outcomes(
        row=rows,
        sentence=np.searchsorted(scores.offsets, rows, side="right") - 1,
        gold_label=np.array([each.label for each in classes])[gold],
        label=labels[decided],
        backwards=gold_way * ways[decided] < 0,
        positive=positive,
        called=targets[decided],
        probability=as_target.sum(axis=1),
        findable=positive & (gold_way * ways[as_target.argmax(axis=1)] >= 0),
    )


def precision_recall_f1(right: np.ndarray, called: np.ndarray, gold: np.ndarray) -> dict[str, float | None]:
    """From three masks. None where there is nothing to divide by."""
    hits, calls, support = int(right.sum()), int(called.sum()), int(gold.sum())
    return {
        "precision": hits / calls if calls else None,
        "recall": hits / support if support else None,
        "f1": 2 * hits / (calls + support) if calls + support else None,
    }


def threshold_counts(outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every distinct threshold, highest first, with the hits and the calls that it would give."""
    order = np.argsort(-outcomes.probability)
    ranked = outcomes.probability[order]
    last_of_ties = np.flatnonzero(np.diff(ranked, append=-1))
    return ranked[last_of_ties], outcomes.findable[order].cumsum()[last_of_ties], last_of_ties + 1


def average_precision(outcomes: Outcomes) -> float | None:
    """As scikit-learn's, except that a positive with the wrong direction is never recalled."""
    if not outcomes.positive.any():
        return None
    _, hits, calls = threshold_counts(outcomes)
    return float((np.diff(hits, prepend=0) * hits / calls).sum() / outcomes.positive.sum())


def target_metrics(outcomes: Outcomes) -> dict[str, float | None]:
    counted = precision_recall_f1(outcomes.found, outcomes.called, outcomes.positive)
    return {**counted, "average_precision": average_precision(outcomes)}
