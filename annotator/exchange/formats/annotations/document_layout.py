"""For the formats that hold whole documents: the text to write, and where each exported unit is in it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange.formats.records import Record
from ml.markup import Markup, Mention, Span
from ml.text.passages import Passage, wrapped_offset

# Characters that would end a line or a field of a file, or be invisible in one.
UNWRITABLE = re.compile("[\x00-\x1f\x85\u2028\u2029\ufeff]")
_WRITABLE_RUN = re.compile(f"[^ {UNWRITABLE.pattern[1:]}(?:[^{UNWRITABLE.pattern[1:]}*[^ {UNWRITABLE.pattern[1:]})?")


class PlacedRecord(NamedTuple):
    record: Record
    start: int
    end: int

    def in_document(self, markup: Markup, text: str) -> Markup:
        """With offsets in the document's `text`."""
        return Markup(tuple([replace(m, spans=self.spans_of(m, text)) for m in markup.mentions]), markup.relations)

    def spans_of(self, mention: Mention, text: str) -> tuple[Span, ...]:
        """In the document's `text`, where the unit may be wrapped over several lines."""
        record, origin, end = self
        if end - origin == len(record.text):
            return tuple([(origin + first, origin + last) for first, last in mention.spans])
        wrapped = text[origin:end]
        return tuple(
            (origin + wrapped_offset(wrapped, a), origin + wrapped_offset(wrapped, b)) for a, b in mention.spans
        )


class DocumentLayout(NamedTuple):
    text: str
    passages: list[Passage]
    # In reading order.
    units: list[PlacedRecord]
    # False if the text is only the exported units, one after another.
    is_whole: bool

    @property
    def unlabelled(self) -> list[Passage]:
        return outside(self.text, self.passages, [(unit.start, unit.end) for unit in self.units])


def laid_out(records: Sequence[Record], separator: str = "\n", *, one_line_each: bool = True) -> DocumentLayout:
    """A unit that has no place in its document's text, or that overlaps another, is added at the end."""
    whole = next((record.whole for record in records if record.whole), None)
    pieces, passages = ([whole.text], list(whole.passages)) if whole else ([], [])
    units: list[PlacedRecord] = []
    loose = []
    for record in sorted(records, key=lambda each: each.offset or 0):
        start = record.offset
        if whole is None or start is None or (units and start < units[-1].end):
            loose.append(record)
        elif whole.text.startswith(record.text, start) or _has_same_length(whole.text, start, record.text):
            units.append(PlacedRecord(record, start, start + len(record.text)))
        else:
            units.append(PlacedRecord(record, start, start + wrapped_offset(whole.text[start:], len(record.text))))
    start = len(whole.text) + len(separator) if whole else 0
    for record in loose:
        end = start + len(record.text)
        pieces.append(
            record.text if not one_line_each or record.text.isprintable() else UNWRITABLE.sub(" ", record.text)
        )
        passages.append(Passage(record.section, start, end))
        units.append(PlacedRecord(record, start, end))
        start = end + len(separator)
    return DocumentLayout(separator.join(pieces), passages, units, whole is not None)


def _has_same_length(text: str, start: int, unit: str) -> bool:
    """Whether the unit has the same length in the text, where spaces may stand for characters that a file lacks."""
    return UNWRITABLE.sub(" ", text[start : start + len(unit)]) == UNWRITABLE.sub(" ", unit)


def outside(text: str, passages: Iterable[Passage], spans: Sequence[Span]) -> list[Passage]:
    """What is left of the passages without these spans, which are in order and do not overlap."""
    left, index = [], 0
    for passage in passages:
        start = passage.start
        while index < len(spans) and spans[index][0] < passage.end:
            left.append(Passage(passage.section, start, spans[index][0]))
            start = max(start, spans[index][1])
            if start > passage.end:
                break
            index += 1
        left.append(Passage(passage.section, start, passage.end))
    return [each for each in left if text[each.start : each.end].strip()]


def quoted(text: str, spans: Sequence[Span]) -> tuple[Sequence[Span], str]:
    """A mention's spans and words, for a format that quotes it on one line. An import joins the pieces again."""
    words = " ".join([text[start:end] for start, end in spans])
    if words.isprintable() or not UNWRITABLE.search(words):
        return spans, words
    pieces: list[Span] = []
    for start, end in spans:
        runs = _WRITABLE_RUN.finditer(text, start, end) if UNWRITABLE.search(text, start, end) else ()
        pieces += [each.span() for each in runs] or [(start, end)]
    return pieces, UNWRITABLE.sub(" ", " ".join(text[start:end] for start, end in pieces))
