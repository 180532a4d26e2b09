"""How good a model's scores are on labelled sentences, as plain JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ml.markup import Example
from ml.nn.evaluation import interval, precision_recall_f1
from ml.relations.bootstrap import resamples
from ml.relations.error_analysis import errors_by_band
from ml.relations.outcomes import Outcomes, exact_metrics, outcomes_of, target_metrics, with_unscored_relations
from ml.relations.scores import Scores
from ml.schema import Schema


def evaluate(examples: Sequence[Example], scores: Scores, schema: Schema) -> dict[str, Any]:
    """Judged pairs only. "target" is any target label against the rest; "exact" needs label and direction."""
    scored = outcomes_of(examples, scores, schema)
    outcomes = with_unscored_relations(scored, examples, schema)
    names = [label.name for label in schema.current_labels]
    target = target_metrics(outcomes)
    draws = [target_metrics(outcomes.select(draw)) for draw in resamples(examples, outcomes)]
    return {
        "target": target,
        "exact": exact_metrics(outcomes),
        "intervals": {metric: interval(draw[metric] for draw in draws) for metric in target},
        "labels": {name: _label_metrics(outcomes, name) for name in names},
        "confusion": _confusion(outcomes, names),
        "errors": errors_by_band(examples, scored, schema),
        "sentences": len(examples),
        "pairs": len(outcomes.row),
        "positives": int(outcomes.positive.sum()),
        "found": int(outcomes.found.sum()),
    }


def _label_metrics(outcomes: Outcomes, name: str) -> dict[str, float | None]:
    gold, predicted = outcomes.gold_label == name, outcomes.label == name
    correct, support = int((gold & predicted & ~outcomes.backwards).sum()), int(gold.sum())
    return {**precision_recall_f1(correct, int(predicted.sum()), support), "support": support}


def _confusion(outcomes: Outcomes, names: list[str]) -> dict[str, Any]:
    """Rows are the curators' labels and columns the model's. Lists, since a database may reorder an object's keys."""
    counts = Counter(zip(outcomes.gold_label, outcomes.label, strict=True))
    return {
        "labels": names,
        "counts": [[counts[gold, label] for label in names] for gold in names],
        # The right label in the wrong direction: on the diagonal, and yet wrong.
        "backwards": int((outcomes.backwards & (outcomes.gold_label == outcomes.label)).sum()),
    }
