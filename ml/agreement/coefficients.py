"""The formulas. The first axis runs over resamples and the second over categories; NaN stands for undefined."""

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def _shares(counts: np.ndarray) -> np.ndarray:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def _beyond_chance(observed: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return 1 - ratio(np.maximum(1 - observed, 0), 1 - chance)


def cohen_kappa(observed: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Cohen (1960): by chance, each curator keeps their own use of the categories."""
    return _beyond_chance(observed, (_shares(first) * _shares(second)).sum(axis=1))


def fleiss_kappa(observed: np.ndarray, use: np.ndarray) -> np.ndarray:
    """Fleiss (1971): by chance, all curators use the categories alike."""
    return _beyond_chance(observed, (_shares(use) ** 2).sum(axis=1))


def gwet_ac1(observed: np.ndarray, use: np.ndarray) -> np.ndarray:
    """Gwet (2008). Only categories that were used count, so that adding a label to the schema changes nothing."""
    shares = _shares(use)
    others = np.array(np.count_nonzero(use[0]) - 1)
    return _beyond_chance(observed, ratio((shares * (1 - shares)).sum(axis=1), others))


def krippendorff_alpha(coinciding: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For nominal data, from the trace and the margin of the coincidence matrix (Krippendorff 2011)."""
    total = values.sum(axis=1)
    return _beyond_chance(ratio(coinciding, total), ratio((values * (values - 1)).sum(axis=1), total * (total - 1)))
