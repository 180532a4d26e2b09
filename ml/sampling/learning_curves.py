"""Learning curves from simulated runs, and how each strategy compares with random sampling."""

from typing import Any, NamedTuple

import numpy as np
from scipy import stats


class SimulationStep(NamedTuple):
    sentences: float
    pairs: float
    precision: float
    recall: float
    f1: float
    average_precision: float
    # The share of the pool's target pairs that have been labelled.
    found: float = 0


SENTENCES, PAIRS, QUALITY = map(SimulationStep._fields.index, ("sentences", "pairs", "average_precision"))


def summarise(runs: dict[str, np.ndarray]) -> dict[str, Any]:
    """From each strategy's folds × seeds × steps × `SimulationStep`, to its:

    - "curve": the mean of each step, with the 95% "interval" of its average precision;
    - "matches_random": the first step as good as random sampling's last, or None;
    - "by_sentences", "by_pairs": the mean "gain" in average precision over random at equal cost, and the "p" of a
      two-tailed paired t-test. Its units are folds: two seeds on one fold share a pool and a test set.
    """
    folds = {strategy: steps.mean(axis=1) for strategy, steps in runs.items()}
    control = folds["random"]
    summary: dict[str, Any] = {strategy: {"curve": _curve(steps)} for strategy, steps in folds.items()}
    goal = summary["random"]["curve"][-1]["average_precision"]
    for strategy in [each for each in folds if each != "random"]:
        good_enough = (step for step in summary[strategy]["curve"] if step["average_precision"] >= goal)
        summary[strategy] |= {
            "matches_random": next(good_enough, None),
            "by_sentences": _compared_with_control(folds[strategy], control, SENTENCES),
            "by_pairs": _compared_with_control(folds[strategy], control, PAIRS),
        }
    return summary


def _curve(folds: np.ndarray) -> list[dict[str, Any]]:
    margins = stats.t.ppf(0.975, len(folds) - 1) * stats.sem(folds[..., QUALITY])
    return [
        {
            **SimulationStep(*means.tolist())._asdict(),
            "interval": (means[QUALITY] + np.array([-1, 1]) * margin).clip(0, 1).tolist(),
        }
        for means, margin in zip(folds.mean(axis=0), margins, strict=True)
    ]


def _compared_with_control(folds: np.ndarray, control: np.ndarray, cost: int) -> dict[str, float | None]:
    gains = np.array([_gain(ours, theirs, cost) for ours, theirs in zip(folds, control, strict=True)])
    return {"gain": float(gains.mean()), "p": float(stats.ttest_1samp(gains, 0).pvalue) if np.ptp(gains) else None}


def _gain(ours: np.ndarray, theirs: np.ndarray, cost: int) -> float:
    """The mean gap between two curves, over the costs that both reach."""
    costs = np.linspace(ours[0, cost], min(ours[-1, cost], theirs[-1, cost]))
    heights = [np.interp(costs, curve[:, cost], curve[:, QUALITY]).mean() for curve in (ours, theirs)]
    return float(heights[0] - heights[1])
