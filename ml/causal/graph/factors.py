"""The disease's factors, gathered by concept and ranked."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ml.causal.findings import RISK_FACTORS, Factor, Findings, Route, Sign


class RankedFactor(NamedTuple):
    node: str
    # Its commonest class, or empty if no mention has one.
    kind: str
    # BOTH if each route found it somewhere.
    route: Route
    papers: int
    # How many of them say that it raises the disease, and that it lowers it.
    increasing: int
    decreasing: int
    # Its mentions in each sentence, by the sentence's place in `findings.readings`.
    mentions: dict[int, list[Factor]]


def mostly_lowers(increasing: int, decreasing: int) -> bool:
    """Compares numbers of papers. A tie counts, since what may lower the disease must not be called its risk factor."""
    return decreasing >= max(increasing, 1)


def mentions_by_node(findings: Findings) -> dict[str, dict[int, list[Factor]]]:
    """Each factor's mentions, by the sentence's index. The disease itself is left out."""
    found: dict[str, dict[int, list[Factor]]] = defaultdict(dict)
    for sentence, reading in enumerate(findings.readings):
        for factor in reading.factors:
            if factor.phrase.node != findings.disease:
                found[factor.phrase.node].setdefault(sentence, []).append(factor)
    return dict(found)


def ranked_factors(findings: Findings) -> list[RankedFactor]:
    """Ranked by the number of papers, and then of sentences."""
    ranked = [_ranked_factor(findings, node, mentions) for node, mentions in mentions_by_node(findings).items()]
    return sorted(ranked, key=lambda factor: (-factor.papers, -len(factor.mentions), factor.node))


def _ranked_factor(findings: Findings, node: str, mentions: dict[int, list[Factor]]) -> RankedFactor:
    factors = [factor for each in mentions.values() for factor in each]
    papers: dict[Sign, set[str]] = {sign: set() for sign in Sign}
    for sentence, each in mentions.items():
        for factor in each:
            papers[factor.sign].add(findings.readings[sentence].document)
    increasing, decreasing = len(papers[Sign.INCREASES]), len(papers[Sign.DECREASES])
    kinds = Counter(factor.kind for factor in factors if factor.kind)
    if mostly_lowers(increasing, decreasing):
        del kinds[RISK_FACTORS]
    kind = min(kinds, key=lambda name: (-kinds[name], name), default="")
    routes = {factor.route for factor in factors}
    route = routes.pop() if len(routes) == 1 else Route.BOTH
    return RankedFactor(node, kind, route, len(set().union(*papers.values())), increasing, decreasing, mentions)
