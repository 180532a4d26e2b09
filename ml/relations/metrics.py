"""How good a model's scores are on labelled sentences, as plain JSON."""

from collections.abc import Sequence
from typing import Any

from ml.markup import Example
from ml.relations.outcomes import Outcomes, outcomes_of, precision_recall_f1, target_metrics
from ml.relations.scores import Scores
from ml.schema import Schema


def evaluate(examples: Sequence[Example], scores: Scores, schema: Schema) -> dict[str, Any]:
    """Judged pairs only. "target" is any target label against the rest; a wrong direction is wrong."""
    outcomes = outcomes_of(examples, scores, schema)
    return {
        "target": target_metrics(outcomes),
        "labels": {label.name: _label_metrics(outcomes, label.name) for label in schema.current_labels},
        "sentences": len(examples),
        "pairs": len(outcomes.row),
        "positives": int(outcomes.positive.sum()),
    }


def _label_metrics(outcomes: Outcomes, name: str) -> dict[str, float | None]:
    gold, called = outcomes.gold_label == name, outcomes.label == name
    return {**precision_recall_f1(gold & called & ~outcomes.backwards, called, gold), "support": int(gold.sum())}
