"""Agreement on labels, between two curators and in a whole team."""

from typing import Any

import numpy as np
from scipy import sparse

from ml.agreement.bootstrap import Counts, Estimate, estimate, support
from ml.agreement.coefficients import cohen_kappa, fleiss_kappa, gwet_ac1, krippendorff_alpha, ratio
from ml.agreement.ratings import Category, Ratings, cross_count
from ml.schema import NO_RELATION


def _unrelated(ratings: Ratings) -> np.ndarray:
    """1 for the category no-relation, and 0 for the others."""
    return np.array([category == Category(NO_RELATION) for category in ratings.categories], np.int64)


def pairwise_estimates(ratings: Ratings, counts: Counts, totals: Counts) -> dict[str, Any]:
    ours, theirs, only_ours, only_theirs = (totals[name] for name in ("first", "second", "only_first", "only_second"))
    observed = ratio(totals["same"], ours.sum(axis=1))
    unrelated = _unrelated(ratings)
    all_ours = ours + only_ours + np.outer(only_theirs.sum(axis=1), unrelated)
    all_theirs = theirs + only_theirs + np.outer(only_ours.sum(axis=1), unrelated)
    all_observed = ratio(totals["same"] + (only_ours + only_theirs) @ unrelated, all_ours.sum(axis=1))
    matched, judged = support(counts["first"]), support(counts["first"] + counts["only_first"] + counts["only_second"])
    return {
        "matched": int(ours[0].sum()),
        "only_first": int(only_ours[0].sum()),
        "only_second": int(only_theirs[0].sum()),
        "agreement": estimate(observed, matched, share=True),
        "kappa": estimate(cohen_kappa(observed, ours, theirs), matched),
        "ac1": estimate(gwet_ac1(observed, ours + theirs), matched),
        "agreement_with_unmatched": estimate(all_observed, judged, share=True),
        "kappa_with_unmatched": estimate(cohen_kappa(all_observed, all_ours, all_theirs), judged),
    }


def pairwise_counts(ratings: Ratings, first: int, second: int, both: np.ndarray) -> Counts:
    """`both` is a mask of the sentences that the two share, and each of those gets a row."""
    items = np.flatnonzero(both[ratings.sentence])
    sentence, height = (np.cumsum(both) - 1)[ratings.sentence[items]], int(both.sum())
    ours, theirs, size = ratings.grid[first, items], ratings.grid[second, items], ratings.unmatched
    counts = {"same": np.bincount(sentence[(ours == theirs) & (ours != size)], minlength=height)}
    for name, own, other in (("first", ours, theirs), ("second", theirs, ours)):
        halves = cross_count(sentence, own + (size + 1) * (other == size), height, 2 * (size + 1))
        counts[name], counts[f"only_{name}"] = halves[:, :size], halves[:, size + 1 : -1]
    return counts


def team_counts(ratings: Ratings, sentences: int, *, with_unmatched: bool = False) -> Counts:
    """An item counts if two or more curators judged it, however many they were."""
    votes = ratings.votes()
    votes = votes[:, :-1] + np.outer(votes[:, -1], _unrelated(ratings)) * with_unmatched
    items = np.flatnonzero(votes.sum(axis=1) > 1)
    votes = votes[items].astype(float)
    judges = votes.sum(axis=1, keepdims=True)
    agreeing = votes * (votes - 1)
    coinciding = (agreeing / (judges - 1)).sum(axis=1)
    by_item = {
        "items": np.ones(len(items)),
        "agreement": coinciding / judges[:, 0],
        "use": votes / judges,
        "coinciding": coinciding,
        "values": votes,
        "agreeing": agreeing,
        "compared": votes * (judges - 1),
    }
    cells = np.ones(len(items)), (ratings.sentence[items], np.arange(len(items)))
    by_sentence = sparse.csr_array(cells, shape=(sentences, len(items)))
    return {name: by_sentence @ values for name, values in by_item.items()}


def team_estimates(counts: Counts, totals: Counts) -> dict[str, Estimate]:
    observed, sentences = ratio(totals["agreement"], totals["items"]), support(counts["items"])
    return {
        "agreement": estimate(observed, sentences, share=True),
        "fleiss_kappa": estimate(fleiss_kappa(observed, totals["use"]), sentences),
        "alpha": estimate(krippendorff_alpha(totals["coinciding"], totals["values"]), sentences),
        "ac1": estimate(gwet_ac1(observed, totals["use"]), sentences),
    }


def label_f1(ratings: Ratings, counts: Counts, totals: Counts) -> dict[str, Estimate]:
    """When one curator gives a label, how often another does too. For two curators this is the usual F1."""
    estimates = {}
    for label in dict.fromkeys(category.label for category in ratings.categories):
        own = np.array([category.label == label for category in ratings.categories])
        draws = ratio(totals["agreeing"][:, own].sum(axis=1), totals["compared"][:, own].sum(axis=1))
        estimates[label] = estimate(draws, support(counts["compared"][:, own]))
    return estimates
