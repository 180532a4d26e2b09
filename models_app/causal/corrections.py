"""Sending a run's most uncertain sentences to curators, whose corrections train the next model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, pairwise

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotator.core.chunks import chunks
from annotator.corpus.lookup import sentences_with_texts
from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.splits import text_digest
from annotator.curation.models import Priority
from annotator.curation.queue.order import HELD_OUT
from annotator.curation.queue.priorities import send_to_front
from annotator.curation.queue_lock import lock_queue
from annotator.curation.starting_mentions import StartingMentions, unopened
from annotator.curation.suggestions.combined import recombine
from annotator.curation.suggestions.store import save_suggestions
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.projects import schemas
from annotator.projects.archiving import check_not_archived
from annotator.projects.creation import create_project
from annotator.projects.members import join
from annotator.projects.models import Member, Project, Role
from ml.causal.extraction.gold_links import can_record_lowering, suggested_relations
from ml.causal.findings import SentenceFindings, Sign
from ml.causal.wording.signs import sign_of
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.validation import MAX_MENTIONS
from models_app.causal.curated import destination_of
from models_app.causal.models import Destination, Extraction
from models_app.causal.runs import findings_of

KIND = "causal-sending"
# The source under which the run's links are suggested.
SOURCE = "causal model"
DEFAULT_COUNT = 100
MAX_COUNT = 1000
_WHY_NOT_SENT = {
    "given": "Already with the curators, or labelled: {count:,}.",
    "held out": "Held out to test a project's model, and so never sent: {count:,}.",
    "crowded": f"With more than {MAX_MENTIONS} phrases: {{count:,}}.",
    "lowers": "In which one thing lowers another: {count:,}. "
    "To send those, give “{project}” a relation attribute “sign”, with the values “increases” and “decreases”.",
}


class _JsonlRecord(msgspec.Struct):
    """One line of the jsonl import format."""

    document: str
    text: str
    mentions: tuple[Mention, ...]


class _Sending(msgspec.Struct):
    """The job's arguments."""

    lead: int
    lines: list[_JsonlRecord]
    # The run's links in each line, which are suggestions and so are not imported as work.
    links: list[tuple[Relation, ...]] = []


def lead_in(project: Project, lead: Member) -> Member | None:
    return project.members.filter(user=lead.user, role=Role.LEAD, removed=False).first()


@transaction.atomic
def send_uncertain(lead: Member, extraction: Extraction, wanted: int = DEFAULT_COUNT) -> Job:
    """Queues a job, which belongs to the project that gets the sentences."""
    if not 0 < wanted <= MAX_COUNT:
        raise InputError(f"From 1 to {MAX_COUNT:,} sentences can be sent at a time.")
    readings = findings_of(extraction).readings
    lock_queue(lead.project)
    project = destination_of(lead.project) or _create_destination(lead.project)
    destination_lead = lead_in(project, lead)
    if destination_lead is None:
        raise InputError(f"These sentences go to the project “{project.name}”. Ask its lead to make you a lead there.")
    check_not_archived(project)
    if project.jobs.filter(kind=KIND, state__in=ACTIVE).exists():
        raise InputError("The last sentences are still on their way. Send more once they have arrived.")
    kind = project.schema.type_names.get("factor", project.schema.default_type)
    passed_over: Counter[str] = Counter()
    unsent = _unsent(readings, lead.project, project, passed_over)
    chosen = list(islice(unsent, wanted))
    lines = [_record(each, kind, extraction) for each in chosen]
    if not lines:
        raise InputError(_why_none(passed_over, project))
    _add_curators(lead.project, project)
    name = f"Uncertain sentences of {extraction.title}"
    links = [suggested_relations(each, line.mentions, project.schema) for each, line in zip(chosen, lines, strict=True)]
    job = enqueue(project, KIND, name, **msgspec.to_builtins(_Sending(destination_lead.pk, lines, links)))
    Extraction.objects.filter(pk=extraction.pk).update(sending=job)
    return job


def _why_none(passed_over: Counter[str], project: Project) -> str:
    reasons = [
        words.format(count=passed_over[why], project=project.name)
        for why, words in _WHY_NOT_SENT.items()
        if passed_over[why]
    ]
    if not reasons:
        return "There is nothing to send: this run found no sentence with a phrase that could be a cause or an effect."
    return " ".join(["Nothing is left to send of this run's sentences.", *reasons])


def _add_curators(origin: Project, project: Project) -> None:
    """Adds the origin's curators. Anyone whom the destination's leads removed, or gave another role, is left alone."""
    known = project.members.exclude(user=None).values("user")
    for curator in origin.members.filter(role=Role.CURATOR, removed=False).exclude(user__in=known):
        if curator.user:
            join(project, curator.user, Role.CURATOR)


def _create_destination(origin: Project) -> Project:
    schema, name = schemas.template("cause-effect"), f"{origin.name[:90]}: causes"
    slugs = (f"{origin.slug[:38]}-causes{f'-{number}' if number > 1 else ''}" for number in count(1))
    slug = next(each for each in slugs if not Project.objects.filter(slug=each).exists())
    project = create_project(slug, schema, name=name, encoder=origin.encoder, overlap_share=origin.overlap_share)
    # Its curators are there to correct what the model found, so they are shown it.
    project.suggestions = True
    project.save(update_fields=["suggestions"])
    for lead in origin.members.filter(role=Role.LEAD, removed=False):
        if lead.user:
            join(project, lead.user, Role.LEAD)
    Destination.objects.create(origin=origin, project=project)
    return project


