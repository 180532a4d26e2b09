"""Curators get none of this: gold is other people's work, and a prediction would sway their own."""

from typing import Annotated

import msgspec
from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.queue.order import send_to_front
from annotator.exchange.formats.records import SetAside
from annotator.jobs.api import JobInfo, show_job
from annotator.jobs.models import Job
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.graph import queries
from models_app.graph.exports import WRITERS, Format
from models_app.graph.search import NameQuery, NodeMatches
from models_app.graph.structs import Evidence, EvidenceKind, Graph
from models_app.prediction import text_requests
from models_app.prediction.inference import PredictedSentence
from models_app.prediction.models import Inquiry
from models_app.prediction.pool_runs import request_pool_run


class Text(msgspec.Struct, forbid_unknown_fields=True):
    """Running text, or the content of a file. With no `format`, JSON and XML are recognised."""

    text: str
    format: str = ""


class FileOptions(msgspec.Struct, forbid_unknown_fields=True):
    format: str = ""


class Answer(msgspec.Struct):
    """`results` is one page of the `count` sentences, and is empty until `state` is done."""

    id: int
    state: Job.State
    active: bool
    error: str
    version: int | None
    set_aside: list[SetAside]
    count: int
    results: list[PredictedSentence]


class GraphQuery(msgspec.Struct, forbid_unknown_fields=True):
    node: Annotated[str, msgspec.Meta(max_length=500)] = ""


class EvidenceQuery(Paging, frozen=True, kw_only=True):
    predicted: bool | None = None


class ExportChoice(msgspec.Struct, forbid_unknown_fields=True):
    """With no `edges`, all of them. With one kind of `evidence`, the file holds and counts none of the other."""

    format: Format
    edges: list[str] | None = None
    evidence: EvidenceKind = "all"


def _answer(inquiry: Inquiry, paging: Paging) -> Answer:
    job = inquiry.job
    assert job
    results = text_requests.read_answer(inquiry, (paging.page - 1) * paging.page_size, paging.page_size)
    set_aside = msgspec.convert(inquiry.set_aside, list[SetAside])
    version = inquiry.model_version
    return Answer(
        inquiry.pk, Job.State(job.state), job.active, job.error, version, set_aside, inquiry.sentences, results
    )


@route("POST", OVERSEERS, {202: Answer}, body=Text)
def predict_text(request: Request, member: Member, body: Text) -> Answer:
    """Have the model read a text. Ask for the answer by its `id` until `active` is false."""
    return _answer(text_requests.submit_text(member, body.text, body.format), Paging())


@route("POST", OVERSEERS, {202: Answer}, form=FileOptions)
def predict_files(request: Request, member: Member, form: FileOptions) -> Answer:
    """Have the model read files, in any import format."""
    return _answer(text_requests.submit_files(member, request.FILES.getlist("files"), form.format), Paging())


@route("GET", OVERSEERS, {200: Answer}, query=Paging)
def read_prediction(request: Request, member: Member, request_id: int, query: Paging) -> Answer:
    """The answer to one of your own requests. It is kept for a day."""
    return _answer(text_requests.request_or_404(member, request_id), query)


@route("GET", OVERSEERS, {200: bytes})
def download_prediction(request: Request, member: Member, request_id: int) -> FileResponse:
    """The whole answer, as jsonl."""
    lines = text_requests.open_answer(text_requests.request_or_404(member, request_id))
    return FileResponse(lines, as_attachment=True, filename="predictions.jsonl")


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
    statements = queries.edge_triples(member, edge_id)
    wanted = [each for each in statements if query.predicted in (None, each.confidence is not None)]
    return paginate(request, query, wanted, lambda page: queries.show_evidence(member, page))


@route("POST", OVERSEERS, {200: bytes}, body=ExportChoice, writes=False)
def export_knowledge(request: Request, member: Member, body: ExportChoice) -> HttpResponse:
    """Some or all of the edges, as a file."""
    writer = WRITERS[body.format]
    content = writer.write(*queries.graph_with_evidence(member.project, member, body.edges, body.evidence))
    kind = "" if body.evidence == "all" else f"{body.evidence}-"
    disposition = content_disposition_header(True, f"{member.project.slug}-{kind}{writer.file_name}")
    return HttpResponse(content, f"{writer.content_type}; charset=utf-8", headers={"Content-Disposition": disposition})


@route("POST", LEADS, {202: JobInfo})
def predict_pool(request: Request, member: Member) -> JobInfo:
    """Have the active model read the unlabelled pool, for predicted evidence.

    If the job gives way to another, its result names the job that goes on: `{"continued_by": id}`.
    """
    return show_job(request_pool_run(member.project), member)


@route("POST", LEADS, {204: None})
def label_next(request: Request, member: Member, sentence_id: int) -> None:
    """Send a sentence to the front of the queue."""
    send_to_front(member, sentence_or_404(member, sentence_id))
