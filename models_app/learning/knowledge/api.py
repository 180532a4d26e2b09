"""Curators get none of this: gold is other people's work, and a prediction would sway their own."""

from typing import Annotated

import msgspec
from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.curation.claims import sentence_or_404
from annotator.curation.picking import send_to_front
from annotator.exchange.records import SetAside
from annotator.jobs.api import JobInfo, show_job
from annotator.jobs.models import Job
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from annotator.projects.rest import Page, Paging, page_of, route
from models_app.learning.knowledge import gathering, inquiries
from models_app.learning.knowledge.exports import WRITERS, Format
from models_app.learning.knowledge.graph import Evidence, EvidenceKind, Graph
from models_app.learning.knowledge.models import Inquiry
from models_app.learning.knowledge.predicting import Predicted
from models_app.learning.knowledge.search import Matches, NameQuery
from models_app.learning.knowledge.surveys import request_survey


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
    results: list[Predicted]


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
    results = inquiries.read_answer(inquiry, (paging.page - 1) * paging.page_size, paging.page_size)
    set_aside = msgspec.convert(inquiry.set_aside, list[SetAside])
    version = inquiry.model_version
    return Answer(
        inquiry.pk, Job.State(job.state), job.active, job.error, version, set_aside, inquiry.sentences, results
    )


@route("POST", OVERSEERS, {202: Answer}, body=Text)
def predict_text(request: Request, member: Member, body: Text) -> Answer:
    """Have the model read a text. Ask for the answer by its `id` until `active` is false."""
    return _answer(inquiries.ask_about_text(member, body.text, body.format), Paging())


@route("POST", OVERSEERS, {202: Answer}, form=FileOptions)
def predict_files(request: Request, member: Member, form: FileOptions) -> Answer:
    """Have the model read files, in any import format."""
    return _answer(inquiries.ask(member, request.FILES.getlist("files"), form.format), Paging())


@route("GET", OVERSEERS, {200: Answer}, query=Paging)
def read_prediction(request: Request, member: Member, inquiry_id: int, query: Paging) -> Answer:
    """The answer to one of your own requests. It is kept for a day."""
    return _answer(inquiries.inquiry_or_404(member, inquiry_id), query)


@route("GET", OVERSEERS, {200: bytes})
def download_prediction(request: Request, member: Member, inquiry_id: int) -> FileResponse:
    """The whole answer, as jsonl."""
    lines = inquiries.open_answer(inquiries.inquiry_or_404(member, inquiry_id))
    return FileResponse(lines, as_attachment=True, filename="predictions.jsonl")


@route("GET", OVERSEERS, {200: Graph}, query=GraphQuery)
def read_graph(request: Request, member: Member, query: GraphQuery) -> Graph:
    """Relations gathered by concept, the best supported first.

    With `node` (a name, a concept or an id), only the relations of that node.
    """
    return gathering.graph_of(member.project, member, query.node)


@route("GET", OVERSEERS, {200: Matches}, query=NameQuery)
def find_nodes(request: Request, member: Member, query: NameQuery) -> Matches:
    """The nodes that have this name, or a name with all of its words, however they are spelt."""
    return Matches(gathering.find_nodes(member, query.name))


@route("GET", OVERSEERS, {200: Page[Evidence]}, query=EvidenceQuery)
def list_evidence(request: Request, member: Member, edge_id: str, query: EvidenceQuery) -> Page[Evidence]:
    """The sentences behind an edge, curated first. What you later save on them does not count as blind."""
    statements = gathering.statements_of(member, edge_id)
    wanted = [each for each in statements if query.predicted in (None, each.confidence is not None)]
    return page_of(request, query, wanted, lambda page: gathering.show_evidence(member, page))


@route("POST", OVERSEERS, {200: bytes}, body=ExportChoice, writes=False)
def export_knowledge(request: Request, member: Member, body: ExportChoice) -> HttpResponse:
    """Some or all of the edges, as a file."""
    writer = WRITERS[body.format]
    content = writer.write(*gathering.with_evidence(member.project, member, body.edges, body.evidence))
    kind = "" if body.evidence == "all" else f"{body.evidence}-"
    disposition = content_disposition_header(True, f"{member.project.slug}-{kind}{writer.file_name}")
    return HttpResponse(content, f"{writer.content_type}; charset=utf-8", headers={"Content-Disposition": disposition})


@route("POST", LEADS, {202: JobInfo})
def predict_pool(request: Request, member: Member) -> JobInfo:
    """Have the active model read the unlabelled pool, for predicted evidence.

    If the job gives way to another, its result names the job that goes on: `{"continued_by": id}`.
    """
    return show_job(request_survey(member.project), member)


@route("POST", LEADS, {204: None})
def label_next(request: Request, member: Member, sentence_id: int) -> None:
    """Send a sentence to the front of the queue."""
    send_to_front(member, sentence_or_404(member, sentence_id))
