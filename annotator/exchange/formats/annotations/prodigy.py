"""Prodigy's JSONL, from its recipes for spans and relations."""

from collections.abc import Iterator
from typing import Any

import msgspec

from annotator.exchange.formats.annotations.attributes import any_negates, confidence_in, may_hold_relations
from annotator.exchange.formats.annotations.json_objects import PAPER_KEYS, has_key, objects, task_record
from annotator.exchange.formats.annotations.standoff import RawMention, RawRelation, Standoff
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside, UnkeptCounter
from ml.errors import InputError
from ml.markup import Span


class _Span(msgspec.Struct):
    """A span, or a token."""

    start: int | None = None
    end: int | None = None
    token_start: int | None = None
    # Inclusive.
    token_end: int | None = None
    label: str | None = None
    text: str | None = None


class _Relation(msgspec.Struct):
    label: str = ""
    head: int | None = None
    child: int | None = None
    head_span: _Span | None = None
    child_span: _Span | None = None


class _Task(msgspec.Struct):
    text: str
    tokens: list[_Span] = []
    spans: list[_Span] | None = None
    relations: list[_Relation] = []
    answer: str | None = None
    accept: list[Any] = []
    meta: dict[str, Any] = {}
    view: str | None = msgspec.field(default=None, name="_view_id")
    annotator: str | None = msgspec.field(default=None, name="_annotator_id")
    session: str | None = msgspec.field(default=None, name="_session_id")


def recognises(head: str) -> bool:
    is_prodigy = has_key(head, "_input_hash|_view_id|head_span") or has_key(head, "spans", r"\[\s*\{")
    return is_prodigy and has_key(head, "text") and not has_key(head, "mentions")


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = UnkeptCounter()
    for item in objects(source):
        task = item.read_as(_Task)
        if task.answer not in (None, "accept"):
            set_aside(SetAside(item.where, f"its answer is {task.answer[:20]!r}: {task.text[:60]}", sentences=1))
            continue
        for key in task.meta:
            if key.lower() not in PAPER_KEYS:
                counter.add(item.where, f"the field {key!r} of meta")
        if task.accept:
            counter.add(item.where, "a class of the whole text")
        record = task_record(item, task.text, item.value | task.meta)
        standoff = _standoff(item.where, task)
        for link, given in zip(standoff.links, item.value.get("relations", ()), strict=True):
            link.negated = given.get("answer") == "reject" or any_negates(given, "label")
            link.confidence = confidence_in(given, item.where) if source.suggestions else None
        for key, value in item.value.items():
            if key != "relations" and may_hold_relations(key, value):
                counter.add(item.where, f"the field {key!r}")
                standoff.leave_all_unjudged()
        annotation = standoff.to_annotation(task.text, set_aside)
        # The "ner" view asks about one span, and says nothing of the rest of the text.
        if task.relations or (task.answer and task.view not in ("ner", "choice", "classification", "text")):
            # A task with no answer may be a model's output, made ready for a person to correct.
            record.annotations, record.unattributed = (annotation,), not (task.answer or annotation.annotator)
        elif task.spans is not None:
            record.mentions, record.predicted = annotation.markup.mentions, task.view == "ner"
        yield record
    counter.report(set_aside)


def _standoff(where: str, task: _Task) -> Standoff:
    standoff = Standoff(annotator=task.annotator or task.session or "")
    at_place: dict[Span, list[RawMention]] = {}

    def add(span: _Span) -> RawMention:
        place = _place(where, span, task.tokens)
        mark = RawMention(where, f"span {len(standoff.marks) + 1}", (place,), span.label or "", span.text)
        standoff.marks.append(mark)
        at_place.setdefault(place, []).append(mark)
        return mark

    def end(span: _Span | None, token: int | None) -> str:
        """A relation may also join bare tokens, which then become mentions."""
        span = span or next((each for each in task.spans or () if token is not None and each.token_end == token), None)
        span = span or _Span(token_start=token, token_end=token)
        marks = at_place.get(_place(where, span, task.tokens)) or [add(span)]
        return next((mark for mark in marks if mark.type == span.label), marks[0]).id

    for span in task.spans or ():
        add(span)
    for each in task.relations:
        standoff.links.append(
            RawRelation(where, end(each.head_span, each.head), end(each.child_span, each.child), each.label)
        )
    return standoff


def _place(where: str, span: _Span, tokens: list[_Span]) -> Span:
    start, end = span.start, span.end
    first, last = span.token_start, span.token_end
    if (start is None or end is None) and first is not None and last is not None and 0 <= first <= last < len(tokens):
        start, end = tokens[first].start, tokens[last].end
    if start is None or end is None:
        raise InputError(f'{where}: a span needs "start" and "end", or the numbers of tokens that the line has')
    return start, end
