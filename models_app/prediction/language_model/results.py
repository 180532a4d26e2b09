"""Storing what came back, and deciding when so much has failed that a run must stop."""

from django.db import transaction
from django.utils import timezone

from annotator.corpus.models import Sentence
from annotator.curation.source_mentions import adopt_source_mentions
from annotator.curation.suggestions.store import LANGUAGE_MODEL, save_suggestions
from annotator.jobs.context import JobContext, JobStopped
from ml.language_model.errors import BadReply, Cancelled, Misconfigured, TimedOut, Unavailable
from ml.markup import Markup
from models_app.prediction.language_model.asking import Result
from models_app.prediction.language_model.models import Outcome, Run

# How many sentences may fail in a row, by the kind of the last failure. Slow failures get the least patience.
MAX_TIMED_OUT = 4
MAX_UNAVAILABLE = 8
MAX_REJECTED = 50
_COUNTS = ("answered", "failed", "failed_in_a_row", "bad_replies", "tokens")


def save_result(context: JobContext, run: Run, setup: str, result: Result) -> None:
    """The answer and the counts go in together, so that a job which is killed and resumed repeats neither."""
    with transaction.atomic():
        # Not `context.writing()`, which refuses a cancelled job: a reply that has arrived has been paid for.
        if not context.row.update(touched=timezone.now()):
            raise JobStopped
        run.tokens += result.tokens
        run.bad_replies += result.bad_replies
        if result.markup is not None:
            run.answered += 1
            run.failed_in_a_row = 0
            save_answer(context, run, setup, result.unit.id, result.markup)
        elif not isinstance(result.error, Cancelled | Misconfigured):
            run.failed += 1
            run.failed_in_a_row += 1
            _save_outcome(run, setup, result.unit.id, _failed_state(result), describe_failure(result))
        run.save(update_fields=_COUNTS)


def save_answer(context: JobContext, run: Run, setup: str, sentence_id: int, markup: Markup) -> None:
    # Mentions first: that takes the queue lock, which others take before they lock a source.
    adopt_source_mentions(context.project, LANGUAGE_MODEL, {sentence_id: markup.mentions})
    save_suggestions(context.project, LANGUAGE_MODEL, {sentence_id: markup})
    _save_outcome(run, setup, sentence_id, Outcome.State.ANSWERED, "")


def _save_outcome(run: Run, setup: str, sentence_id: int, state: Outcome.State, error: str) -> None:
    # Its import may have been undone while the request was in flight.
    if Sentence.objects.filter(pk=sentence_id).exists():
        fields = {"run": run, "setup": setup, "state": state, "error": error}
        Outcome.objects.update_or_create(sentence_id=sentence_id, defaults=fields)


def _failed_state(result: Result) -> Outcome.State:
    if isinstance(result.error, BadReply):
        return Outcome.State.BAD_REPLY
    return Outcome.State.NO_REPLY if isinstance(result.error, Unavailable) else Outcome.State.REFUSED


def describe_failure(result: Result) -> str:
    error = result.error
    message = f"Two replies could not be used. The second time, {error}" if isinstance(error, BadReply) else str(error)
    # It may quote the server, and a database can store neither a null character nor half a surrogate pair.
    return message.replace("\0", "").encode(errors="replace").decode().rstrip(".") + "."


def reason_to_stop(run: Run, result: Result) -> str:
    error = result.error
    if error is None or isinstance(error, Cancelled):
        return ""
    if isinstance(error, Misconfigured):
        return describe_failure(result)
    most = MAX_REJECTED
    if isinstance(error, Unavailable):
        most = MAX_TIMED_OUT if isinstance(error, TimedOut) else MAX_UNAVAILABLE
    if run.failed_in_a_row < most:
        return ""
    return f"It stopped because {most} {run.project.noun}s failed in a row. {describe_failure(result)}"
