"""What the evaluation of every model shares: precision, recall and F1, intervals, and when a drop counts."""

from collections.abc import Iterable

import numpy as np

# The number of bootstrap resamples.
DRAWS = 500
# With fewer positives than this in validation, nothing is fitted or decided there.
MIN_POSITIVES = 30
# The least drop in a score that holds a new model back. Successive models are so alike that a drop too small to
# matter can be statistically significant.
MIN_DROP = 0.02


def precision_recall_f1(correct: int, predicted: int, gold: int) -> dict[str, float | None]:
    """From three counts. None where there is nothing to divide by."""
    return {
        "precision": correct / predicted if predicted else None,
        "recall": correct / gold if gold else None,
        "f1": 2 * correct / (predicted + gold) if predicted + gold else None,
    }


def interval(draws: Iterable[float | None]) -> list[float] | None:
    """The middle 95% of the bootstrap draws that are defined."""
    defined = [draw for draw in draws if draw is not None]
    return np.percentile(defined, [2.5, 97.5]).tolist() if defined else None