def _unsent(
    readings: Sequence[SentenceFindings], origin: Project, project: Project, passed_over: Counter[str]
) -> Iterator[SentenceFindings]:
    """The sentences that can be sent, the most uncertain first. `passed_over` counts the others, by reason."""
    marked = sorted((each for each in readings if each.phrases), key=lambda each: -each.doubt)
    sends_lowering, seen = can_record_lowering(project.schema), set[int]()
    for chunk in chunks(marked):
        texts = [each.text for each in chunk]
        present = _project_sentences(project, texts)
        waiting = set(_sendable(present).values_list("pk", flat=True))
        given = {each.digest for each in present if each.pk not in waiting}
        # Held-out sentences are served at random, so none may go to the front of a queue.
        held_out = {each.digest for each in (*_project_sentences(origin, texts), *present) if each.split in HELD_OUT}
        documents = project.documents.filter(name__in={each.document for each in chunk}, split__in=HELD_OUT)
        held_out_documents = set(documents.values_list("name", flat=True))
        for reading in chunk:
            if (digest := text_digest(reading.text)) in seen:
                continue
            if digest in held_out or reading.document in held_out_documents:
                passed_over["held out"] += 1
                continue
            seen.add(digest)
            if digest in given:
                passed_over["given"] += 1
            elif len(reading.phrases) > MAX_MENTIONS:
                passed_over["crowded"] += 1
            elif not sends_lowering and _lowers(reading):
                # Its curators could only call such a pair a cause, or unrelated.
                passed_over["lowers"] += 1
            else:
                yield reading


def _lowers(reading: SentenceFindings) -> bool:
    """Whether one thing lowers another. As there may be no link, neighbouring phrases are tried too."""
    spans = [each.span for each in reading.phrases]
    pairs = (pair for one, other in pairwise(spans) for pair in ((one, other), (other, one)))
    return any(each.sign == Sign.DECREASES for each in reading.links) or any(
        sign_of(reading.text, *pair, spans) == Sign.DECREASES for pair in pairs
    )


def _sendable(sentences: Sequence[Sentence]) -> QuerySet[Sentence]:
    """The sentences that are unlabelled, and have not been sent to the front of the queue already."""
    pool = Sentence.objects.filter(pk__in=[each.pk for each in sentences], state=State.OPEN, split=Split.TRAINING)
    return pool.exclude(pk__in=Priority.objects.values("sentence"))


def _record(reading: SentenceFindings, kind: str, extraction: Extraction) -> _JsonlRecord:
    # New ids, so that no suggestion for a sentence's earlier mentions is applied to these.
    mentions = (Mention(f"p{n}", ((each.start, each.end),), kind) for n, each in enumerate(reading.phrases, 1))
    return _JsonlRecord(reading.document or f"causal run {extraction.pk}", reading.text, tuple(mentions))


def run_sending(context: JobContext) -> dict[str, int]:
    """Every step is safe to repeat after a worker's death."""
    sending = msgspec.convert(context.job.arguments, _Sending)
    project, lines = context.project, sending.lines
    present = {each.digest for each in _project_sentences(project, [line.text for line in lines])}
    if new := [line for line in lines if text_digest(line.text) not in present]:
        _import(context, new)
    lead = project.members.get(pk=sending.lead)
    links = {line.text: each for line, each in zip(lines, sending.links, strict=False)}
    # The last to be sent to the front is served first.
    for done, line in enumerate(reversed(lines)):
        context.progress("Putting them at the front of the queue", done, len(lines))
        with context.writing():
            lock_queue(project)
            for sentence in _sendable(_project_sentences(project, [line.text]))[:1]:
                unopened([sentence.pk]).filter(text=line.text).update(
                    start_json=StartingMentions(line.mentions).dumps()
                )
                if sentence.text in links:
                    save_suggestions(project, SOURCE, {sentence.pk: Markup(line.mentions, links[sentence.text])})
                    recombine(project, [sentence.pk])
                send_to_front(lead, sentence)
    return {"sentences": len(lines)}


def _import(context: JobContext, lines: list[_JsonlRecord]) -> None:
    with context.writing():
        # Sentences that were picked for their difficulty would make an unfair test, and are wanted for training.
        project = Project.objects.get(pk=context.project.pk)
        project.always_trained = sorted({*project.always_trained, *(line.document for line in lines)})
        project.save(update_fields=["always_trained"])
    source = InputFile(context.job.title, msgspec.json.Encoder().encode_lines(lines))
    for each in import_files(context, [source], ImportOptions(keep_all=True, format="jsonl")):
        if each.error:
            raise InputError(each.error)


def _project_sentences(project: Project, texts: Iterable[str]) -> list[Sentence]:
    return [each for each in sentences_with_texts(texts) if each.project_id == project.pk]
