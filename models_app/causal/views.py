from http import HTTPStatus

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.core.forms import show_errors_on
from annotator.curation.queue.priorities import at_the_front
from annotator.jobs.models import Job
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page, user_of
from annotator.projects.models import Member, Project
from ml.causal.corpora.catalogue import CATALOGUE
from ml.errors import InputError
from models_app.causal import corrections, runs, training
from models_app.causal.blinding import visible_findings
from models_app.causal.curated import destination_of
from models_app.causal.forms import RunForm, TrainingForm, number_in
from models_app.causal.model_card import describe_model, tables_of, title_of_corpus
from models_app.causal.models import TrainedModel
from models_app.causal.storage import newest_model
from models_app.causal.training_locks import KIND, is_training


@for_roles(OVERSEERS)
def causes(request: HttpRequest, member: Member) -> HttpResponse:
    return _causes(request, member, RunForm())


def _causes(request: HttpRequest, member: Member, form: RunForm) -> HttpResponse:
    project = member.project
    return project_page(
        request,
        member,
        "causal/causes.html",
        form=form,
        runs=runs.runs_of(project),
        trained=newest_model(),
        in_training=is_training(),
        may_train=training.may_train(member),
        own=runs.readable_sentences(project).count(),
    )


@require_POST
@for_roles(LEADS)
def start(request: HttpRequest, member: Member) -> HttpResponse:
    form, uploads = RunForm(request.POST), request.FILES.getlist("uploads")
    if form.is_valid():
        with show_errors_on(form):
            own = "own" in request.POST
            if own and uploads:
                raise InputError("Read files, or the project's sentences, but not both.")
            run = runs.start_run(member.project, None if own else uploads, form.options())
            return redirect("causal-run", member.project.slug, run.pk)
    return _causes(request, member, form)


@for_roles(OVERSEERS)
def run_page(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = runs.run_or_404(member.project, run_id)
    withheld = visible_findings(member, run).withheld if run.findings else 0
    return project_page(request, member, "causal/run.html", run=run, withheld=withheld, usual=corrections.DEFAULT_COUNT)


@for_roles(OVERSEERS)
def about(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = runs.run_or_404(member.project, run_id)
    return project_page(request, member, "causal/about.html", run=run, **_card_context(run.model))


@require_POST
@for_roles(LEADS)
def delete(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    runs.delete_run(runs.run_or_404(member.project, run_id))
    messages.success(request, "The run is deleted.")
    return redirect("causes", member.project.slug)


@for_roles(LEADS)
def correct(request: HttpRequest, member: Member, run_id: int) -> HttpResponse:
    run = runs.run_or_404(member.project, run_id)
    if request.method == "POST":
        try:
            corrections.send_uncertain(member, run, number_in(request.POST, "count"))
        except InputError as error:
            messages.error(request, str(error))
        return redirect(request.path)
    target = destination_of(member.project)
    there = target and corrections.lead_in(target, member)
    return project_page(
        request,
        member,
        "causal/correct.html",
        run=run,
        target=target,
        there=there,
        waiting=at_the_front(target).count() if target and there else 0,
        usual=corrections.DEFAULT_COUNT,
        most=corrections.MAX_COUNT,
    )


@for_roles(OVERSEERS)
def model(request: HttpRequest, member: Member) -> HttpResponse:
    project, trained, allowed = member.project, newest_model(), training.may_train(member)
    if request.method == "POST" and not allowed:
        raise PermissionDenied(training.FOR_ADMINISTRATORS)
    job = project.jobs.filter(kind=KIND).order_by("pk").last()
    initial = _initial_training_choices(project, trained, job)
    form = TrainingForm(request.POST or None, user=user_of(request), initial=initial) if allowed else None
    if form and form.is_valid():
        with show_errors_on(form):
            chosen = form.cleaned_data
            slugs = chosen.get("projects", ())
            training.request_training(member, slugs, data=chosen["data_folder"], encoder=chosen["encoder"])
            return redirect(request.path)
    context = {"corpora": CATALOGUE.values(), "in_training": is_training(), **_card_context(trained)}
    return project_page(request, member, "causal/model.html", form=form, job=job, **context)


@for_roles(OVERSEERS)
def training_ended(request: HttpRequest, member: Member) -> HttpResponse:
    """Polled by the pages that wait for a training, which it reloads once there is none."""
    return HttpResponse(status=HTTPStatus.NO_CONTENT) if is_training() else HttpResponseClientRefresh()


def _initial_training_choices(project: Project, trained: TrainedModel | None, last: Job | None) -> dict[str, object]:
    """The form's initial values. An unfinished training's are repeated, so that it resumes.

    Otherwise the last model's projects are ticked, so that the next model does not lose what they added.
    """
    if last and last.state != Job.State.DONE:
        return last.arguments
    target = destination_of(project)
    projects = [*(trained.gold if trained else ()), *([target.slug] if target else ())]
    return (last.arguments if last else {}) | {"projects": projects}


def _card_context(trained: TrainedModel | None) -> dict[str, object]:
    if trained is None:
        return {}
    card = describe_model(trained)
    training_sentences = [(title_of_corpus(name), count) for name, count in card.corpora.items()]
    return {"card": card, "tables": tables_of(card), "training_sentences": training_sentences}
