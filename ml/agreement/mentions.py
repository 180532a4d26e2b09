"""Agreement on mentions. Two match only if they have one type.

Each measure is matched mentions over all mentions, counted on both sides, which for a one-to-one matching is F1.
eHOST's is not one to one: a mention matches if it overlaps any of the other curator's.
"""

import numpy as np
from scipy import sparse

from ml.agreement.alignment import SharedSentences
from ml.agreement.bootstrap import Counts, Estimate, estimate, support
from ml.agreement.coefficients import ratio

COUNTS = ("all", "exact", "overlap", "ehost")


def match_mentions(shared: SharedSentences, first: int, second: int, both: np.ndarray) -> np.ndarray:
    """For each of COUNTS, what each place adds to it. `both` is a mask of the sentences that the two share."""
    here = both[shared.sentence]
    ours, theirs = shared.marked[first] & here, shared.marked[second] & here
    counts = np.zeros((len(COUNTS), len(ours)), np.int32)
    counts[0] = ours.astype(np.int32) + theirs
    counts[1:] = 2 * (ours & theirs)
    one, other, _ = shared.overlaps
    left, right = np.concatenate([one, other]), np.concatenate([other, one])
    edges = ours[left] & theirs[right] & (shared.type[left] == shared.type[right])
    if not edges.any():
        return counts
    # Imported late: it brings in 12 MB of linear algebra.
    from scipy.sparse.csgraph import maximum_bipartite_matching

    # Only places that overlap a different place need a matching. The others match if both curators have them.
    nodes, ends = np.unique([left[edges], right[edges]], return_inverse=True)
    same = np.flatnonzero((ours & theirs)[nodes])
    rows, columns = (np.concatenate([side, same]).astype(np.int32) for side in ends.reshape(2, -1))
    graph = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(nodes), len(nodes)))
    counts[2, nodes] = 2 * (maximum_bipartite_matching(graph) >= 0)
    counts[3, nodes] = sum(np.bincount(side, minlength=len(nodes)) > 0 for side in (rows, columns))
    return counts


def by_sentence(shared: SharedSentences, matched: np.ndarray) -> Counts:
    return {name: np.bincount(shared.sentence, row, len(shared.ids)) for name, row in zip(COUNTS, matched, strict=True)}


def mention_estimates(counts: Counts, totals: Counts) -> dict[str, Estimate]:
    sentences = support(counts["all"])
    return {
        "exact_f1": estimate(ratio(totals["exact"], totals["all"]), sentences),
        "overlap_f1": estimate(ratio(totals["overlap"], totals["all"]), sentences),
        "ehost": estimate(ratio(totals["ehost"], totals["all"]), sentences, share=True),
    }
