"""Curators may not use these routes: gold is other people's work, and predictions would bias their labels."""

from typing import Annotated

import msgspec
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.queue.priorities import send_to_front
from annotator.curation.search.attribute_filters import AttributeTexts
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.graph import queries
from models_app.graph.exports import WRITERS, Format
from models_app.graph.parents import ParentConcept, find_parents
from models_app.graph.search import NodeMatches
from models_app.graph.selection import GraphView, ParentNames
from models_app.graph.structs import Evidence, Graph, KnowledgeGraph


class GraphQuery(GraphView, frozen=True, kw_only=True):
    node: Annotated[str, msgspec.Meta(max_length=500)] = ""


class NodeQuery(GraphView, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(max_length=500, description="A name, or the beginning of its words.")] = ""
    parents: Annotated[bool, msgspec.Meta(description="Find concepts to `gather` by, and no nodes.")] = False


class NodesAndParents(NodeMatches, omit_defaults=True):
    parents: list[ParentConcept] = []


class EvidenceQuery(Paging, frozen=True, kw_only=True):
    predicted: bool | None = None
    negated: bool | None = None
    attribute: AttributeTexts = ()
    gather: ParentNames = ()


class ExportChoice(GraphView, frozen=True, kw_only=True):
    """With no `edges`, all of them. The file holds and counts only the evidence that passes the filters."""

    format: Format
    edges: list[str] | None = None


@route("GET", OVERSEERS, {200: KnowledgeGraph}, query=GraphQuery)
def read_graph(request: Request, member: Member, query: GraphQuery) -> Graph:
    """Relations gathered by concept, the best supported first.

    With `node` (a name, a concept or an id), only the relations of that node. Negated relations are counted apart, in
    `negated` and `predicted_negated`. A pair that has nothing else has 0 `papers`.
    """
    return queries.visible_graph(member.project, member, query.node, query)


@route("GET", OVERSEERS, {200: NodesAndParents}, query=NodeQuery)
def find_nodes(request: Request, member: Member, query: NodeQuery) -> NodesAndParents:
    """The nodes that have this name, or a name with all of its words, however they are spelt."""
    if query.parents:
        return NodesAndParents([], find_parents(member.project, query.name))
    return NodesAndParents(queries.find_nodes(member, query.name, query))


@route("GET", OVERSEERS, {200: Page[Evidence]}, query=EvidenceQuery)
def list_evidence(request: Request, member: Member, edge_id: str, query: EvidenceQuery) -> Page[Evidence]:
    """The sentences for an edge, curated first, and then the `negated` ones, which are against it.

    Give the same `attribute` and `gather` as for the graph. What you later save on the sentences is not blind.
    """
    triples = queries.edge_triples(member, edge_id, GraphView(attribute=query.attribute, gather=query.gather))
    wanted = [
        each
        for each in triples
        if query.predicted in (None, each.confidence is not None) and query.negated in (None, each.negated)
    ]
    return paginate(request, query, wanted, lambda page: queries.show_evidence(member, page))


@route("POST", OVERSEERS, {200: bytes}, body=ExportChoice, writes=False)
def export_knowledge(request: Request, member: Member, body: ExportChoice) -> HttpResponse:
    """Some or all of the edges, as a file."""
    writer = WRITERS[body.format]
    content = writer.write(*queries.graph_with_evidence(member.project, member, body.edges, body))
    kind = "" if body.evidence == "all" else f"{body.evidence}-"
    disposition = content_disposition_header(True, f"{member.project.slug}-{kind}{writer.file_name}")
    return HttpResponse(content, f"{writer.content_type}; charset=utf-8", headers={"Content-Disposition": disposition})


@route("POST", LEADS, {204: None})
def label_next(request: Request, member: Member, sentence_id: int) -> None:
    """Send a sentence to the front of the queue."""
    send_to_front(member, sentence_or_404(member, sentence_id))
