"""The Knowledge page. Its table and graph are drawn by static/explorer/, from the routes in api.py."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.corpus.models import Sentence, State
from annotator.curation.queue.order import HELD_OUT
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.models import Member
from models_app.graph.exports import LIBRARIES
from models_app.prediction import pool_runs


@for_roles(OVERSEERS)
def knowledge(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    prediction_run, job = pool_runs.published_run(project), pool_runs.pool_jobs(project).last()
    # Not Sentence.objects.of(project): without its join, the count comes from the queue's index alone.
    held_out = Sentence.objects.filter(project=project, state=State.OPEN, split__in=HELD_OUT)
    return project_page(
        request,
        member,
        "graph/knowledge.html",
        prediction_run=prediction_run,
        job=job,
        held_out=held_out.count() if prediction_run else 0,
        version=project.versions.filter(active=True).values_list("number", flat=True).first(),
        libraries=LIBRARIES,
    )


@require_POST
@for_roles(LEADS)
def predict_pool(request: HttpRequest, member: Member) -> HttpResponse:
    pool_runs.request_pool_run(member.project)
    return redirect("knowledge", member.project.slug)
