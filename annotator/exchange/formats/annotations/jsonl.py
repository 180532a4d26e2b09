"""Axonote's own format: one sentence or abstract a line, in the shapes that the API uses."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import Any

import msgspec

from annotator.exchange.formats.annotations.attributes import (
    HOW_TO_TAKE_PREDICTIONS,
    checked_confidence,
    is_negation,
    negates,
)
from annotator.exchange.formats.annotations.json_objects import broken_line, has_json_lines, has_key, json_lines
from annotator.exchange.formats.datasets.huggingface import SOURCE_COLUMNS
from annotator.exchange.formats.literature import json_lines as papers
from annotator.exchange.formats.records import (
    SPLIT_NAMES,
    ExportMetadata,
    FileAnnotation,
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
)
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Relation
from ml.validation import means_no_relation

# The rows of the `dataset` export have a null for what is unset.
_GivenAttributes = dict[str, str | bool | int | None] | None


def _attributes(given: Mapping[str, object]) -> Attributes:
    return {
        name: value if isinstance(value, bool) else str(value) for name, value in given.items() if value is not None
    }


def _are_attributes(given: object) -> bool:
    return isinstance(given, dict) and not any(isinstance(value, list | dict) for value in given.values())


class _Mention(Mention, frozen=True, forbid_unknown_fields=True):
    attributes: _GivenAttributes = None  # type: ignore[assignment]
    # The rows of the `dataset` export quote their mentions.
    text: str | None = None

    def on(self, text: str, where: str) -> Mention:
        attributes = _attributes(self.attributes) if self.attributes else {}
        linking = self.group, self.parts, self.single_concept
        mention = Mention(self.id, self.spans, self.type, self.concept, self.edited, attributes, *linking)
        if self.text is not None and self.text.split() != (found := mention.surface(text)).split():
            raise InputError(
                f"{where}: mention {self.id[:60]!r} is {self.text[:60]!r}, but its spans hold {found[:60]!r}"
            )
        return mention


class _Relation(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    head: str
    tail: str
    label: str
    rest: bool = False
    # Of any type, so that `checked_confidence` can say what is wrong with it.
    confidence: Any = None
    attributes: _GivenAttributes = None

    def with_confidence(self, confidence: float | None) -> Relation:
        attributes = _attributes(self.attributes) if self.attributes else {}
        return Relation(self.head, self.tail, self.label, self.rest, confidence, attributes)


class _Annotation(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    annotator: str = ""
    mentions: tuple[_Mention, ...] | None = None
    relations: tuple[_Relation, ...] | None = None
    comment: str = ""
    unsure: bool = False
    unusable: str = ""
    # The document's. Of any type, since other programs use this name for other things.
    attributes: Any = None

    @property
    def document_attributes(self) -> Attributes:
        return _attributes(self.attributes) if self.attributes and _are_attributes(self.attributes) else {}

    @property
    def predictions(self) -> list[_Relation]:
        return [relation for relation in self.relations or () if relation.confidence is not None]

    def to_prediction(self, text: str, where: str) -> FileAnnotation:
        mentions = tuple(mention.on(text, where) for mention in self.mentions or ())
        relations = tuple(
            each.with_confidence(checked_confidence(each.confidence, where)) for each in self.relations or ()
        )
        notes = self.annotator, self.comment, self.unsure, self.unusable
        return FileAnnotation(Markup(mentions, relations), *notes, attributes=self.document_attributes)

    def to_annotation(self, text: str, where: str) -> FileAnnotation:
        labels = [each.with_confidence(None) for each in self.relations or () if each.confidence is None]
        markup = Markup(tuple([mention.on(text, where) for mention in self.mentions or ()]), tuple(labels))
        predictions = self.predictions if len(labels) < len(self.relations or ()) else ()
        unjudged = tuple([(frozenset([each.head]), frozenset([each.tail])) for each in predictions])
        notes = self.annotator, self.comment, self.unsure, self.unusable
        return FileAnnotation(markup, *notes, unjudged, attributes=self.document_attributes)


class _Line(_Annotation, kw_only=True, forbid_unknown_fields=False):
    text: str
    document: str | int | None = None
    # What other programs call the document.
    pmid: str | int | None = None
    pmcid: str | None = None
    doi: str | None = None
    doc_id: str | int | None = None
    title: str | None = None
    year: int | None = None
    licence: str | None = None
    section: str | None = None
    split: Any = None
    annotations: tuple[_Annotation, ...] = ()
    # Tells a finished sentence that has no pair from one that is still to be labelled.
    annotated: bool = False


_FIELDS = frozenset(_Line.__struct_fields__)
_ANNOTATION_FIELDS = frozenset((*_Annotation.__struct_fields__, "annotations", "annotated")) - {"attributes"}
_OLD_DOCCANO = "If it is from an old doccano, export it again with the labels' names"
_OBJECTS = re.compile(rb"\[\s*[\[{]")
# Python writes these, though JSON has no such numbers.
_NOT_A_NUMBER = re.compile(r'"confidence"\s*:\s*(NaN|-?Infinity)')
# Not strict, so that 12.0 and "12" are the offset 12.
_decode_line = msgspec.json.Decoder(_Line, strict=False).decode
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def recognises(head: str) -> bool:
    return has_json_lines(head) and (has_key(head, "mentions") or not papers.recognises(head))


def companions(source: InputFile) -> list[str]:
    """The list of sources, if this is a file of the `dataset` export. There, a file's name is its split."""
    path = PurePosixPath(source.name)
    listed = source.beside.get(str(path.with_name("sources.csv"))) if path.stem in SPLIT_NAMES else None
    if listed and re.findall(r"\w+", next(listed.lines(), "")) == SOURCE_COLUMNS:
        return [listed.name]
    return []


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    met: set[str] = set()
    file_split = SPLIT_NAMES[PurePosixPath(source.name).stem] if companions(source) else None
    for where, reached, raw in json_lines(source):
        line, fields = _parse(raw, where)
        line.split = file_split if line.split is None else line.split
        if line.split is not None and not _split_of(line) and "split" not in met:
            met.add("split")
            why = f"the split {str(line.split)[:40]!r} is not train, validation or test, and is not kept"
            set_aside(SetAside(where, f"{why}, here or on later lines"))
        known = _FIELDS if not line.attributes or _are_attributes(line.attributes) else _FIELDS - {"attributes"}
        if file_split:
            # The `dataset` export lists these for other programs. They follow from the mentions.
            fields.pop("entities", None)
        if known.issuperset(fields):
            yield _record(line, where, reached, source)
            continue
        unknown = {name: fields[name] for name in fields.keys() - known}
        for name in sorted(unknown.keys() - met):
            _refuse_misspelt(name, fields, where)
            set_aside(SetAside(where, f"the unknown field {name[:80]!r} is not kept, here or on later lines"))
        met.update(unknown)
        record = _record(line, where, reached, source)
        if not all(
            means_no_relation(each.label) for annotation in record.annotations for each in annotation.markup.relations
        ):
            _refuse_negation(unknown, where)
        if record.annotations and ("label" in unknown or any(map(_OBJECTS.match, map(bytes, unknown.values())))):
            # The unknown field may hold relations under another name, so no pair may be assumed no-relation.
            record.annotations = tuple(map(_with_all_unjudged, record.annotations))
        yield record


