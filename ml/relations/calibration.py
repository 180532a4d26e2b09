"""What is fitted on the validation sentences."""

from ml.relations.outcomes import Outcomes, cuts

MIN_POSITIVES = 30
FIXED_THRESHOLD = 0.4


def fit_threshold(outcomes: Outcomes) -> float:
    positives = outcomes.positive.sum()
    if positives < MIN_POSITIVES:
        return FIXED_THRESHOLD
    thresholds, hits, calls = cuts(outcomes)
    return float(thresholds[(hits / (calls + positives)).argmax()])
