"""Computes a sentence's gold and state from its annotations and verdict, and keeps `Sentence.state` up to date."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotator.core.chunks import chunks, ids_of
from annotator.core.prepared_queries import Update, prepared, prepared_update
from annotator.corpus.models import FILTERED_OUT, Sentence, State
from annotator.curation.models import Revision, Verdict
from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Project
from ml.agreement.consensus import consensus
from ml.markup import Attributes, Markup, load_markup, place_of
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
    # The gold. If there is none yet, what all the curators so far agree on.
    markup: Markup
    verdict: Verdict | None = None


def annotations_fingerprint(annotations: Iterable[Annotation]) -> str:
    """Changes when a curator's mentions, labels or attributes do.

    It is stored as `Verdict.basis`, so the formula is fixed.
    """
    work = []
    for each in sorted(annotations, key=lambda each: each.member_id):
        markup = load_markup(each.markup_json)
        places = {mention.id: place_of(mention) for mention in markup.mentions}
        labels = sorted(
            # An end that is not a mention is a concept.
            (*(places.get(end, ((), end)) for end in (pair.head, pair.tail)), pair.label, *_items(pair.attributes))
            for pair in markup.relations
        )
        mentions = sorted(
            (places[mention.id], mention.concept or "", *_items(mention.attributes)) for mention in markup.mentions
        )
        groups = sorted((place_of(mention), places.get(mention.group)) for mention in markup.mentions if mention.group)
        work.append((each.member_id, each.unusable, mentions, labels, *groups))
    return blake2b(repr(work).encode(), digest_size=16).hexdigest()


def _items(attributes: Attributes) -> list[tuple[str, str | bool]]:
    """Nothing for work without attributes, so verdicts from before there were any still apply."""
    return sorted(attributes.items())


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
        common, unanimous = consensus(markups, schema)
        state = State.GOLD if unanimous else State.DISPUTED
    if len(annotations) < needed:
        return Outcome(State.WAITING if annotations else State.OPEN, common)
    # A verdict may have overruled unanimous curators, so any change after a verdict goes back to the lead.
    return Outcome(State.DISPUTED if verdict else state, common)


@dataclass(slots=True)
class AnnotatedSentence:
    """A sentence with each curator's current annotation, and its latest verdict."""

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
def _sentence_rows(ids: list[int]) -> QuerySet[Sentence, Any]:
    return Sentence.objects.filter(pk__in=ids).values_list("pk", "document__name", "text", "split", "needed", "state")


@prepared
def _annotations(ids: list[int]) -> QuerySet[Revision, Any]:
    revisions = Revision.objects.current().filter(sentence__id__in=ids).order_by("member")
    return revisions.values_list("sentence", *Annotation._fields)


@prepared
def _verdicts(ids: list[int]) -> QuerySet[Verdict]:
    return Verdict.objects.filter(sentence__id__in=ids).order_by("pk")


def read_annotated(ids: Sequence[int]) -> list[AnnotatedSentence]:
    by_id = {row[0]: AnnotatedSentence(*row) for row in _sentence_rows(list(ids))}
    for sentence_id, *fields in _annotations(list(by_id)):
        by_id[sentence_id].annotations.append(Annotation(*fields))
    for verdict in _verdicts(list(by_id)):
        by_id[verdict.sentence_id].verdict = verdict
    return [by_id[pk] for pk in ids if pk in by_id]


def iter_annotated(sentences: QuerySet[Sentence]) -> Iterator[AnnotatedSentence]:
    for ids in chunks(ids_of(sentences)):
        yield from read_annotated(ids)


def reserved_for_calibration(project: Project) -> QuerySet[Sentence]:
    """Calibration sentences with no annotation yet. Their stored state is waiting, but pages call them unlabelled."""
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


def store_states(project: Project, sentences: Sequence[AnnotatedSentence]) -> None:
    """Writes each sentence's computed state, where it has changed. The caller must hold the queue lock."""
    if any(len(annotated.annotations) > 1 for annotated in sentences):
        # Labels may have been merged since the request began.
        project.refresh_from_db(fields=["schema_json"])
    changed = defaultdict(list)
    for annotated in sentences:
        # A sentence with no annotation keeps its state: it is in the pool, or reserved for a calibration set.
        if annotated.annotations and (state := annotated.outcome(project.schema).state) != annotated.stored_state:
            changed[state].append(annotated.id)
    for state, ids in changed.items():
        _set_state(ids, state.value)


def count_states(project: Project) -> dict[str, int]:
    unpublished = list(project.imports.filter(published=False).values_list("pk", flat=True))
    # With no join to imports, the database can count from the `queue_order` index alone.
    sentences = Sentence.objects.filter(project=project).exclude(source__in=unpublished)
    counts = dict.fromkeys(State.values, 0) | dict(sentences.values_list("state").annotate(Count("pk")))
    counts.pop(FILTERED_OUT, None)
    # Capped, because a calibration set may have been started between the two queries.
    unlabelled = counts[State.WAITING] and min(reserved_for_calibration(project).count(), counts[State.WAITING])
    counts[State.WAITING] -= unlabelled
    counts[State.OPEN] += unlabelled
    return counts
