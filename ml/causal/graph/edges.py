"""The graph of causes: an edge for each cause, effect and sign, with the sentences that state it and that deny it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import networkx

from ml.causal.findings import Certainty, Findings, Link, SentenceFindings, Sign, are_opposite

# The firmest first.
CERTAINTY_RANK = {certainty: rank for rank, certainty in enumerate(Certainty)}


def edge_id(cause_node: str, effect_node: str, sign: Sign = Sign.INCREASES) -> str:
    """The same in every run, so that a link to an edge, or a verdict on it, keeps its meaning."""
    # No prefix for INCREASES, so that ids stored before there were signs stay valid.
    prefix = "" if sign == Sign.INCREASES else f"{sign} "
    return blake2b(f"{prefix}{len(cause_node)} {cause_node}{effect_node}".encode(), digest_size=8).hexdigest()


def edge_id_of(link: Link) -> str:
    return edge_id(link.cause.node, link.effect.node, link.sign)


class LinkEvidence(NamedTuple):
    """A link in its sentence, which is `findings.readings[sentence]`."""

    sentence: int
    reading: SentenceFindings
    link: Link


def papers_of(evidence: Sequence[LinkEvidence]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item.reading.document for item in evidence))


@dataclass(frozen=True)
class CausalEdge:
    """`links` support the edge and `denials` negate it. Both have one item a sentence, the most certain first."""

    id: str
    cause: str
    effect: str
    sign: Sign
    links: tuple[LinkEvidence, ...]
    denials: tuple[LinkEvidence, ...]
    # The support of the edge that has the same ends and the opposite sign.
    opposed: tuple[LinkEvidence, ...] = ()

    @cached_property
    def papers(self) -> tuple[str, ...]:
        """The papers that support the edge."""
        return papers_of(self.links)

    @property
    def certainty(self) -> Certainty:
        """The certainty of its firmest sentence, so negated only if nothing supports the edge."""
        return (self.links or self.denials)[0].link.certainty

    @property
    def confidence(self) -> float:
        return max(item.link.confidence for item in self.links or self.denials)

    @property
    def contradicted(self) -> bool:
        return bool(self.links and self.denials)


def all_evidence(findings: Findings) -> Iterator[LinkEvidence]:
    """Every link, except one between two names of one thing."""
    for sentence, reading in enumerate(findings.readings):
        for link in reading.links:
            if link.cause.node != link.effect.node:
                yield LinkEvidence(sentence, reading, link)


def edges_of(findings: Findings) -> list[CausalEdge]:
    return edges_from(all_evidence(findings))


def edges_from(found: Iterable[LinkEvidence]) -> list[CausalEdge]:
    """The best supported first. Edges that are only denied come last."""
    grouped = defaultdict(list)
    for item in found:
        grouped[item.link.cause.node, item.link.effect.node].append(item)
    edges = [edge for (cause, effect), evidence in grouped.items() for edge in _edges(cause, effect, evidence)]
    return sorted(
        edges, key=lambda e: (-len(e.papers), -len(e.links), CERTAINTY_RANK[e.certainty], -e.confidence, e.id)
    )


def _edges(cause: str, effect: str, evidence: list[LinkEvidence]) -> Iterator[CausalEdge]:
    """One edge for each sign.

    A denial counts against every edge except that of the opposite sign. If that leaves none, it makes a negated edge.
    """
    evidence = sorted(evidence, key=lambda each: (CERTAINTY_RANK[each.link.certainty], -each.link.confidence))
    denials = [each for each in evidence if each.link.certainty == Certainty.NEGATED]
    support = _by_sign(each for each in evidence if each.link.certainty != Certainty.NEGATED)
    for sign, links in support.items():
        against = _first_per_sentence(each for each in denials if not are_opposite(each.link.sign, sign))
        opposed = next((others for other, others in support.items() if are_opposite(other, sign)), ())
        yield CausalEdge(edge_id(cause, effect, sign), cause, effect, sign, links, against, opposed)
    for sign, against in _by_sign(denials).items():
        if all(are_opposite(sign, other) for other in support):
            yield CausalEdge(edge_id(cause, effect, sign), cause, effect, sign, (), against)


def _by_sign(evidence: Iterable[LinkEvidence]) -> dict[Sign, tuple[LinkEvidence, ...]]:
    grouped = defaultdict(list)
    for item in evidence:
        grouped[item.link.sign].append(item)
    return {sign: _first_per_sentence(each) for sign, each in grouped.items()}


def _first_per_sentence(evidence: Iterable[LinkEvidence]) -> tuple[LinkEvidence, ...]:
    first: dict[int, LinkEvidence] = {}
    for item in evidence:
        first.setdefault(item.sentence, item)
    return tuple(first.values())


def network_of(edges: Sequence[CausalEdge]) -> networkx.DiGraph:
    """The pairs of nodes that an edge with support joins, each with those CausalEdges as `edges`.

    Its `weight` is their number of papers, whatever their signs. A node's neighbours keep the order of `edges`.
    """
    grouped = defaultdict(list)
    for edge in edges:
        if edge.links:
            grouped[edge.cause, edge.effect].append(edge)
    network = networkx.DiGraph()
    for ends, parallel in grouped.items():
        network.add_edge(*ends, edges=parallel, weight=len({paper for each in parallel for paper in each.papers}))
    return network
