import msgspec
from rest_framework.request import Request

from annotator.core.rest import route
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS
from annotator.projects.models import Member
from models_app.prediction.language_model import runs
from models_app.prediction.language_model.status import LanguageModelStatus, language_model_status


class TrialToStart(msgspec.Struct, forbid_unknown_fields=True):
    """Send the `address` that you read, to agree that the text goes there."""

    address: str = ""


class RunToStart(TrialToStart, forbid_unknown_fields=True):
    """Send the `address` that you read, to agree that the text goes there. `limit` is a number of sentences."""

    limit: int | None = None
    keep_ahead: bool = False


@route("GET", LEADS, {200: LanguageModelStatus})
def read_language_model(request: Request, member: Member) -> LanguageModelStatus:
    """Where text would go, the prompt, an estimate of the tokens, the last trial and the runs. It sends nothing."""
    return language_model_status(member)


@route("POST", LEADS, {202: JobInfo}, body=RunToStart)
def start_language_model(request: Request, member: Member, body: RunToStart) -> JobInfo:
    """Have the language model suggest labels.

    The job's result has `asked`, `answered` and `failed`. If the job gives way to another, its result also names the
    job that goes on, as `continued_by`.
    """
    return show_job(runs.start_run(member.project, body.address, body.limit, keep_ahead=body.keep_ahead), member)


@route("POST", LEADS, {202: JobInfo}, body=TrialToStart)
def try_language_model(request: Request, member: Member, body: TrialToStart) -> JobInfo:
    """Send five sentences as a trial. The answers are kept."""
    return show_job(runs.start_trial(member.project, body.address), member)


@route("POST", LEADS, {204: None})
def stop_language_model(request: Request, member: Member) -> None:
    """Stop sending, and stop keeping ahead of the curators. The answers so far are kept."""
    runs.stop_runs(member.project)
