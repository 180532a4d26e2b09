"""Starting and stopping runs. No text is sent without one, and a run sends only to the address that it names."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import cancel, enqueue
from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Project
from ml.errors import InputError
from ml.language_model.endpoint import Endpoint
from models_app.prediction.language_model.models import JOB_KIND, Run
from models_app.prediction.language_model.preview import TRIAL_SIZE, sample_units

# An abstract's request has three or four times the tokens of a sentence's.
SENTENCE_LIMIT, ABSTRACT_LIMIT = 500, 150
MAX_LIMIT = 10_000_000
TITLE = "Suggestions from the language model"
NO_ENDPOINT = (
    "No language model is set up, so nothing is sent. An administrator must set AXONOTE_LLM_URL and AXONOTE_LLM_MODEL "
    "(and AXONOTE_LLM_KEY, if the server needs a key), and start Axonote and its workers again."
)


def default_limit(project: Project) -> int:
    return ABSTRACT_LIMIT if project.schema.whole_documents else SENTENCE_LIMIT


def configured_endpoint() -> Endpoint:
    if settings.LANGUAGE_MODEL is None:
        raise InputError(NO_ENDPOINT)
    return settings.LANGUAGE_MODEL


def agreed_endpoint(run: Run) -> Endpoint:
    endpoint = configured_endpoint()
    if (endpoint.address, endpoint.model) != (run.address, run.model):
        raise InputError(
            f"This was started for {run.model} at {run.address}, but the worker is set to {endpoint.model} at "
            f"{endpoint.address}. Nothing is sent there until a lead starts it again."
        )
    return endpoint


def new_run(project: Project, address: str, limit: int | None, *, keep_ahead: bool = False) -> Run:
    """Not yet saved. `address` is the one that the lead was shown."""
    endpoint = configured_endpoint()
    check_not_archived(project)
    if address != endpoint.address:
        raise InputError(f"The text would go to {endpoint.address}. Agree to that address, and start again.")
    if limit is not None and not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit is a number of {project.noun}s, from 1 to {MAX_LIMIT:,}.")
    return Run(project=project, address=address, model=endpoint.model, limit=limit, keep_ahead=keep_ahead)


def start_run(project: Project, address: str, limit: int | None, *, keep_ahead: bool = False) -> Job:
    limit = default_limit(project) if limit is None else limit
    return _start(new_run(project, address, limit, keep_ahead=keep_ahead))


def start_trial(project: Project, address: str) -> Job:
    run = new_run(project, address, TRIAL_SIZE)
    run.trial = [unit.id for unit in sample_units(project, run.model, TRIAL_SIZE)]
    if not run.trial:
        noun = project.noun
        raise InputError(f"There is no unread {noun} for a trial. Held-out and overlap {noun}s are never shown.")
    return _start(run)


@transaction.atomic
def _start(run: Run) -> Job:
    lock_runs(run.project)
    if runs_under_way(run.project):
        raise InputError("The language model is already at work on this project. Wait for it, or stop it first.")
    run.save()
    return queue_job(run)


def lock_runs(project: Project) -> None:
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=project.pk)


def queue_job(run: Run) -> Job:
    run.job = enqueue(run.project, JOB_KIND, "Trial of the language model" if run.trial else TITLE, run=run.pk)
    run.save(update_fields=["job"])
    return run.job


def runs_under_way(project: Project) -> list[Run]:
    return [run for run in project.language_model_runs.filter(stopped=False).select_related("job") if run.under_way]


@transaction.atomic
def stop_runs(project: Project) -> None:
    lock_runs(project)
    _stop(Run.objects.filter(pk__in=[run.pk for run in runs_under_way(project)]), project.jobs.all())


def stop_restored_runs() -> None:
    """A backup may be restored long afterwards or somewhere else, so its leads' agreement no longer holds."""
    _stop(Run.objects.filter(keep_ahead=True), Job.objects.all())


def _stop(runs: QuerySet[Run], jobs: QuerySet[Job]) -> None:
    runs.update(stopped=True)
    for job in jobs.filter(kind=JOB_KIND, state__in=ACTIVE):
        cancel(job)


def counts(run: Run) -> dict[str, int]:
    return {"asked": run.asked, "answered": run.answered, "failed": run.failed}
