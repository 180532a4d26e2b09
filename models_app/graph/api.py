"""Curators may not use these routes: gold is other people's work, and predictions would bias their labels."""

from typing import Annotated

import msgspec
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.queue.priorities import send_to_front
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.graph import queries
from models_app.graph.exports import WRITERS, Format
from models_app.graph.search import NameQuery, NodeMatches
from models_app.graph.structs import Evidence, EvidenceKind, Graph


class GraphQuery(msgspec.Struct, forbid_unknown_fields=True):
    node: Annotated[str, msgspec.Meta(max_length=500)] = ""


class EvidenceQuery(Paging, frozen=True, kw_only=True):
    predicted: bool | None = None


class ExportChoice(msgspec.Struct, forbid_unknown_fields=True):
    """With no `edges`, all of them. With one kind of `evidence`, the file holds and counts none of the other."""

    format: Format
    edges: list[str] | None = None
    evidence: EvidenceKind = "all"


@route("GET", OVERSEERS, {200: Graph}, query=GraphQuery)
def read_graph(request: Request, member: Member, query: GraphQuery) -> Graph:
    """Relations gathered by concept, the best supported first.

    With `node` (a name, a concept or an id), only the relations of that node.
    """
    return queries.visible_graph(member.project, member, query.node)


@route("GET", OVERSEERS, {200: NodeMatches}, query=NameQuery)
def find_nodes(request: Request, member: Member, query: NameQuery) -> NodeMatches:
    """The nodes that have this name, or a name with all of its words, however they are spelt."""
    return NodeMatches(queries.find_nodes(member, query.name))


@route("GET", OVERSEERS, {200: Page[Evidence]}, query=EvidenceQuery)
def list_evidence(request: Request, member: Member, edge_id: str, query: EvidenceQuery) -> Page[Evidence]:
    """The sentences behind an edge, curated first. What you later save on them does not count as blind."""
    triples = queries.edge_triples(member, edge_id)
    wanted = [each for each in triples if query.predicted in (None, each.confidence is not None)]
    return paginate(request, query, wanted, lambda page: queries.show_evidence(member, page))


@route("POST", OVERSEERS, {200: bytes}, body=ExportChoice, writes=False)
def export_knowledge(request: Request, member: Member, body: ExportChoice) -> HttpResponse:
    """Some or all of the edges, as a file."""
    writer = WRITERS[body.format]
    content = writer.write(*queries.graph_with_evidence(member.project, member, body.edges, body.evidence))
    kind = "" if body.evidence == "all" else f"{body.evidence}-"
    disposition = content_disposition_header(True, f"{member.project.slug}-{kind}{writer.file_name}")
    return HttpResponse(content, f"{writer.content_type}; charset=utf-8", headers={"Content-Disposition": disposition})


@route("POST", LEADS, {204: None})
def label_next(request: Request, member: Member, sentence_id: int) -> None:
    """Send a sentence to the front of the queue."""
    send_to_front(member, sentence_or_404(member, sentence_id))
