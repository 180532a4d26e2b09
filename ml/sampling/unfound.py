"""How many relations the unread sentences hold, estimated from a random sample of the pool."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np

MIN_SENTENCES, MIN_ABSTRACTS = 50, 15
# With relations from fewer documents than this, the sample cannot show how they cluster.
MIN_DOCUMENTS = 5
TAIL = 0.025


class SampledSentence(NamedTuple):
    document: str
    relations: float


class Estimate(NamedTuple):
    """`low` to `high` is a 95% interval."""

    value: int
    low: int
    high: int


def estimate_unfound(
    sample: Sequence[SampledSentence], *, others: int, found: float, least: int = MIN_SENTENCES
) -> Estimate | None:
    """`others` counts the pool's sentences outside the sample, read or not, and `found` the relations found in them.

    The sample gives the rate of relations, and so their total. Its interval is the gamma interval for a weighted count
    (Fay and Feuer 1997), widened for relations that come several to a sentence or a document. None if it is too small.
    """
    sizes = Counter(each.document for each in sample)
    totals = dict.fromkeys(sizes, 0.0)
    for each in sample:
        totals[each.document] += each.relations
    counts = np.array(list(totals.values()))
    if len(sample) < least or np.count_nonzero(counts) < MIN_DOCUMENTS or not others:
        return None
    # Loaded late, to keep an idle web process small.
    from scipy.special import gammaincinv

    count, rate = counts.sum(), counts.sum() / len(sample)
    variance = np.var(counts - rate * np.array(list(sizes.values())), ddof=1) * len(counts)
    # The other sentences' own total varies too, which matters when the sample is a large part of the pool.
    dispersion = max(variance / count, 1) * (1 + len(sample) / others)
    low = dispersion * gammaincinv(count / dispersion, TAIL)
    # The upper limit allows for one more document as rich as the richest, since a small sample often misses those.
    step = max(counts.max(), dispersion)
    spread = (dispersion * count + step**2) / (count + step)
    high = spread * gammaincinv((count + step) / spread, 1 - TAIL)
    value, low, high = (max(0, each * others / len(sample) - found) for each in (count, low, high))
    return Estimate(round(value), floor(low), ceil(high))
