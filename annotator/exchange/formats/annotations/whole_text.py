"""Reading our own export of a whole document, in which only some of the text may be anybody's work."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.document_layout import UNWRITABLE, DocumentLayout, outside
from annotator.exchange.formats.annotations.round_trip import AnnotationExtras, Extras, restored_record
from annotator.exchange.formats.annotations.standoff import RawMention, Standoff, across_sentences, locate_mentions
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside, WholeText
from ml.errors import InputError
from ml.markup import Span
from ml.schema import AttributeLevel
from ml.text.passages import Passage, unwrapped
from ml.text.sentences import sentence_spans

_BLANK = re.compile(f"\\s|{UNWRITABLE.pattern}")


class Outline(msgspec.Struct, omit_defaults=True):
    """Which stretches of a document's text were exported as work. Nobody is taken to have read the rest."""

    length: int
    passages: list[Passage]
    units: list[tuple[int, int, Extras]]
    # The units are a document project's abstracts or sections.
    whole_documents: bool = False

    def for_text(self, text: str) -> "Outline":
        """With the offsets that the text has now, if its line ends were changed."""
        edges = [at for each in self.passages for at in (each.start, each.end)]
        spans = [at for start, end, _ in self.units for at in (start, end)]
        for convert in (unit(text) for unit in (offsets.code_points, offsets.line_ends_as_one)):
            is_in_order = all(0 <= at <= self.length for at in edges + spans) and spans == sorted(spans)
            if spans and is_in_order and len(text.rstrip()) <= convert(self.length) <= len(text):
                passages = [Passage(each.section, convert(each.start), convert(each.end)) for each in self.passages]
                units = [(convert(start), convert(end), extras) for start, end, extras in self.units]
                return replace(self, length=convert(self.length), passages=passages, units=units)
        raise InputError("its text was changed after Axonote exported it")


def outline_of(layout: DocumentLayout, extras: Sequence[Extras], *, whole_documents: bool) -> Outline:
    """`extras` has one entry for each unit."""
    units = []
    for (record, start, end), each in zip(layout.units, extras, strict=True):
        units.append((start, end, each if layout.text[start:end] == record.text else replace(each, text=record.text)))
    return Outline(len(layout.text), layout.passages, units, whole_documents)


def exported_records(
    text: str,
    outline: Outline,
    layers: Mapping[str, Standoff],
    units: Sequence[offsets.OffsetUnit],
    set_aside: ReportSetAside,
    *,
    unheld: Collection[AttributeLevel] = (),
    is_whole: bool = True,
) -> Iterator[Record]:
    """The units and the unlabelled text between them, in order. `layers` has each annotator's marks on the text."""
    located = {name: _located(text, layer, units) for name, layer in layers.items()}
    places = sorted([*outline.units, *_newly_marked(text, outline, located)], key=lambda each: each[:2])
    starts = [start for start, _, _ in places]
    parts = {name: _by_unit(layer, starts, set_aside) for name, layer in located.items()}
    whole = WholeText(text[: outline.length], tuple(outline.passages)) if is_whole else None
    records = []
    for index, (start, end, extras) in enumerate(places):
        own = {name: each[index] for name, each in parts.items() if each[index].marks or each[index].links}
        where = f"{'abstract' if outline.whole_documents else 'sentence'} {index + 1}"
        record = _unit(where, text[start:end], start, extras, own, layers, set_aside, unheld)
        record.reached = end / max(len(text), 1)
        records.append(replace(record, whole=whole, offset=start) if whole else record)
    if whole:
        paper = replace(records[0], is_sentence=False, mentions=None, annotations=(), split="")
        for each in outside(text, outline.passages, [(start, end) for start, end, _ in places]):
            words, where = text[each.start : each.end], f"offset {each.start}"
            records.append(replace(paper, where=where, text=words, section=each.section, offset=each.start))
    yield from sorted(records, key=lambda record: record.offset or 0)


