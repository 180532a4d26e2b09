from typing import Annotated

import msgspec
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, combine_routes, paginate, route
from annotator.curation.editor.responses import Ids
from annotator.projects.access import CURATORS, LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.causal.blinding import show_readings
from models_app.causal.models import EdgeVerdict
from models_app.causal.review import judgements, sampling
from models_app.causal.review.metrics import ReviewInfo, review_of
from models_app.causal.runs import run_or_404


class SampleSize(msgspec.Struct, forbid_unknown_fields=True):
    size: Annotated[int, msgspec.Meta(ge=1, le=sampling.MAX_SIZE)] = sampling.DEFAULT_SIZE


class EdgeJudgement(msgspec.Struct, forbid_unknown_fields=True):
    verdict: EdgeVerdict


@route("GET", CURATORS, {200: Ids})
def list_reviews(request: Request, member: Member) -> Ids:
    """The ids of the runs that have edges to judge, newest first."""
    return Ids(list(member.project.extractions.sampled().order_by("-pk").values_list("pk", flat=True)))


@route("GET", OVERSEERS, {200: ReviewInfo})
def read_edge_review(request: Request, member: Member, run_id: int) -> ReviewInfo:
    """How far a run's review has come, with precision and agreement."""
    return review_of(member, run_or_404(member.project, run_id))


@route("PUT", LEADS, {200: ReviewInfo}, body=SampleSize)
def draw_sample(request: Request, member: Member, run_id: int, body: SampleSize) -> ReviewInfo:
    """Draw a random sample of the run's edges, or enlarge it to this size. A smaller graph is taken whole."""
    run = run_or_404(member.project, run_id)
    sampling.draw_sample(run, body.size)
    return review_of(member, run)


@route("POST", LEADS, {200: ReviewInfo})
def unblind(request: Request, member: Member, run_id: int) -> ReviewInfo:
    """See the results and the others' verdicts from now on, and judge no more of this run's edges."""
    run = run_or_404(member.project, run_id)
    judgements.unblind(member, run)
    return review_of(member, run)


@route("GET", CURATORS, {200: Page[judgements.EdgeToJudge]}, query=Paging)
def list_edges(request: Request, member: Member, run_id: int, query: Paging) -> Page[judgements.EdgeToJudge]:
    """The sampled edges, in your own random order."""
    edges = judgements.edges_for(member, run_or_404(member.project, run_id))
    return paginate(request, query, edges, lambda page: show_readings(member, page))


@route("PUT", CURATORS, {204: None}, body=EdgeJudgement)
def judge_edge(request: Request, member: Member, run_id: int, sampled_id: int, body: EdgeJudgement) -> None:
    """Give or change your verdict on an edge."""
    judgements.judge(member, run_or_404(member.project, run_id), sampled_id, body.verdict)


review = combine_routes(read_edge_review, draw_sample)
