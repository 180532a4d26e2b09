"""Each source's score beside their combination's, as plain JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ml.markup import Example
from ml.nn.evaluation import interval
from ml.relations.bootstrap import resamples
from ml.relations.classes import classes_of
from ml.relations.combination import TARGET, Combination, in_classes, questions_of
from ml.relations.outcomes import NO_ROW, Outcomes, exact_metrics, outcomes_of, target_metrics, with_unscored_relations
from ml.relations.scorer import PartialScores, pairs_read
from ml.relations.scores import Scores, max_per_example
from ml.schema import Schema


def evaluate_sources(
    examples: Sequence[Example], sources: Mapping[str, Scores], combined: Scores, schema: Schema
) -> dict[str, Any]:
    """A source is scored on the pairs that it read. "source_details" has the combination's F1 on those same pairs."""

    def outcomes(scores: Scores) -> Outcomes:
        return with_unscored_relations(outcomes_of(examples, scores, schema), examples, schema)

    together, figures, details = outcomes(combined), {}, {}
    for name, scores in sources.items():
        read = _read_by(scores, together)
        alone, beside = outcomes(scores).select(read), together.select(read)
        figures[name] = {"target": target_metrics(alone), "exact": exact_metrics(alone)}
        details[name] = {
            "sentences": len(set(alone.sentence)),
            "pairs": len(alone.row),
            "positives": int(alone.positive.sum()),
            "f1_interval": interval(target_metrics(alone.select(each))["f1"] for each in resamples(examples, alone)),
            "combined_f1": target_metrics(beside)["f1"],
        }
    return {"sources": figures, "source_details": details}


def _read_by(scores: Scores, outcomes: Outcomes) -> np.ndarray:
    """A relation that has no row counts against each source that read its abstract, and so against the model."""
    pairs, has_row = pairs_read(scores), outcomes.row != NO_ROW
    read = (max_per_example(pairs, scores.offsets) > 0)[outcomes.sentence] | (not isinstance(scores, PartialScores))
    read[has_row] = pairs[outcomes.row[has_row]]
    return read


def shares_of_weight(combination: Combination, schema: Schema, sources: Mapping[str, Scores]) -> dict[str, float]:
    """Each source's part in deciding which pairs are targets, where all have read a pair. The shares add up to one.

    That is its weight times the spread of its calibrated log odds, since a source that hardly varies decides little.
    """
    pool, influence = combination.pool(TARGET), dict.fromkeys(sources, 0.0)
    group, question = tuple(sorted(sources.keys() - pool.ignored)), questions_of(classes_of(schema))[0]
    for name, weight in zip(group, pool.weights_of(question, group).features, strict=True):
        scores = in_classes(sources[name], schema)
        log_odds = np.diff(pool.opinions(question, {name: scores})[name][pairs_read(scores)])
        influence[name] = weight * float(log_odds.std()) if log_odds.size else 0
    return {name: each / (sum(influence.values()) or 1) for name, each in influence.items()}
