"""Axonote's own format: one sentence a line, in the shapes that the API uses."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotator.exchange.formats.annotations.objects import broken_line, has_json_lines, has_key, json_lines
from annotator.exchange.formats.literature import json_lines as papers
from annotator.exchange.records import About, Lose, Record, SetAside, Source, Work
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation


class _Annotation(msgspec.Struct, kw_only=True):
    annotator: str = ""
    mentions: tuple[Mention, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    comment: str = ""
    unsure: bool = False
    unusable: str = ""

    @property
    def labels(self) -> tuple[Relation, ...]:
        return tuple(relation for relation in self.relations or () if relation.confidence is None)

    def work(self) -> Work:
        markup = Markup(self.mentions or (), self.labels)
        return Work(markup, self.annotator, self.comment, self.unsure, self.unusable)


class _Line(_Annotation, kw_only=True):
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
    annotations: tuple[_Annotation, ...] = ()
    # Tells a finished sentence that has no pair from one that is still to be labelled.
    annotated: bool = False


# Not strict, so that 12.0 and "12" are the offset 12.
_decode_line = msgspec.json.Decoder(_Line, strict=False).decode
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def recognises(head: str) -> bool:
    return has_json_lines(head) and (has_key(head, "mentions") or not papers.recognises(head))


def read(source: Source, lose: Lose) -> Iterator[Record]:
    met = set(_Line.__struct_fields__)
    for where, reached, raw in json_lines(source):
        line, fields = _parse(raw, where)
        for name in sorted(fields - met):
            lose(SetAside(where, f"the unknown field {name[:80]!r} is not kept, here or on later lines"))
        met |= fields
        yield _record(line, where, reached)


def _parse(raw: str, where: str) -> tuple[_Line, set[str]]:
    try:
        line = _decode_line(raw)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise broken_line(where, error) from None
    if line.annotations and line.relations:
        raise InputError(f'{where}: it has both "relations" and "annotations", so it is unclear whose the labels are')
    if any(each.mentions is None and not each.unusable for each in line.annotations):
        advice = "If it is from an old doccano, export it again with the labels' names"
        raise InputError(f'{where}: an entry of "annotations" has no "mentions". {advice}')
    return line, set(_decode_fields(raw))


def _record(line: _Line, where: str, reached: float) -> Record:
    names = (line.document, line.pmid, line.pmcid, line.doi, line.doc_id)
    document = next((str(name) for name in names if name not in (None, "")), "")
    record = Record(where=where, reached=reached, document=document, text=line.text, year=line.year)
    record.title, record.licence, record.section = line.title or "", line.licence or "", line.section or ""
    if line.annotations:
        record.works = tuple(annotation.work() for annotation in line.annotations)
    elif line.labels or line.annotated or line.unusable or (line.annotator and line.mentions is not None):
        record.works = (line.work(),)
    else:
        record.mentions = line.mentions
    if predicted := sum(len(each.relations or ()) - len(each.labels) for each in (line, *line.annotations)):
        why = f"relations with a confidence are a model's predictions, not labels: {predicted} left out"
        record.set_aside = (SetAside(where, why),)
    return record


def write(records: Iterable[Record], lose: Lose, about: About) -> Iterator[bytes]:
    for record in records:
        line: dict[str, Any] = {"document": record.document, "text": record.text}
        paper = {"title": record.title, "year": record.year, "licence": record.licence, "section": record.section}
        line |= {name: value for name, value in paper.items() if value}
        if not record.works:
            line["mentions"] = record.mentions or ()
        elif record.works[0].annotator:
            line["annotations"] = [{"annotator": work.annotator, **_fields(work)} for work in record.works]
        else:
            line |= _fields(record.works[0])
            if not line["relations"]:
                line["annotated"] = True
        yield msgspec.json.encode(line) + b"\n"


def _fields(work: Work) -> dict[str, Any]:
    notes = {"comment": work.comment, "unsure": work.unsure, "unusable": work.unusable}
    given = {name: value for name, value in notes.items() if value}
    return {"mentions": work.markup.mentions, "relations": work.markup.relations, **given}
