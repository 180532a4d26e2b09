from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.curation.queue.batches import request_round
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.access import LEADS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member
from models_app.learning import datasets, model_page, rollback
from models_app.learning.sample_size import MIN_SUPPORT, shortfall
from models_app.learning.schema_changes import not_learnt, scored_labels
from models_app.learning.source_table import source_scores
from models_app.learning.storage import open_download
from models_app.learning.tuning import check_tunable, latest_tuning


@for_roles(MEMBERS)
def model(request: HttpRequest, member: Member, number: int | None = None) -> HttpResponse:
    project, schema = member.project, member.project.schema
    jobs = project.jobs.filter(queue="training").order_by("pk")
    last = jobs.exclude(state__in=ACTIVE).last()
    versions = list(project.versions.defer("data").order_by("-number"))
    active = next((version for version in versions if version.active), None)
    shown = active if number is None else get_object_or_404(project.versions.defer("data"), number=number)
    details = model_page.relation_scores(shown, schema) if shown else None
    covered = scored_labels(shown, schema) if shown else []
    labelled = datasets.sentences_since_round(project)
    sources = source_scores(project)
    return project_page(
        request,
        member,
        "learning/model.html",
        jobs=jobs.filter(state__in=ACTIVE),
        failed=last if last and last.state == Job.State.FAILED else None,
        versions=[model_page.version_row(version) for version in versions],
        active=active,
        shown=shown,
        details=details,
        sources=sources,
        source_rows=[*sources.sources, *filter(None, [sources.combined])],
        shortfall=shown and shortfall(shown.test, schema.noun),
        least_support=MIN_SUPPORT,
        covered=covered,
        untested=details and [name for name, row in details["labels"] if name in covered and not row["support"]],
        not_learnt=shown and not_learnt(shown, schema),
        mentions=model_page.mention_scores(shown, schema) if shown and shown.tagging else None,
        curve=model_page.learning_curve(versions, schema.noun),
        advice=None if project.demo else model_page.labelling_advice(versions, schema.noun),
        tuning=latest_tuning(project),
        labelled=labelled,
        to_label=project.batch_size - labelled % project.batch_size,
        may_train=member.leads and not project.archived,
    )


@require_POST
@for_roles(LEADS)
def train_now(request: HttpRequest, member: Member) -> HttpResponse:
    if "tune" in request.POST:
        check_tunable(member.project)
        enqueue_once(member.project, "tuning", "Tuning")
    else:
        request_round(member.project, full="full" in request.POST)
    return redirect("model", member.project.slug)


@require_POST
@for_roles(LEADS)
def use_version(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    outcome = rollback.roll_back(get_object_or_404(member.project.versions, number=number))
    stopped = " The training that was in progress is cancelled. No label is lost." if outcome.stopped_training else ""
    messages.success(request, f"Version {number} is in use.{stopped}")
    return redirect("model", member.project.slug)


@for_roles(LEADS)
def download(request: HttpRequest, member: Member, number: int) -> HttpResponseBase:
    version = get_object_or_404(member.project.versions.defer("data"), number=number)
    file = open_download(member.project, version)
    return FileResponse(file, as_attachment=True, filename=f"{member.project.slug}-{number}.zip")
