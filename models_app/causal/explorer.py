"""Converts Findings into the graph and the evidence that the explorer shows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Annotated

import msgspec
import networkx

from annotator.core.rest import Paging
from annotator.corpus.models import Document
from ml.causal.findings import Certainty, Factor, Findings, Route, Sign
from ml.causal.graph.centrality import centrality_of
from ml.causal.graph.edges import (
    CausalEdge,
    LinkEvidence,
    all_evidence,
    edge_id,
    edges_from,
    edges_of,
    network_of,
    papers_of,
)
from ml.causal.graph.factors import mentions_by_node, ranked_factors
from ml.causal.graph.structures import confounders_of, mediators_of_edge
from ml.errors import InputError
from models_app.graph.structs import Edge, EdgeLabel, Evidence, Graph, Node, Support, in_pieces

NOT_REVIEWED = "not reviewed"
REVIEWS = ["strictly causal", "associative", "unrelated", "disputed", NOT_REVIEWED]
# An edge's colour and its verb follow its sign, so the explorer chooses them.
LABELS = [EdgeLabel(certainty.value, True, "hue-none") for certainty in Certainty]
MAX_CITED = 2


class FactorRow(msgspec.Struct, frozen=True, gc=False):
    # The id of its concept, which is also its node's id if it is in the graph.
    id: str
    name: str
    kind: str
    route: Route
    papers: int
    sentences: int
    # How many of the papers say that it raises the disease, and that it lowers it.
    increasing: int
    decreasing: int


class CausalGraph(Graph, frozen=True):
    """An edge's label is its certainty. One that is only denied is `negated`, and has no papers.

    Two nodes have an edge for each `sign` that a sentence gives them.
    """

    # The name of the disease, if one was asked for.
    disease: str
    entities_by: str
    # The best supported first.
    factors: list[FactorRow]
    # Every value that an attribute can take, in order.
    choices: dict[str, list[str]]


class RunEvidenceQuery(Paging, frozen=True, kw_only=True):
    """Give the id of an `edge` or of a `factor`. With `negated`, an edge's denials come in place of its support."""

    edge: Annotated[str, msgspec.Meta(max_length=100)] = ""
    factor: Annotated[str, msgspec.Meta(max_length=5000)] = ""
    negated: bool = False


def names_of(findings: Findings) -> dict[str, str]:
    return {concept.id: concept.name for concept in findings.concepts}


def nodes_of(findings: Findings, ids: Collection[str], centrality: Mapping[str, float] = {}) -> list[Node]:
    return [
        Node(each.id, each.name, concept=each.identifier, aliases=each.aliases, centrality=centrality.get(each.id, 0))
        for each in findings.concepts
        if each.id in ids
    ]


def graph_of(findings: Findings, title: str, verdicts: Mapping[str, str] = {}) -> CausalGraph:
    found, names = edges_of(findings), names_of(findings)
    network = network_of(found)
    centrality = centrality_of(network)
    ends = {end for edge in found for end in (edge.cause, edge.effect)}
    nodes = nodes_of(findings, ends, centrality)
    edges = [_edge(edge, network, verdicts.get(edge.id, NOT_REVIEWED)) for edge in found]
    cited = (name for edge in edges for each in (edge.predicted, edge.negated) if each for name in each.cited)
    links = {name: link for name in cited if (link := _document_url(name))}
    factors = [
        FactorRow(
            each.node,
            names[each.node],
            each.kind,
            each.route,
            each.papers,
            len(each.mentions),
            each.increasing,
            each.decreasing,
        )
        for each in ranked_factors(findings)
    ]
    disease = names.get(findings.disease, "")
    return CausalGraph(
        title, "concept", LABELS, nodes, edges, links, disease, findings.entities_by, factors, {"review": REVIEWS}
    )


def _edge(edge: CausalEdge, network: networkx.DiGraph, review: str) -> Edge:
    return Edge(
        edge.id,
        edge.cause,
        edge.effect,
        edge.certainty.value,
        len(edge.papers),
        predicted=_support(edge.links),
        sign=edge.sign.value,
        opposed=_support(edge.opposed),
        negated=_support(edge.denials),
        attributes={"review": review},
        mediators=tuple(mediators_of_edge(network, edge)),
        confounders=tuple(confounders_of(network, edge.cause, edge.effect)),
    )


def _support(evidence: Sequence[LinkEvidence]) -> Support | None:
    if not evidence:
        return None
    papers, confidence = papers_of(evidence), max(item.link.confidence for item in evidence)
    return Support(len(papers), len(evidence), papers[:MAX_CITED], round(confidence, 4))


@lru_cache(maxsize=1 << 14)
def _document_url(document: str) -> str | None:
    return Document(name=document).link


def evidence_of(findings: Findings) -> dict[str, list[Evidence]]:
    """By edge id: the firmest sentences first, and the negated last. `sentence` is a place in `findings.readings`."""
    return {edge.id: [evidence_for(item) for item in edge.links + edge.denials] for edge in edges_of(findings)}


def factor_evidence_of(findings: Findings) -> dict[str, list[Evidence]]:
    """By the factor's concept."""
    return {node: list(_factor_evidence(findings, mentions)) for node, mentions in mentions_by_node(findings).items()}


def sentences_of(findings: Findings, query: RunEvidenceQuery) -> list[Evidence]:
    """The evidence for one edge or one factor, not yet paged. An unknown id has none."""
    if bool(query.edge) == bool(query.factor):
        raise InputError("Give an edge or a factor, but not both.")
    if query.factor:
        return list(_factor_evidence(findings, mentions_by_node(findings).get(query.factor, {})))
    # Only this pair's edges are built, so that a click does not build the whole graph.
    pair = (
        item
        for item in all_evidence(findings)
        if query.edge in _possible_edge_ids(item.link.cause.node, item.link.effect.node)
    )
    edges = [edge for edge in edges_from(pair) if edge.id == query.edge]
    return [evidence_for(item) for edge in edges for item in (edge.denials if query.negated else edge.links)]


def _possible_edge_ids(cause: str, effect: str) -> list[str]:
    return [edge_id(cause, effect, sign) for sign in Sign]


def evidence_for(item: LinkEvidence) -> Evidence:
    sentence, reading, link = item
    parts = [((link.cause.start, link.cause.end), "head"), ((link.effect.start, link.effect.end), "tail")]
    return Evidence(
        sentence,
        reading.document,
        in_pieces(reading.text, parts),
        predicted=True,
        confidence=None if link.curated else round(link.confidence, 4),
        link=_document_url(reading.document),
        certainty=link.certainty.value,
        sign=link.sign.value,
    )


def _factor_evidence(findings: Findings, mentions: Mapping[int, Sequence[Factor]]) -> Iterator[Evidence]:
    for sentence, factors in mentions.items():
        reading = findings.readings[sentence]
        pieces = in_pieces(reading.text, [((each.phrase.start, each.phrase.end), "factor") for each in factors])
        sign = next((each.sign.value for each in factors if each.sign != Sign.UNKNOWN), "")
        yield Evidence(
            sentence, reading.document, pieces, predicted=True, link=_document_url(reading.document), sign=sign
        )