def _refuse_misspelt(name: str, given: Collection[str], where: str) -> None:
    """An unknown field about the paper can be ignored.

    Ignoring a misspelt annotation field would change its meaning.
    """
    if meant := get_close_matches(name.lower(), _ANNOTATION_FIELDS.difference(given), 1, 0.85):
        raise InputError(f'{where}: the field {name[:80]!r} is unknown. If it means "{meant[0]}", rename it')


def _refuse_negation(unknown: Mapping[str, msgspec.Raw], where: str) -> None:
    for name, value in unknown.items():
        if is_negation(name) and negates(name, bytes(value).decode().strip('"')):
            raise InputError(
                f"{where}: the field {name[:80]!r} is unknown, and without it the relations would claim the opposite. "
                'Move it into the "attributes" of each relation that it applies to'
            )


def _with_all_unjudged(annotation: FileAnnotation) -> FileAnnotation:
    everything = frozenset(mention.id for mention in annotation.markup.mentions)
    return msgspec.structs.replace(annotation, unjudged=((everything, everything),))


def _parse(raw: str, where: str) -> tuple[_Line, dict[str, msgspec.Raw]]:
    try:
        line = _decode_line(raw)
    except msgspec.ValidationError as error:
        is_doccano = re.search(r"`(?:label|start_offset|user)` - at `\$\.annotations\[\d+\]`", str(error))
        raise InputError(f"{where}: {error}{f'. {_OLD_DOCCANO}' if is_doccano else ''}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        if number := _NOT_A_NUMBER.search(raw):
            checked_confidence(number[1], where)
        raise broken_line(where, error) from None
    if line.annotations and line.relations:
        raise InputError(f'{where}: it has both "relations" and "annotations", so it is unclear whose the labels are')
    if any(each.mentions is None and not each.unusable for each in line.annotations):
        raise InputError(f'{where}: an entry of "annotations" has no "mentions"')
    if line.annotations and any(each.attributes and not _are_attributes(each.attributes) for each in line.annotations):
        raise InputError(f'{where}: "attributes" gives each name one value, as in {{"species": "rat"}}')
    return line, _decode_fields(raw)


def _split_of(line: _Line) -> str:
    return SPLIT_NAMES.get(line.split.strip().lower(), "") if isinstance(line.split, str) else ""


def _record(line: _Line, where: str, reached: float, source: InputFile) -> Record:
    names = (line.document, line.pmid, line.pmcid, line.doi, line.doc_id)
    document = next((str(name) for name in names if name not in (None, "")), "")
    record = Record(where=where, reached=reached, document=document, text=line.text, year=line.year, origin="jsonl")
    record.title, record.licence, record.section = line.title or "", line.licence or "", line.section or ""
    record.split = _split_of(line)
    predicted = len(line.predictions)
    if source.suggestions:
        record.annotations = tuple(each.to_prediction(line.text, where) for each in line.annotations or (line,))
        return record
    if line.annotations:
        record.annotations = tuple(annotation.to_annotation(line.text, where) for annotation in line.annotations)
        if shared := line.document_attributes:
            record.annotations = tuple(
                msgspec.structs.replace(each, attributes=shared | each.attributes) for each in record.annotations
            )
        predicted = sum(len(annotation.predictions) for annotation in line.annotations)
    elif (
        len(line.relations or ()) > predicted
        or line.annotated
        or line.unusable
        or (line.annotator and line.mentions is not None)
    ):
        record.annotations = (line.to_annotation(line.text, where),)
    elif line.mentions is not None:
        record.mentions = tuple(mention.on(line.text, where) for mention in line.mentions)
        record.predicted = bool(line.relations)
    if predicted:
        why = f"relations with a confidence are a model's predictions, not labels: {predicted} left out"
        record.set_aside = (SetAside(where, f"{why}. {HOW_TO_TAKE_PREDICTIONS}", labels=predicted, count=predicted),)
    if not record.annotations and line.document_attributes:
        why = f"a document's attributes on a line that is nobody's work: {', '.join(line.document_attributes)[:200]}"
        record.set_aside += (SetAside(where, why, count=len(line.document_attributes)),)
    if (line.annotations or not record.annotations) and (line.comment or line.unsure):
        why = f"a comment or an unsure flag that belongs to no annotation: {line.comment[:200]}"
        record.set_aside += (SetAside(where, why),)
    return record


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    for record in records:
        line: dict[str, Any] = {"document": record.document, "text": record.text}
        paper = {"title": record.title, "year": record.year, "licence": record.licence, "section": record.section}
        line |= {name: value for name, value in paper.items() if value}
        if record.split_is_named:
            line["split"] = record.split
        if not record.annotations:
            line["mentions"] = record.mentions or ()
        elif record.annotations[0].annotator:
            line["annotations"] = [
                {"annotator": annotation.annotator, **_fields(annotation)} for annotation in record.annotations
            ]
        else:
            line |= _fields(record.annotations[0])
            if not line["relations"]:
                line["annotated"] = True
        yield msgspec.json.encode(line) + b"\n"


def _fields(annotation: FileAnnotation) -> dict[str, Any]:
    notes = {"comment": annotation.comment, "unsure": annotation.unsure, "unusable": annotation.unusable}
    given: dict[str, Any] = {name: value for name, value in notes.items() if value}
    if annotation.attributes:
        given["attributes"] = annotation.attributes
    return {"mentions": annotation.markup.mentions, "relations": annotation.markup.relations, **given}
