"""What is fitted on the validation sentences: Platt's scaling of the log odds, and the threshold."""

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ml.nn.evaluation import MIN_POSITIVES
from ml.relations.outcomes import Outcomes, threshold_counts

FIXED_THRESHOLD = 0.3
LOWEST_THRESHOLD = 0.05
# Pulls the scaling towards no change, as validation sets are small and their pairs are not independent.
PRIOR_STRENGTH = 10


class Calibration(msgspec.Struct, frozen=True):
    slope: float = 1.0
    shift: float = 0.0
    threshold: float = FIXED_THRESHOLD

    def probability(self, log_odds: np.ndarray) -> np.ndarray:
        return expit(self.slope * log_odds + self.shift)


def calibrate(outcomes: Outcomes) -> Calibration:
    """`outcomes` are those of an uncalibrated model."""
    positives = outcomes.positive.sum()
    if positives < MIN_POSITIVES:
        return Calibration()
    log_odds = logit(outcomes.probability.astype(float).clip(1e-6, 1 - 1e-6))

    def loss(scaling: np.ndarray) -> float:
        scaled = scaling[0] * log_odds + scaling[1]
        log_loss = np.logaddexp(0, np.where(outcomes.positive, -scaled, scaled)).sum()
        return log_loss + PRIOR_STRENGTH * ((scaling - (1, 0)) ** 2).sum()

    slope, shift = minimize(loss, (1, 0), bounds=[(0.1, None), (None, None)]).x
    # For calibrated probabilities the best threshold is half the best F1 (Lipton et al. 2014). That moves much
    # less from one sample to the next than the threshold at which the best F1 happens to fall.
    _, correct, predicted = threshold_counts(outcomes)
    return Calibration(
        float(slope), float(shift), float((correct / (predicted + positives)).max(initial=LOWEST_THRESHOLD))
    )
