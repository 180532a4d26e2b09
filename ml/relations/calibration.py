"""The threshold on a pair's probability of a target label."""

import msgspec
import numpy as np

from ml.relations.outcomes import Outcomes

FIXED_THRESHOLD = 0.3
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.05, 0.6


class Calibration(msgspec.Struct, frozen=True):
    # Platt's scaling of the log odds, in models that were saved without a blend. A fitted blend needs none.
    slope: float = 1.0
    shift: float = 0.0
    threshold: float = FIXED_THRESHOLD


def fit_threshold(outcomes: Outcomes) -> float:
    """The threshold with the best expected F1, target and exact together. The probabilities must be calibrated.

    The expected F1 moves much less from one sample to the next than the F1 that a sample happens to give.
    """
    order = np.argsort(-outcomes.probability)
    hits = (outcomes.probability + outcomes.confidence)[order].cumsum()
    best = np.argmax(hits / (np.arange(1, len(order) + 1) + outcomes.probability.sum()))
    # One more pair raises F1 if its chance of being right exceeds half that F1 (Lipton et al. 2014).
    half_f1 = hits[best] / (best + 1 + outcomes.probability.sum()) / 2
    # How often a pair near the threshold has the right label, if it is a target.
    doubt = outcomes.probability * (1 - outcomes.probability) + 1e-9
    well_labelled = np.average(outcomes.confidence / outcomes.probability.clip(1e-9), weights=doubt)
    return float(np.clip(2 * half_f1 / (1 + well_labelled), LOWEST_THRESHOLD, HIGHEST_THRESHOLD))
