from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.projects.access import CURATORS, LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.models import Member
from models_app.causal.blinding import may_judge, show_readings
from models_app.causal.forms import number_in
from models_app.causal.models import EdgeVerdict
from models_app.causal.review import judgements
from models_app.causal.review.metrics import review_of
from models_app.causal.review.sampling import DEFAULT_SIZE, MAX_SIZE, draw_sample
from models_app.causal.runs import run_or_404

MEANINGS = {
    EdgeVerdict.UNRELATED: "The sentence does not link these two, denies a link, or has the opposite sign.",
    EdgeVerdict.ASSOCIATIVE: "It links them, but does not say that the first changes the second.",
    EdgeVerdict.CAUSAL: "It says that the first changes the second, in this direction.",
}


@for_roles(CURATORS)
def reviews(request: HttpRequest, member: Member) -> HttpResponse:
    rows = []
    for run in member.project.extractions.sampled().order_by("-pk"):
        edges = judgements.edges_for(member, run)
        rows.append((run, sum(each.verdict is not None for each in edges), len(edges)))
    return project_page(request, member, "causal/reviews.html", rows=rows)


@for_roles(CURATORS)
def judge(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    """Shows the reviewer's first unjudged edge, or the one at position `at` in their order."""
    run = get_object_or_404(member.project.extractions.sampled(), pk=run_id)
    if request.method == "POST":
        judgements.judge(member, run, number_in(request.POST, "edge"), request.POST.get("verdict", ""))
        return redirect(request.path)
    edges = (
        judgements.edges_for(member, run) if (blind := may_judge(member, run) and not member.project.archived) else []
    )
    waiting = [place for place, each in enumerate(edges) if each.verdict is None]
    at = number_in(request.GET, "at") if "at" in request.GET else min(waiting, default=len(edges))
    at = max(0, min(at, len(edges)))
    return project_page(
        request,
        member,
        "causal/judge.html",
        run=run,
        blind=blind,
        edge=next(iter(show_readings(member, edges[at : at + 1])), None),
        at=at,
        judged=len(edges) - len(waiting),
        total=len(edges),
        meanings=MEANINGS.items(),
    )


@require_POST
@for_roles(LEADS)
def sample(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    draw_sample(run_or_404(member.project, run_id), number_in(request.POST, "size"))
    return redirect("causal-review", member.project.slug, run_id)


@require_POST
@for_roles(LEADS)
def unblind(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    judgements.unblind(member, run_or_404(member.project, run_id))
    return redirect("causal-review", member.project.slug, run_id)


@for_roles(OVERSEERS)
def results(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = run_or_404(member.project, run_id)
    review, most = review_of(member, run), min(MAX_SIZE, run.summary["edges"] if run.summary else 0)
    offered = min(review.size + DEFAULT_SIZE, most)
    # As pairs, since a template would take a reviewer named "items" for the dictionary's method.
    context = {"review": review, "reviewers": list(review.judged.items()), "offered": offered, "most": most}
    return project_page(request, member, "causal/review.html", run=run, **context)
