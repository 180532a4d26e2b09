"""Is more labelling worth it? Advice only: nothing here stops anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

# A model that finds nothing has a flat curve and agrees with the version before, yet has everything to learn.
MIN_FOUND = 10
MIN_POINTS = 4
# In average precision, for each doubling of the training sentences.
WORTHWHILE_GAIN = 0.02
# Stabilising predictions (Bloodgood and Vijay-Shanker 2009), over the last three versions.
SETTLED_KAPPA = 0.9


@dataclass(frozen=True, kw_only=True)
class CurvePoint:
    """One model version."""

    training_sentences: int
    # Both from `evaluate` on held-out sentences.
    average_precision: float | None
    found: int
    # From `comparison.prediction_kappa` with the version before.
    agreement: float | None = None


@dataclass(frozen=True)
class StoppingAdvice:
    verdict: Literal["yes", "unclear", "no"]
    reason: str


def stopping_advice(history: Sequence[CurvePoint], noun: str = "sentence") -> StoppingAdvice | None:
    """`history` is oldest first. None while there is too little to go on."""
    if not history or history[-1].found < MIN_FOUND:
        return None
    trend = _trend(history)
    if trend is None:
        return None
    gain, margin = trend
    curve = f"Average precision has lately moved by {100 * gain:+.1f} ± {100 * margin:.1f} points for each doubling"
    if gain >= WORTHWHILE_GAIN and gain > margin:
        return StoppingAdvice("yes", f"{curve} of the labelled {noun}s.")
    kappas = [point.agreement for point in history[-3:] if point.agreement is not None]
    if gain + margin >= WORTHWHILE_GAIN:
        return StoppingAdvice("unclear", f"{curve} of the labelled {noun}s, which is too noisy to judge.")
    if not kappas or np.mean(kappas) < SETTLED_KAPPA:
        return StoppingAdvice(
            "unclear", f"{curve} of the labelled {noun}s, but the model's decisions have not settled."
        )
    return StoppingAdvice(
        "no", f"{curve} of the labelled {noun}s, and successive models agree (kappa {np.mean(kappas):.2f})."
    )


def _trend(history: Sequence[CurvePoint]) -> tuple[float, float] | None:
    """The slope over the last two thirds of the labelling, and twice its standard error."""
    latest = history[-1].training_sentences
    curve = {
        point.training_sentences: point.average_precision
        for point in history
        if point.average_precision is not None and 3 * point.training_sentences >= latest
    }
    if len(curve) < MIN_POINTS:
        return None
    (slope, _), covariance = np.polyfit(np.log2(list(curve)), list(curve.values()), 1, cov=True)
    return float(slope), 2 * float(covariance[0, 0]) ** 0.5
