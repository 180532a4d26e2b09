"""What a review shows: each reviewer's precision, their agreement, and a verdict for each edge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import NormalDist

import msgspec
import numpy as np

from annotator.projects.models import Member
from ml.agreement.bootstrap import Estimate, Resamples, estimate
from ml.agreement.coefficients import cohen_kappa, ratio
from ml.causal.graph.edges import edge_id_of
from models_app.causal.blinding import may_judge
from models_app.causal.models import EdgeVerdict, Extraction, Judgement
from models_app.causal.review.sampling import sampled_links

DISPUTED = "disputed"

# One reviewer's verdicts, by the id that the edge was drawn under.
Verdicts = Mapping[str, str]


class ReviewerFigures(msgspec.Struct):
    """`precision` is the share of their edges that are related, and `strictly_causal` the share of those that are."""

    name: str
    judged: int
    precision: Estimate
    strictly_causal: Estimate


class ReviewerPair(msgspec.Struct):
    """`agreement` and Cohen's `kappa` are over the three verdicts. `f1` is the paper's, on related against not."""

    reviewers: tuple[str, str]
    edges: int
    agreement: Estimate
    kappa: Estimate
    f1: Estimate


class ReviewResults(msgspec.Struct):
    """`verdicts` counts the edges by the verdict of more than half of their reviewers. The others are `disputed`."""

    reviewers: list[ReviewerFigures]
    pairs: list[ReviewerPair]
    verdicts: dict[str, int]
    disputed: int


class ReviewInfo(msgspec.Struct):
    """`judged` counts edges by reviewer. `results` is null for a lead who may still judge."""

    size: int
    judged: dict[str, int]
    results: ReviewResults | None


def review_of(reader: Member, extraction: Extraction) -> ReviewInfo:
    by_reviewer = _by_reviewer(extraction)
    judged = {name: len(verdicts) for name, verdicts in by_reviewer.items()}
    return ReviewInfo(
        extraction.sample.count(), judged, None if may_judge(reader, extraction) else results_of(by_reviewer)
    )


def verdicts_for(reader: Member, extraction: Extraction) -> dict[str, str]:
    """The majority verdict of each judged edge, by its id. Empty for a reader who may still judge."""
    if may_judge(reader, extraction):
        return {}
    verdicts = _majorities(_by_reviewer(extraction).values())
    return {edge_id_of(link): verdicts[edge] for edge, link in sampled_links(extraction).items() if edge in verdicts}


def _by_reviewer(extraction: Extraction) -> dict[str, dict[str, str]]:
    rows = Judgement.objects.filter(edge__extraction=extraction).order_by("pk")
    verdicts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, edge, verdict in rows.values_list("member__name", "edge__edge", "verdict"):
        verdicts[name][edge] = verdict
    return dict(sorted(verdicts.items()))


def _majorities(reviewers: Collection[Verdicts]) -> dict[str, str]:
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for verdicts in reviewers:
        for edge, verdict in verdicts.items():
            votes[edge][verdict] += 1
    return {
        edge: next((verdict for verdict, count in cast.items() if 2 * count > cast.total()), DISPUTED)
        for edge, cast in votes.items()
    }


def results_of(by_reviewer: Mapping[str, Verdicts]) -> ReviewResults:
    settled = Counter(_majorities(by_reviewer.values()).values())
    pairs = (
        _agreement((first, second), ours, theirs)
        for (first, ours), (second, theirs) in combinations(by_reviewer.items(), 2)
        if ours.keys() & theirs.keys()
    )
    return ReviewResults(
        [_precision(name, verdicts) for name, verdicts in by_reviewer.items()],
        list(pairs),
        {verdict: settled[verdict] for verdict in EdgeVerdict.values},
        disputed=settled[DISPUTED],
    )


def _precision(name: str, verdicts: Verdicts) -> ReviewerFigures:
    counts = Counter(verdicts.values())
    related = len(verdicts) - counts[EdgeVerdict.UNRELATED]
    return ReviewerFigures(
        name, len(verdicts), _proportion(related, len(verdicts)), _proportion(counts[EdgeVerdict.CAUSAL], related)
    )


def _proportion(part: int, whole: int) -> Estimate:
    """With Wilson's interval, which, unlike a bootstrap's, still has a width when every edge is right."""
    if not whole:
        return Estimate(share=True)
    # scipy.stats has it, and would add 40 MB to the web process for good.
    z = NormalDist().inv_cdf(0.975)
    middle, reach = part + z**2 / 2, z * (part * (whole - part) / whole + z**2 / 4) ** 0.5
    low, high = ((middle + side * reach) / (whole + z**2) for side in (-1, 1))
    return Estimate(part / whole, (low if part else 0.0, high if part < whole else 1.0), whole, share=True)


def _agreement(names: tuple[str, str], ours: Verdicts, theirs: Verdicts) -> ReviewerPair:
    edges = sorted(ours.keys() & theirs.keys())
    first, second = (
        np.array([[own[edge]] for edge in edges]) == np.array(EdgeVerdict.values) for own in (ours, theirs)
    )
    related = np.array([[own[edge] != EdgeVerdict.UNRELATED for own in (ours, theirs)] for edge in edges])
    counts = {
        "first": first,
        "second": second,
        "same": (first & second).any(axis=1),
        "both": related.all(axis=1),
        "related": related.sum(axis=1),
    }
    totals = Resamples(len(edges)).totals(counts)
    observed = totals["same"] / len(edges)
    return ReviewerPair(
        names,
        len(edges),
        agreement=estimate(observed, len(edges), share=True),
        kappa=estimate(cohen_kappa(observed, totals["first"], totals["second"]), len(edges)),
        f1=estimate(ratio(2 * totals["both"], totals["related"]), len(edges)),
    )