def _located(text: str, layer: Standoff, units: Sequence[offsets.OffsetUnit]) -> Standoff:
    fitted = locate_mentions(text, layer.marks, units)
    marks = [replace(mark, spans=spans or mark.spans) for mark, spans in zip(layer.marks, fitted, strict=True)]
    return Standoff(marks, layer.links, unjudged=layer.unjudged)


def _start(mark: RawMention) -> int:
    return mark.spans[0][0] if mark.spans else 0


def _newly_marked(text: str, outline: Outline, layers: Mapping[str, Standoff]) -> Iterator[tuple[int, int, Extras]]:
    """The unlabelled sentences, or sections, in which somebody has marked a mention since the export."""
    marked = [(_start(mark), name) for name, layer in layers.items() for mark in layer.marks]
    for gap in outside(text, outline.passages, [(start, end) for start, end, _ in outline.units]):
        if not any(gap.start <= at < gap.end for at, _ in marked):
            continue
        words = text[gap.start : gap.end]
        for first, last in [(0, len(words))] if outline.whole_documents else sentence_spans(words):
            start, end = gap.start + first, gap.start + last
            if names := sorted({name for at, name in marked if start <= at < end}):
                own = None if outline.whole_documents else unwrapped(text[start:end])
                works = tuple(map(AnnotationExtras, names))
                yield start, end, replace(outline.units[0][2], section=gap.section, annotations=works, text=own)


def _by_unit(layer: Standoff, starts: Sequence[int], set_aside: ReportSetAside) -> list[Standoff]:
    parts = [Standoff(unjudged=layer.unjudged) for _ in starts]
    homes = {}
    for mark in layer.marks:
        homes[mark.id] = max(bisect_right(starts, _start(mark)) - 1, 0)
        parts[homes[mark.id]].marks.append(mark)
    for link in layer.links:
        if link.head in homes and link.tail in homes and homes[link.head] != homes[link.tail]:
            set_aside(SetAside(link.where, across_sentences(link.label, link.head, link.tail), labels=1))
        else:
            parts[homes.get(link.head, 0)].links.append(link)
    return parts


def _unit(
    where: str,
    written: str,
    origin: int,
    extras: Extras,
    parts: Mapping[str, Standoff],
    layers: Mapping[str, Standoff],
    set_aside: ReportSetAside,
    unheld: Collection[AttributeLevel],
) -> Record:
    is_wrapped = extras.text != written and _is_same(extras.text, unwrapped(written))
    shown = unwrapped(written) if is_wrapped else written

    def moved(spans: Sequence[Span]) -> tuple[Span, ...]:
        joined: list[Span] = []
        for start, end in ((start - origin, end - origin) for start, end in spans):
            between = written[joined[-1][1] : start] if joined else ""
            is_cut = UNWRITABLE.search(between) and not _BLANK.sub("", between)
            joined.append((joined.pop()[0] if is_cut else start, end))
        if is_wrapped and all(0 <= start < end <= len(written) for start, end in joined):
            return tuple((len(unwrapped(written[:start])), len(unwrapped(written[:end]))) for start, end in joined)
        return tuple(joined)

    annotations = []
    for name in dict.fromkeys([*(each.annotator for each in extras.annotations), *parts]):
        part = parts.get(name, Standoff())
        marks = [replace(each, spans=moved(each.spans), quote=each.quote and _blank(each.quote)) for each in part.marks]
        attributes = layers[name].attributes if name in layers else {}
        standoff = Standoff(marks, part.links, name, part.unjudged, attributes=attributes)
        annotations.append(standoff.to_annotation(_blank(shown), set_aside, (offsets.code_points,), is_own_export=True))
    text = extras.text if extras.text and _is_same(extras.text, shown) else shown
    return restored_record(where, 0, text, extras, list(annotations), unheld=unheld)


def _blank(text: str) -> str:
    return UNWRITABLE.sub(" ", text)


def _is_same(original: str | None, written: str) -> bool:
    """A file may have a space for a character that it cannot hold."""
    return original is not None and _BLANK.sub(" ", original) == _BLANK.sub(" ", written)
