"""All that the page and the API say about a project's language model."""

from datetime import datetime

import msgspec
from django.conf import settings
from django.db.models import Count, Sum

from annotator.jobs.models import Job
from annotator.projects.models import Member
from models_app.prediction.language_model.models import Outcome, Run
from models_app.prediction.language_model.preview import Preview, TrialSentence, preview, show_trial
from models_app.prediction.language_model.runs import NO_ENDPOINT

RUNS_LISTED = 10
FAILURES_LISTED = 5


class RunInfo(msgspec.Struct):
    """`state` is a job's state, or "ahead" while the run waits for the curators to catch up. `job` is its latest."""

    id: int
    created: datetime
    address: str
    model: str
    trial: bool
    keep_ahead: bool
    limit: int | None
    state: str
    job: int | None
    error: str
    asked: int
    answered: int
    failed: int
    bad_replies: int
    tokens: int


class FailureCount(msgspec.Struct):
    error: str
    sentences: int


class LanguageModelStatus(msgspec.Struct):
    """With no language model set up, `problem` says what to do. `runs` has the latest first."""

    problem: str
    address: str
    model: str
    preview: Preview | None
    trial: list[TrialSentence]
    runs: list[RunInfo]
    failures: list[FailureCount]
    tokens: int


def language_model_status(lead: Member) -> LanguageModelStatus:
    endpoint, runs = settings.LANGUAGE_MODEL, lead.project.language_model_runs
    # A bad reply's message can quote what the model said of a held-out sentence, so those are only counted.
    outcomes = Outcome.objects.filter(run__project=lead.project)
    lost = outcomes.filter(state__in=(Outcome.State.NO_REPLY, Outcome.State.REFUSED))
    causes = lost.values_list("error").annotate(count=Count("pk")).order_by("-count")
    failures = [FailureCount(*row) for row in causes[:FAILURES_LISTED]]
    if bad := outcomes.filter(state=Outcome.State.BAD_REPLY).count():
        failures.append(FailureCount("Two replies could not be used.", bad))
    return LanguageModelStatus(
        problem="" if endpoint else NO_ENDPOINT,
        address=endpoint.address if endpoint else "",
        model=endpoint.model if endpoint else "",
        preview=preview(lead, endpoint.model) if endpoint else None,
        trial=show_trial(lead),
        runs=latest_runs(lead),
        failures=failures,
        tokens=runs.aggregate(total=Sum("tokens"))["total"] or 0,
    )


def latest_runs(lead: Member) -> list[RunInfo]:
    runs = lead.project.language_model_runs.select_related("job").order_by("-pk")
    return [_describe(run) for run in runs[:RUNS_LISTED]]


def _describe(run: Run) -> RunInfo:
    state = run.job.state if run.job else Job.State.DONE
    return RunInfo(
        id=run.pk,
        created=run.created,
        address=run.address,
        model=run.model,
        trial=bool(run.trial),
        keep_ahead=run.keep_ahead,
        limit=run.limit,
        state="ahead" if run.standing_by else state,
        job=run.job_id,
        error=run.job.error if run.job else "",
        asked=run.asked,
        answered=run.answered,
        failed=run.failed,
        bad_replies=run.bad_replies,
        tokens=run.tokens,
    )
