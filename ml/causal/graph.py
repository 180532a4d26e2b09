"""The graph of causes: an edge for each cause and effect, with the sentences that state it and those that deny it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import networkx

from ml.causal.findings import Certainty, Findings, Link, Reading

# The firmest first.
FIRMNESS = {certainty: rank for rank, certainty in enumerate(Certainty)}


def edge_id(cause_node: str, effect_node: str) -> str:
    """The same in every run, so that a link to an edge, or a verdict on it, keeps its meaning."""
    return blake2b(f"{len(cause_node)} {cause_node}{effect_node}".encode(), digest_size=8).hexdigest()


class Claim(NamedTuple):
    """A link in its sentence, which is `findings.readings[sentence]`."""

    sentence: int
    reading: Reading
    link: Link


def papers_of(claims: Sequence[Claim]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(claim.reading.document for claim in claims))


@dataclass(frozen=True)
class CausalEdge:
    """`links` support it and `denials` are negated. Each has a claim a sentence, the firmest and surest first."""

    id: str
    cause: str
    effect: str
    links: tuple[Claim, ...]
    denials: tuple[Claim, ...]

    @cached_property
    def papers(self) -> tuple[str, ...]:
        """Those that support it."""
        return papers_of(self.links)

    @property
    def certainty(self) -> Certainty:
        """That of its firmest sentence: negated only if nothing supports it."""
        return (self.links or self.denials)[0].link.certainty

    @property
    def confidence(self) -> float:
        return max(claim.link.confidence for claim in self.links or self.denials)

    @property
    def contradicted(self) -> bool:
        return bool(self.links and self.denials)


def claims_of(findings: Findings) -> Iterator[Claim]:
    """Every link, except one between two names of one thing."""
    for sentence, reading in enumerate(findings.readings):
        for link in reading.links:
            if link.cause.node != link.effect.node:
                yield Claim(sentence, reading, link)


def edges_of(findings: Findings) -> list[CausalEdge]:
    return edges_from(claims_of(findings))


def edges_from(found: Iterable[Claim]) -> list[CausalEdge]:
    """The best supported first, and so those that are only denied last."""
    grouped = defaultdict(list)
    for claim in found:
        grouped[claim.link.cause.node, claim.link.effect.node].append(claim)
    edges = [_edge(cause, effect, claims) for (cause, effect), claims in grouped.items()]
    return sorted(edges, key=lambda e: (-len(e.papers), -len(e.links), FIRMNESS[e.certainty], -e.confidence, e.id))


def _edge(cause: str, effect: str, claims: list[Claim]) -> CausalEdge:
    links: dict[int, Claim] = {}
    denials: dict[int, Claim] = {}
    for claim in sorted(claims, key=lambda each: (FIRMNESS[each.link.certainty], -each.link.confidence)):
        (denials if claim.link.certainty == Certainty.NEGATED else links).setdefault(claim.sentence, claim)
    return CausalEdge(edge_id(cause, effect), cause, effect, tuple(links.values()), tuple(denials.values()))


def network_of(edges: Sequence[CausalEdge]) -> networkx.DiGraph:
    """The edges that have support, each with its CausalEdge as `edge` and its number of papers as `weight`.

    A node's neighbours keep the order of `edges`.
    """
    network = networkx.DiGraph()
    network.add_edges_from((e.cause, e.effect, {"edge": e, "weight": len(e.papers)}) for e in edges if e.links)
    return network
