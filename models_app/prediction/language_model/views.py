from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotator.core.forms import show_errors_on
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member, Project
from models_app.prediction.language_model import runs
from models_app.prediction.language_model.order import read_ahead
from models_app.prediction.language_model.status import language_model_status, latest_runs
from models_app.prediction.views import sentence_card


class StartForm(forms.Form):
    limit = forms.IntegerField(min_value=1, max_value=runs.MAX_LIMIT)
    keep_ahead = forms.BooleanField(label="Keep ahead of the curators", required=False)

    def __init__(self, data: QueryDict | None, project: Project) -> None:
        super().__init__(data)
        self.fields["limit"].label = f"Send at most this many {project.noun}s"
        self.fields["keep_ahead"].help_text = (
            f"It reads only the next {read_ahead(project)} {project.noun}s of the queue and some gold. Then it goes on "
            "by itself as curators label, until it reaches the limit or you stop it."
        )


@for_roles(LEADS)
def language_model(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = StartForm(request.POST if request.method == "POST" else None, project)
    if form.is_valid():
        with show_errors_on(form):
            runs.start_run(project, request.POST.get("address", ""), **form.cleaned_data)
            return redirect("language-model", project.slug)
    status, under_way = language_model_status(member), runs.runs_under_way(project)
    unread = status.preview.unread if status.preview else 0
    form.initial["limit"] = min(unread, runs.default_limit(project)) or runs.default_limit(project)
    last = status.runs[0] if status.runs else None
    if last and last.limit and not last.trial and last.state in ("failed", "cancelled") and last.asked < last.limit:
        form.initial = {"limit": last.limit - last.asked, "keep_ahead": last.keep_ahead}
    return project_page(
        request,
        member,
        "language_model/language_model.html",
        status=status,
        runs=status.runs,
        form=form,
        is_local=settings.LANGUAGE_MODEL and settings.LANGUAGE_MODEL.is_loopback,
        under_way=under_way,
        trial=[(each.error, sentence_card(each.text, each.suggestion, project.schema)) for each in status.trial],
    )


@require_safe
@for_roles(LEADS)
def run_table(request: HttpRequest, member: Member) -> HttpResponse:
    """The page polls this for the counts."""
    under_way = runs.runs_under_way(member.project)
    return project_page(request, member, "language_model/runs.html", runs=latest_runs(member), under_way=under_way)


@require_POST
@for_roles(LEADS)
def trial(request: HttpRequest, member: Member) -> HttpResponse:
    runs.start_trial(member.project, request.POST.get("address", ""))
    return redirect("language-model", member.project.slug)


@require_POST
@for_roles(LEADS)
def stop(request: HttpRequest, member: Member) -> HttpResponse:
    runs.stop_runs(member.project)
    return redirect("language-model", member.project.slug)
