"""What a lead sees before starting: the real prompt, an estimate of the tokens, and a trial's answers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import mean

import msgspec

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import may_help, show_derived, show_predictions
from annotator.curation.queue.overlap import drawn_for_overlap
from annotator.curation.suggestions.store import LANGUAGE_MODEL, read_suggestions
from annotator.projects.models import Member, Project
from ml.language_model.chat import Message
from ml.markup import Example, Markup
from models_app.prediction.language_model.models import Outcome
from models_app.prediction.language_model.order import reading_order
from models_app.prediction.language_model.units import Prompts, answered, due_units

TRIAL_SIZE = 5
ESTIMATE_FROM = 20


class Preview(msgspec.Struct):
    """`prompt` is the request for one of the next sentences, and is empty if there is none that may be shown."""

    read: int
    unread: int
    prompt: list[Message]
    estimated_tokens_per_sentence: int


class TrialSentence(msgspec.Struct):
    """It has an `error` if the language model gave no answer that could be used."""

    id: int
    text: str
    suggestion: Markup
    error: str


def preview(lead: Member, model: str) -> Preview:
    project = lead.project
    read = answered(project, model)
    readable = Sentence.objects.of(project).filter(state__in=(State.OPEN, State.GOLD)).count()
    unread = readable - read.filter(sentence__state__in=(State.OPEN, State.GOLD)).count()
    if not (units := sample_units(project, model, ESTIMATE_FROM)):
        return Preview(read.count(), unread, [], 0)
    prompts = Prompts(project)
    requests = [prompts.request(unit) for unit in units]
    examples = prompts.examples.similar_to(units[0])
    shown = show_derived(lead, [units[0], *examples], lambda each: each.id, unless_own=True)
    prompt = requests[0].messages if len(shown) > len(examples) else []
    return Preview(read.count(), unread, prompt, round(mean(each.estimated_tokens for each in requests)))


def sample_units(project: Project, model: str, count: int) -> list[Example]:
    """The next unread sentences whose answers a lead may see."""
    done = set(answered(project, model).values_list("sentence", flat=True))
    # The front of the queue is far quicker to list than all of it, and usually has enough.
    for ahead_only in (True, False):
        ids = _may_be_shown(project, reading_order(project, done, ahead_only=ahead_only))
        units = list(islice((unit for unit, known in due_units(project, model, ids) if known is None), count))
        if len(units) == count:
            break
    return units


def _may_be_shown(project: Project, ids: Iterable[int]) -> Iterator[int]:
    """Whether a sentence is overlap is stored only once it is served, so the draw is made here too."""
    for chunk in chunks(ids, 100):
        found = Sentence.objects.only("needed", "split").in_bulk(chunk)
        for sentence in filter(None, map(found.get, chunk)):
            if may_help(project, sentence) and not drawn_for_overlap(project, sentence.pk):
                yield sentence.pk


def show_trial(lead: Member) -> list[TrialSentence]:
    """The latest trial's results so far. Seeing them counts as having seen suggestions for those sentences."""
    project = lead.project
    if (run := project.language_model_runs.exclude(trial=[]).order_by("pk").last()) is None:
        return []
    ids = list(_may_be_shown(project, run.trial))
    answers = read_suggestions(project, LANGUAGE_MODEL, ids)
    results = []
    for outcome in Outcome.objects.filter(sentence__in=ids).select_related("sentence").order_by("sentence"):
        if outcome.error or outcome.pk in answers:
            markup = Markup() if outcome.error else answers[outcome.pk]
            text = outcome.sentence.text
            results.append(TrialSentence(outcome.pk, text, markup, outcome.error))
    show_predictions(lead, (each for each in results if not each.error), lambda each: each.text)
    return results
