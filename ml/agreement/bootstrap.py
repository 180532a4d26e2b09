"""Intervals from resampling whole sentences: the pairs of one sentence are far from independent.

Every measure is a function of counts that add up over sentences. So a resample is a weighted sum of those counts,
and all resamples together are one matrix product.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

DRAWS = 1_000
_BLOCK = 256
# Resamples are summed in single precision.
_ROUNDING = 1e-5
_THREADS = ThreadpoolController()

# Each array has a row for each sentence. In totals, it has the real sum first, and then a row for each resample.
Counts = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Estimate:
    """A measure with its 95% interval."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    # How many sentences it rests on.
    sentences: int = 0
    # Whether it reads best as a percentage.
    share: bool = False

    def __str__(self) -> str:
        if self.value is None:
            return "undefined" if self.sentences else "no data"
        return self._formatted(self.value)

    @property
    def range(self) -> str:
        return " to ".join(map(self._formatted, self.interval or ()))

    def _formatted(self, value: float) -> str:
        return f"{value:.1%}" if self.share else f"{value:z.3f}"


def estimate(draws: np.ndarray, sentences: int, *, share: bool = False) -> Estimate:
    """Resamples on which the measure is undefined are left out.

    Where they hardly vary, as with one sentence or no disagreement, there is no interval: one of no width would claim
    a certainty that the data do not give.
    """
    if np.isnan(draws[0]):
        return Estimate(None, None, sentences, share)
    defined = np.sort(draws[1:][~np.isnan(draws[1:])])
    tail = int(len(defined) * 0.025)
    varies = sentences > 1 and len(defined) and defined[-1 - tail] - defined[tail] > _ROUNDING
    interval = (float(defined[tail]), float(defined[-1 - tail])) if varies else None
    return Estimate(float(draws[0]), interval, sentences, share)


def support(counts: np.ndarray) -> int:
    """How many sentences have any of these counts."""
    return int(np.count_nonzero(counts.any(axis=1) if counts.ndim > 1 else counts))


class Resamples:
    """The same on every run, so that a published interval can be reproduced."""

    def __init__(self, sentences: int) -> None:
        rng = np.random.default_rng(0)
        times = np.zeros((DRAWS, sentences), np.uint8)
        step = max(1, 2**16 // max(sentences, 1))
        for start in range(0, DRAWS if sentences else 0, step):
            block = times[start : start + step]
            drawn = rng.integers(sentences, size=block.shape, dtype=np.int32)
            drawn += np.arange(len(block), dtype=np.int32)[:, None] * sentences
            block[:] = np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
        self._times = np.ascontiguousarray(times.T)

    def totals(self, counts: Counts, sentences: np.ndarray | None = None) -> Counts:
        """`sentences` says which ones the rows of `counts` are for, if not all."""
        return self.totals_of_each([counts], sentences)[0]

    def totals_of_each(self, several: Sequence[Counts], sentences: np.ndarray | None = None) -> list[Counts]:
        """As `totals`, for several sets of counts in one matrix product."""
        columns = np.column_stack([values for counts in several for values in counts.values()])
        resampled = self._resampled(columns, np.arange(len(columns)) if sentences is None else sentences)
        # Column by column in memory, which is how the formulas add up categories.
        sums, at = np.column_stack([columns.sum(axis=0).astype(float), resampled]).T, 0
        totals: list[dict[str, np.ndarray]] = [{} for _ in several]
        for counts, own in zip(several, totals, strict=True):
            for name, values in counts.items():
                width = values.shape[1] if values.ndim > 1 else 1
                own[name] = sums[:, at : at + width] if values.ndim > 1 else sums[:, at]
                at += width
        return list(totals)

    def _resampled(self, columns: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        sums = np.zeros((columns.shape[1], DRAWS), np.float32)
        # These products are small. On a busy server, threads would spend longer waiting for each other than working.
        with _THREADS.limit(limits=1, user_api="blas"):
            for start in range(0, len(columns), _BLOCK):
                block = slice(start, start + _BLOCK)
                sums += columns[block].astype(np.float32).T @ self._times[sentences[block]].astype(np.float32)
        return sums
