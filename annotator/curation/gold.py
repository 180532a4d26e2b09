"""What a sentence's annotations come to: gold, a dispute, or not yet either."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.core.chunks import chunks, ids_of
from annotator.core.prepared_queries import Update, prepared, prepared_update
from annotator.corpus.models import Sentence, State
from annotator.curation.models import Revision, Verdict
from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Project
from ml.agreement.consensus import agreed_markup, is_unanimous
from ml.markup import Markup, load_markup, place_of
from ml.schema import Schema


class Annotation(NamedTuple):
    """A current revision, without the cost of a model instance."""

    id: int
    member_id: int
    markup_json: str
    unusable: str
    unsure: bool
    comment: str


class Outcome(NamedTuple):
    state: State
    # The gold; short of that, only what all the curators so far agree on.
    markup: Markup
    verdict: Verdict | None = None


def annotations_fingerprint(annotations: Iterable[Annotation]) -> str:
    """Changes when a curator's mentions or labels do, but not for a comment or a repeat."""
    work = []
    for each in sorted(annotations, key=lambda each: each.member_id):
        markup = load_markup(each.markup_json)
        places = {mention.id: place_of(mention) for mention in markup.mentions}
        labels = sorted((places[pair.head], places[pair.tail], pair.label) for pair in markup.relations)
        mentions = sorted((places[mention.id], mention.concept or "") for mention in markup.mentions)
        work.append((each.member_id, each.unusable, mentions, labels))
    return blake2b(repr(work).encode(), digest_size=16).hexdigest()


def outcome_of(annotations: Sequence[Annotation], verdict: Verdict | None, needed: int, schema: Schema) -> Outcome:
    if verdict and verdict.basis == annotations_fingerprint(annotations):
        if verdict.unusable:
            return Outcome(State.UNUSABLE, Markup(), verdict)
        return Outcome(State.GOLD, schema.resolve(verdict.markup), verdict)
    markups = [schema.resolve(load_markup(each.markup_json)) for each in annotations if not each.unusable]
    if len(markups) < len(annotations) or not markups:
        common, state = Markup(), State.DISPUTED if markups else State.UNUSABLE
    elif len(markups) == 1:
        common, state = markups[0], State.GOLD
    else:
        common = agreed_markup(markups, schema.directed)
        state = State.GOLD if is_unanimous(common, markups) else State.DISPUTED
    if len(annotations) < needed:
        return Outcome(State.WAITING if annotations else State.OPEN, common)
    # A verdict may have overruled even a unanimous view, so a change after one always goes back to the lead.
    return Outcome(State.DISPUTED if verdict else state, common)


@dataclass(slots=True)
class AnnotatedSentence:
    """A sentence with all that was said about it."""

    id: int
    document: str
    text: str
    split: str
    needed: int
    stored_state: str
    annotations: list[Annotation] = field(default_factory=list)
    verdict: Verdict | None = None

    def outcome(self, schema: Schema) -> Outcome:
        return outcome_of(self.annotations, self.verdict, self.needed, schema)


@prepared
def _sentences(ids: list[int]) -> QuerySet[Sentence, Any]:
    return Sentence.objects.filter(pk__in=ids).values_list("pk", "document__name", "text", "split", "needed", "state")


@prepared
def _annotations(ids: list[int]) -> QuerySet[Revision, Any]:
    revisions = Revision.objects.current().filter(sentence__id__in=ids).order_by("member")
    return revisions.values_list("sentence", *Annotation._fields)


@prepared
def _verdicts(ids: list[int]) -> QuerySet[Verdict]:
    return Verdict.objects.filter(sentence__id__in=ids).order_by("pk")


def read_annotated(ids: Sequence[int]) -> list[AnnotatedSentence]:
    cases = {row[0]: AnnotatedSentence(*row) for row in _sentences(list(ids))}
    for sentence_id, *fields in _annotations(list(cases)):
        cases[sentence_id].annotations.append(Annotation(*fields))
    for verdict in _verdicts(list(cases)):
        cases[verdict.sentence_id].verdict = verdict
    return [cases[pk] for pk in ids if pk in cases]


def iter_annotated(sentences: QuerySet[Sentence]) -> Iterator[AnnotatedSentence]:
    for ids in chunks(ids_of(sentences)):
        yield from read_annotated(ids)


def reserved_for_calibration(project: Project) -> QuerySet[Sentence]:
    """In a calibration set, with no annotation yet. They are stored as waiting, and are shown as unlabelled."""
    labelled = Revision.objects.current().filter(sentence=OuterRef("pk"))
    return Sentence.objects.of(project).filter(~Exists(labelled), state=State.WAITING)


def annotated_sentences(project: Project) -> QuerySet[Sentence]:
    out_of_the_pool = Sentence.objects.of(project).filter(state__in=[state for state in State if state != State.OPEN])
    return out_of_the_pool.exclude(pk__in=reserved_for_calibration(project))


def refresh_states(project: Project, ids: Iterable[int]) -> None:
    """Brings the stored state of these sentences up to date."""
    for chunk in chunks(ids):
        with transaction.atomic():
            lock_queue(project)
            store_states(project, read_annotated(chunk))


@prepared_update
def _set_state(ids: list[int], state: str) -> Update:
    return Sentence.objects.filter(pk__in=ids), {"state": state}


def store_states(project: Project, cases: Sequence[AnnotatedSentence]) -> None:
    """For a caller that holds the queue's lock."""
    if any(len(case.annotations) > 1 for case in cases):
        # Labels may have been merged since the request began.
        project.refresh_from_db(fields=["schema_json"])
    changed = defaultdict(list)
    for case in cases:
        # With no annotation there is nothing to settle: it is in the pool, or reserved for a calibration set.
        if case.annotations and (state := case.outcome(project.schema).state) != case.stored_state:
            changed[state].append(case.id)
    for state, ids in changed.items():
        _set_state(ids, state.value)


def count_states(project: Project) -> dict[str, int]:
    unpublished = list(project.imports.filter(published=False).values_list("pk", flat=True))
    # Without a join, the queue's index alone answers this.
    sentences = Sentence.objects.filter(project=project).exclude(source__in=unpublished)
    counts = dict.fromkeys(State.values, 0) | dict(sentences.values_list("state").annotate(Count("pk")))
    # A set may have been started since the first count.
    unlabelled = counts[State.WAITING] and min(reserved_for_calibration(project).count(), counts[State.WAITING])
    counts[State.WAITING] -= unlabelled
    counts[State.OPEN] += unlabelled
    return counts
