"""Axonote's own format: one sentence a line, in the shapes that the API uses."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotator.exchange.records import Lose, Record, SetAside, Source, Work
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.text.decoding import decode


class _Annotation(msgspec.Struct, kw_only=True):
    annotator: str = ""
    mentions: tuple[Mention, ...] | None = None
    relations: tuple[Relation, ...] | None = None
    comment: str = ""
    unsure: bool = False
    unusable: str = ""

    def work(self) -> Work:
        markup = Markup(self.mentions or (), self.relations or ())
        return Work(markup, self.annotator, self.comment, self.unsure, self.unusable)


class _Line(_Annotation, kw_only=True):
    text: str
    document: str | int | None = None
    annotations: tuple[_Annotation, ...] = ()
    # Tells a finished sentence that has no pair from one that is still to be labelled.
    annotated: bool = False


_decode_line = msgspec.json.Decoder(_Line).decode


def recognises(head: str) -> bool:
    return bool(re.match(r'\{\s*"', head))


def read(source: Source) -> Iterator[Record]:
    # Not splitlines(), which also cuts at the Unicode line separators that JSON strings may hold.
    for number, raw in enumerate(io.StringIO(decode(source.data), newline=None), 1):
        if raw.strip():
            try:
                yield _record(_decode_line(raw), f"line {number}")
            except msgspec.DecodeError as error:
                raise InputError(f"line {number}: {error}") from None


def _record(line: _Line, where: str) -> Record:
    record = Record(where=where, document=str(line.document or ""), text=line.text)
    if line.annotations:
        record.works = tuple(annotation.work() for annotation in line.annotations)
    elif line.relations and all(relation.confidence is not None for relation in line.relations):
        record.mentions = line.mentions
        record.set_aside = (SetAside(where, "its relations are a model's predictions, not labels"),)
    elif line.relations or line.annotated:
        record.works = (line.work(),)
    else:
        record.mentions = line.mentions
    return record


def write(records: Iterable[Record], lose: Lose) -> Iterator[bytes]:
    for record in records:
        line: dict[str, Any] = {"document": record.document, "text": record.text}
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
