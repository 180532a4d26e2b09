"""A model's decisions beside the curators', for the judged pairs: what every metric is counted from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.markup import Example
from ml.nn.evaluation import precision_recall_f1
from ml.relations.classes import UNJUDGED, Classes, classes_of, gold_classes, target_mask
from ml.relations.pairs import without_disallowed
from ml.relations.scores import Scores
from ml.schema import NO_RELATION, Schema

NO_ROW = -1


class Outcomes(NamedTuple):
    """Each array has an entry for each judged pair."""

    row: np.ndarray
    sentence: np.ndarray
    gold_label: np.ndarray
    label: np.ndarray
    # Both labels are directed, in opposite directions.
    backwards: np.ndarray
    # The curators gave a target label.
    positive: np.ndarray
    # The model gave a target label, and its probability of one.
    predicted: np.ndarray
    probability: np.ndarray
    # Its probability of the likeliest target label and direction.
    confidence: np.ndarray
    # A positive that a low enough threshold would find: every one, except after `exact`.
    findable: np.ndarray
    # A positive whose label and direction are the model's likeliest among the targets.
    well_labelled: np.ndarray

    def exact(self) -> "Outcomes":
        """The same outcomes, in which a positive is found only with the right label and direction."""
        return self._replace(findable=self.well_labelled)

    def select(self, which: np.ndarray) -> "Outcomes":
        return Outcomes(*(column[which] for column in self))

    @property
    def found(self) -> np.ndarray:
        """The true positives."""
        return self.findable & self.predicted

    def precision_recall_f1(self) -> dict[str, float | None]:
        return precision_recall_f1(int(self.found.sum()), int(self.predicted.sum()), int(self.positive.sum()))


def _directions(classes: Classes) -> np.ndarray:
    return np.array([each.direction for each in classes], dtype=int)


def outcomes_of(examples: Sequence[Example], scores: Scores, schema: Schema) -> Outcomes:
    """The model's labels are read under the schema as it is now, which may have renamed or merged them."""
    classes = classes_of(schema)
    gold = gold_classes(examples, schema)
    if len(gold) != len(scores.probabilities):
        raise ValueError("The scores are not those of these examples.")
    rows = np.flatnonzero(gold != UNJUDGED)
    gold, decided = gold[rows], scores.decided[rows]
    labels = np.array([schema.label_names.get(each.label, each.label) for each in scores.classes])
    targets = np.isin(labels, [each.label for each in classes if each.target])
    as_target = scores.probabilities[rows] * targets
    gold_direction, directions = _directions(classes)[gold], _directions(scores.classes)
    positive, likeliest = target_mask(classes)[gold], np.where(targets, as_target, -1).argmax(axis=1)
    gold_label = np.array([each.label for each in classes])[gold]
    return Outcomes(
        row=rows,
        sentence=np.searchsorted(scores.offsets, rows, side="right") - 1,
        gold_label=gold_label,
        label=labels[decided],
        backwards=gold_direction * directions[decided] < 0,
        positive=positive,
        predicted=targets[decided],
        probability=as_target.sum(axis=1),
        confidence=as_target.max(axis=1),
        findable=positive,
        well_labelled=positive & (gold_label == labels[likeliest]) & (gold_direction * directions[likeliest] >= 0),
    )


def with_unscored_relations(outcomes: Outcomes, examples: Sequence[Example], schema: Schema) -> Outcomes:
    """Adds a miss, with the row NO_ROW, for each of an abstract's gold relations that no scorer is asked about.

    Such are an entity's relation to itself, and a label that its types forbid. Published scores count them too.
    """
    targets = {each.label for each in classes_of(schema) if each.target}
    missed = [
        (NO_ROW, index, each.label, NO_RELATION, False, each.label in targets, False, 0.0, 0.0, False, False)
        for index, example in enumerate(examples if schema.whole_documents else ())
        for each in set(example.markup.relations) - set(without_disallowed(example.markup, schema).relations)
        if each.label != NO_RELATION
    ]
    columns = zip(outcomes, zip(*sorted(missed), strict=True), strict=True)
    return Outcomes(*map(np.concatenate, columns)) if missed else outcomes


def threshold_counts(outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every distinct threshold, highest first, with its counts of true positives and of predicted positives."""
    order = np.argsort(-outcomes.probability)
    ranked = outcomes.probability[order]
    last_of_ties = np.flatnonzero(np.diff(ranked, append=-1))
    return ranked[last_of_ties], outcomes.findable[order].cumsum()[last_of_ties], last_of_ties + 1


def average_precision(outcomes: Outcomes) -> float | None:
    """As scikit-learn's, except that a positive that is not findable is never recalled."""
    if not outcomes.positive.any():
        return None
    _, correct, predicted = threshold_counts(outcomes)
    return float((np.diff(correct, prepend=0) * correct / predicted).sum() / outcomes.positive.sum())


def target_metrics(outcomes: Outcomes) -> dict[str, float | None]:
    """Of any target label against the rest."""
    return {**outcomes.precision_recall_f1(), "average_precision": average_precision(outcomes)}


def exact_metrics(outcomes: Outcomes) -> dict[str, float | None]:
    """The label and its direction must be right too."""
    return target_metrics(outcomes.exact())
