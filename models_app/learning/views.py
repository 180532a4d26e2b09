from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.curation.batches import batch_progress
from annotator.jobs.models import ACTIVE, Job
from annotator.projects.access import LEADS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member
from models_app.learning.triggers import request_round


@for_roles(MEMBERS)
def model(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    rounds = project.jobs.filter(kind="round").order_by("pk")
    last = rounds.exclude(state__in=ACTIVE).last()
    versions = list(project.versions.defer("data").order_by("-number"))
    return project_page(
        request,
        member,
        "learning/model.html",
        jobs=rounds.filter(state__in=ACTIVE),
        failed=last if last and last.state == Job.State.FAILED else None,
        versions=versions,
        active=next((version for version in versions if version.active), None),
        batch=batch_progress(project),
    )


@require_POST
@for_roles(LEADS)
def train_now(request: HttpRequest, member: Member) -> HttpResponse:
    request_round(member.project, full="full" in request.POST)
    return redirect("model", member.project.slug)
