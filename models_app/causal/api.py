"""The API for the causal model and its runs. Curators have no access, since a model's results would sway them.

What they judge is in review/api.py.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, combine_routes, paginate, route
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.causal import corrections, explorer, results, runs, training
from models_app.causal.blinding import show_readings
from models_app.causal.extract import RunSummary
from models_app.causal.model_card import CausalModelInfo, describe_model
from models_app.causal.models import Extraction
from models_app.causal.selection import EVERYTHING, RunSelection
from models_app.causal.storage import newest_model
from models_app.graph.search import NameQuery, NodeMatches
from models_app.graph.structs import Evidence


class RunInfo(msgspec.Struct):
    """`summary` and `model` are null until it has finished."""

    id: int
    title: str
    disease: str
    aliases: list[str]
    created: datetime
    job: JobInfo | None
    summary: RunSummary | None
    model: CausalModelInfo | None


class TrainingChoice(msgspec.Struct, forbid_unknown_fields=True):
    """`data` is a folder on the server. With none, the corpora are downloaded."""

    projects: list[str] = []
    data: str = ""
    encoder: str = ""


class FileQuery(msgspec.Struct, forbid_unknown_fields=True):
    review: Annotated[
        Literal["strictly causal", "associative", "unrelated", "disputed"] | None,
        msgspec.Meta(description="Only the edges with this verdict."),
    ] = None


class RunExportChoice(msgspec.Struct, forbid_unknown_fields=True):
    """`edges` and `factors` are ids in the run's graph. With none, all of them."""

    file: Literal["edges.csv", "factors.csv", "structures.csv", "graph.graphml", "graph.html", "summary.json"]
    edges: list[str] | None = None
    factors: list[str] | None = None


class SendingChoice(msgspec.Struct, forbid_unknown_fields=True):
    count: Annotated[int, msgspec.Meta(ge=1, le=corrections.MAX_COUNT)] = corrections.DEFAULT_COUNT


class Sending(msgspec.Struct):
    """The job belongs to `project`, which gets the sentences."""

    project: str
    job: JobInfo


def _info(run: Extraction, member: Member) -> RunInfo:
    job = show_job(run.job, member) if run.job else None
    summary, model = msgspec.convert(run.summary, RunSummary | None), describe_model(run.model) if run.model else None
    return RunInfo(run.pk, run.title, run.disease, run.aliases, run.created, job, summary, model)


@route("GET", OVERSEERS, {200: CausalModelInfo})
def read_model(request: Request, member: Member) -> CausalModelInfo:
    """The causal model that new runs use, with its figures."""
    if trained := newest_model():
        return describe_model(trained)
    raise Http404("There is no causal model yet.")


@route("POST", LEADS, {202: JobInfo}, body=TrainingChoice)
def train_model(request: Request, member: Member, body: TrainingChoice) -> JobInfo:
    """Train the causal model, which every project shares. Only a site administrator may."""
    return show_job(training.request_training(member, body.projects, data=body.data, encoder=body.encoder), member)


@route("GET", OVERSEERS, {200: Page[RunInfo]}, query=Paging)
def list_runs(request: Request, member: Member, query: Paging) -> Page[RunInfo]:
    """The project's extraction runs, newest first."""
    return paginate(request, query, runs.runs_of(member.project), lambda page: [_info(run, member) for run in page])


@route("POST", LEADS, {202: RunInfo}, body=runs.RunOptions)
def read_project(request: Request, member: Member, body: runs.RunOptions) -> RunInfo:
    """Start a run over the project's sentences. Held-out ones are read only if they are gold."""
    return _info(runs.start_run(member.project, None, body), member)


@route("POST", LEADS, {202: RunInfo}, form=runs.RunOptions)
def read_files(request: Request, member: Member, form: runs.RunOptions) -> RunInfo:
    """Start a run over files, in any import format."""
    return _info(runs.start_run(member.project, request.FILES.getlist("files"), form), member)


@route("GET", OVERSEERS, {200: RunInfo})
def read_run(request: Request, member: Member, run_id: int) -> RunInfo:
    """A run. Ask again until its job is no longer `active`."""
    return _info(runs.run_or_404(member.project, run_id), member)


@route("DELETE", LEADS, {204: None})
def delete_run(request: Request, member: Member, run_id: int) -> None:
    """Delete a run with its review, and cancel it if it is under way."""
    runs.delete_run(runs.run_or_404(member.project, run_id))


@route("GET", OVERSEERS, {200: explorer.CausalGraph})
def read_graph(request: Request, member: Member, run_id: int) -> explorer.CausalGraph:
    """A run's nodes, edges and factors."""
    return results.graph_for(member, runs.run_or_404(member.project, run_id))


@route("GET", OVERSEERS, {200: NodeMatches}, query=NameQuery)
def find_concepts(request: Request, member: Member, run_id: int, query: NameQuery) -> NodeMatches:
    """The nodes and factors that have this name, or a name with all of its words, however they are spelt."""
    return NodeMatches(results.search_for(member, runs.run_or_404(member.project, run_id), query.name))


@route("GET", OVERSEERS, {200: Page[Evidence]}, query=explorer.RunEvidenceQuery)
def list_evidence(request: Request, member: Member, run_id: int, query: explorer.RunEvidenceQuery) -> Page[Evidence]:
    """The sentences behind an edge or a factor. What you later save on them counts as helped."""
    sentences = results.sentences_for(member, runs.run_or_404(member.project, run_id), query)
    return paginate(request, query, sentences, lambda page: show_readings(member, page))


@route("GET", OVERSEERS, {200: bytes}, query=FileQuery)
def download(request: Request, member: Member, run_id: int, file: str, query: FileQuery) -> HttpResponse:
    """One of the files that causal_extract writes, such as edges.csv."""
    pieces = results.file_for(member, runs.run_or_404(member.project, run_id), file, query.review)
    return _attachment(pieces, member.project.slug, str(run_id), *(query.review or "").split(), file)


@route("POST", OVERSEERS, {200: bytes}, body=RunExportChoice, writes=False)
def export_run(request: Request, member: Member, run_id: int, body: RunExportChoice) -> HttpResponse:
    """One of those files, with some of the edges and factors alone."""
    edges, factors = (None if ids is None else set(ids) for ids in (body.edges, body.factors))
    chosen = RunSelection(edges, factors)
    pieces = results.file_for(member, runs.run_or_404(member.project, run_id), body.file, chosen=chosen)
    filtered = [] if chosen == EVERYTHING else ["filtered"]
    return _attachment(pieces, member.project.slug, str(run_id), *filtered, body.file)


def _attachment(pieces: Iterable[bytes], *name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, "-".join(name))}
    return HttpResponse(pieces, "application/octet-stream", headers=headers)


@route("POST", LEADS, {202: Sending}, body=SendingChoice)
def send_uncertain(request: Request, member: Member, run_id: int, body: SendingChoice) -> Sending:
    """Send the run's most uncertain sentences to a cause-effect project, for curators to correct."""
    job = corrections.send_uncertain(member, runs.run_or_404(member.project, run_id), body.count)
    return Sending(job.project.slug, show_job(job, member))


model = combine_routes(read_model, train_model)
all_runs = combine_routes(list_runs, read_project)
one_run = combine_routes(read_run, delete_run)
