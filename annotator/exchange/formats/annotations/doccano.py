"""doccano's JSONL. It counts in UTF-16 units, as the browser does."""

from collections.abc import Iterable, Iterator
from itertools import count

import msgspec

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.attributes import SCORE_KEYS, any_negates, confidence_in, may_hold_relations
from annotator.exchange.formats.annotations.json_objects import PAPER_KEYS, JsonItem, has_key, objects, task_record
from annotator.exchange.formats.annotations.round_trip import (
    KEY,
    Extras,
    annotations_to_write,
    extras_of,
    restored_record,
    without_gaps,
)
from annotator.exchange.formats.annotations.standoff import RawMention, RawRelation, Standoff
from annotator.exchange.formats.attribute_losses import AttributeLosses
from annotator.exchange.formats.records import (
    ExportMetadata,
    FileAnnotation,
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
)
from ml.markup import Mention
from ml.schema import ATTRIBUTE_LEVELS


class _Entity(msgspec.Struct, omit_defaults=True):
    start_offset: int
    end_offset: int
    label: str | int
    id: int | str | None = None
    # doccano does not quote a span, but scripts often do.
    text: str | None = None


class _Relation(msgspec.Struct):
    from_id: int | str
    to_id: int | str
    type: str | int = ""


class _Comment(msgspec.Struct):
    comment: str = ""


class _Line(msgspec.Struct):
    text: str | None = None
    # The text, in older versions.
    data: str | None = None
    entities: list[_Entity | tuple[int, int, str]] = []
    # In a project without relations, this holds the spans. In a classification project, it holds the classes.
    label: list[str | tuple[int, int, str]] = []
    labels: list[str | tuple[int, int, str]] = []
    relations: list[_Relation] = []
    comments: list[str | _Comment] = msgspec.field(default=[], name="Comments")
    axonote: Extras | None = None


_KNOWN = {"id", *_Line.__struct_encode_fields__, *PAPER_KEYS}
_PARTS = {"entities": {*_Entity.__struct_fields__}, "relations": {"id", *_Relation.__struct_fields__}}


def recognises(head: str) -> bool:
    has_spans = has_key(head, "entities|Comments", r"\[") or has_key(head, "labels?", r"\[\s*(?:\[\s*\d|\])")
    return has_spans and has_key(head, "text|data") and not has_key(head, "mentions")


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = UnkeptCounter()
    for item in objects(source):
        line = item.read_as(_Line)
        for key in item.value.keys() - _KNOWN:
            counter.add(item.where, f"the field {key!r}")
        for name, known in _PARTS.items():
            for part in filter(lambda each: isinstance(each, dict), item.value.get(name, ())):
                taken = SCORE_KEYS if source.suggestions and name == "relations" else ()
                for key in sorted(part.keys() - known - {*taken}):
                    counter.add(item.where, f"the field {key!r} in {name}")
        text = line.text if line.text is not None else line.data or item.read_as(_Text).text
        yield _record(item, line, text, set_aside, counter, predictions=bool(source.suggestions))
    counter.report(set_aside)


class _Text(msgspec.Struct):
    text: str


def _record(
    item: JsonItem, line: _Line, text: str, set_aside: ReportSetAside, counter: UnkeptCounter, *, predictions: bool
) -> Record:
    standoff = _standoff(item.where, line, counter)
    for link, given in zip(standoff.links, item.value.get("relations", ()), strict=True):
        link.negated = any_negates(given, "type")
        if predictions:
            link.confidence = confidence_in(given, item.where)
        else:
            link.predicted = any(given.get(key) is not None for key in SCORE_KEYS)
    if any(may_hold_relations(key, item.value[key]) for key in item.value.keys() - _KNOWN):
        standoff.leave_all_unjudged()
    comment = "\n".join(each if isinstance(each, str) else each.comment for each in line.comments)
    if line.axonote:
        annotation = standoff.to_annotation(text, set_aside, (offsets.utf16,), is_own_export=True)
        record = restored_record(item.where, item.reached, text, line.axonote, [annotation], unheld=ATTRIBUTE_LEVELS)
    else:
        record = task_record(item, text, item.value)
        # Scripts that write this format mostly count code points.
        annotation = standoff.to_annotation(text, set_aside, (offsets.utf16, offsets.code_points))
        if cut := [m.surface(text) for m in annotation.markup.mentions if _cuts_a_word(text, m)]:
            why = (
                f"kept, but check the offsets: {len(cut)} mentions start or end within a word, as {cut[0][:60]!r} does"
            )
            set_aside(SetAside(item.where, why))
        # doccano also exports texts that nobody has opened, so a line with no span is not an annotation.
        record.annotations = (annotation,) if annotation.markup.mentions else ()
    if comment and record.annotations:
        joined = "\n".join(filter(None, [record.annotations[0].comment, comment]))
        record.annotations = (msgspec.structs.replace(record.annotations[0], comment=joined),)
    elif comment:
        counter.add(item.where, "a comment on a text with no annotation")
    return record


def _cuts_a_word(text: str, mention: Mention) -> bool:
    edges = (text[at - 1 : at + 1] for at in (mention.start, mention.end) if 0 < at < len(text))
    return any(edge.isascii() and edge.isalpha() for edge in edges)


def _standoff(where: str, line: _Line, counter: UnkeptCounter) -> Standoff:
    standoff = Standoff(
        links=[RawRelation(where, str(each.from_id), str(each.to_id), str(each.type)) for each in line.relations]
    )
    given: list[_Entity | str | tuple[int, int, str]] = [*line.entities, *line.label, *line.labels]
    for number, span in enumerate(given, 1):
        if isinstance(span, str):
            counter.add(where, "a class of the whole text")
            continue
        entity = span if isinstance(span, _Entity) else _Entity(*span)
        name = f"span {number}" if entity.id is None else str(entity.id)
        standoff.marks.append(
            RawMention(where, name, ((entity.start_offset, entity.end_offset),), str(entity.label), entity.text)
        )
    return standoff


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    # Some versions of doccano look a relation's ends up across the whole file.
    ids = count(1)
    losses = AttributeLosses(about.schema, set_aside, f"doccano has no place for them, so they are only in {KEY!r}")
    for record in records:
        losses.report(record)
        for annotation in annotations_to_write(record):
            yield msgspec.json.encode(_line(record, annotation, ids)) + b"\n"


def _line(record: Record, annotation: FileAnnotation, ids: Iterator[int]) -> dict[str, object]:
    text, standoff = record.text, without_gaps(record.text, annotation.markup, ids)
    entities = [
        _Entity(offsets.to_utf16(text, start), offsets.to_utf16(text, end), mark.type, int(mark.id))
        for mark in standoff.marks
        for start, end in mark.spans
    ]
    relations = [
        {"id": next(ids), "from_id": int(link.head), "to_id": int(link.tail), "type": link.label}
        for link in standoff.links
    ]
    line = {"text": text, "entities": entities, "relations": relations, "document": record.document}
    return {**line, KEY: extras_of(record, [annotation])}
