"""A document's whole text, with its passages and the places of its units.

A sentence's row has no offset. It is found by its text, which is what identifies it within its document. So an import
can fill in the text round sentences that are stored already, and Undo can take it away, without writing to them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import NamedTuple

from annotator.core.chunks import chunks
from annotator.corpus.layout import PlacedUnit, load_layout
from annotator.corpus.models import FILTERED_OUT, DocumentPart, Sentence
from ml.markup import Span
from ml.text.passages import Passage, unwrapped, wrapped_offset

NOT_WHOLE = (
    "Only single sentences of this document are stored, so there may be gaps between them. "
    "To fill them in, a lead can import the whole text again. That changes nobody's work."
)
# Two formats give one abstract with small differences, such as its headings.
_SAME_TEXT = 2 / 3


class Unit(NamedTuple):
    """A sentence, or in a document project an abstract or a section."""

    start: int
    end: int
    section: str
    # As `Sentence.text` has it, with wrapped lines joined.
    text: str
    # None if it is not in the pool. A sentence that its document repeats has one id in both places.
    sentence_id: int | None


@dataclass
class DocumentText:
    text: str = ""
    passages: list[Passage] = field(default_factory=list)
    # In reading order. Two may overlap, if two files divided the text in different ways.
    units: list[Unit] = field(default_factory=list)
    # False if some of it came as single sentences, as all did before Axonote kept documents. See NOT_WHOLE.
    whole: bool = True

    def unit_of(self, sentence_id: int) -> Unit | None:
        return self._first_units.get(sentence_id)

    @cached_property
    def _first_units(self) -> dict[int | None, Unit]:
        return {unit.sentence_id: unit for unit in reversed(self.units)}

    def span_of(self, unit: Unit, span: Span) -> Span:
        """Where a stretch of the unit's text, such as a mention, is in the document's."""
        original = self.text[unit.start : unit.end]
        start, end = span if original == unit.text else (wrapped_offset(original, offset) for offset in span)
        return unit.start + start, unit.start + end


class _Part(NamedTuple):
    text: str
    passages: Sequence[Passage]
    units: list[PlacedUnit]
    whole: bool = False
    has_offsets: bool = False


class _Row(NamedTuple):
    id: int
    text: str
    section: str
    state: str


def document_text(document_id: int) -> DocumentText:
    return document_texts([document_id])[document_id]


def document_texts(ids: Iterable[int]) -> dict[int, DocumentText]:
    texts: dict[int, DocumentText] = {}
    for chunk in chunks(ids):
        parts, rows = defaultdict(list), defaultdict(list)
        wanted = {"document__in": chunk, "source__published": True}
        stored = DocumentPart.objects.filter(**wanted).order_by("pk")
        for pk, text, layout_json, *flags in stored.values_list("document", "text", "layout_json", *_Part._fields[3:]):
            layout = load_layout(layout_json)
            parts[pk].append(_Part(text, layout.passages, list(layout.units(text)), *flags))
        for pk, *fields in Sentence.objects.filter(**wanted).order_by("pk").values_list("document", *_Row._fields):
            rows[pk].append(_Row(*fields))
        texts |= {pk: _assembled(_without_copies(parts[pk]), rows[pk]) for pk in chunk}
    return texts


def _without_copies(parts: Sequence[_Part]) -> list[_Part]:
    """Several files may bring the same text. The fullest copy is shown, or else the one with its file's offsets."""
    kept: list[_Part] = []
    for part in parts:
        copies = [each for each in kept if _holds(part, each) and (not _holds(each, part) or _is_better(part, each))]
        if copies:
            kept = [part if each is copies[0] else each for each in kept if each is copies[0] or each not in copies]
        elif not any(_holds(each, part) for each in kept):
            kept.append(part)
    return kept


def _holds(part: _Part, other: _Part) -> bool:
    if other.whole and not part.whole:
        return False
    ours, theirs = (" ".join(each.text.split()) for each in (part, other))
    shared = sum(len(piece) + 2 for piece in theirs.split(". ") if piece in ours)
    return shared >= _SAME_TEXT * len(theirs)


def _is_better(part: _Part, other: _Part) -> bool:
    return (part.has_offsets, len(part.units)) > (other.has_offsets, len(other.units))


def _assembled(parts: Sequence[_Part], rows: Sequence[_Row]) -> DocumentText:
    ids = {row.text: row.id for row in rows if row.state != FILTERED_OUT}
    placed = {unit.text for part in parts for unit in part.units}
    running, loose = [part for part in parts if part.whole], []
    for row in rows:
        if row.text not in placed and not _place_within(running, row):
            unit = PlacedUnit(0, len(row.text), row.section, row.text)
            loose.append(_Part(row.text, [Passage(row.section, 0, len(row.text))], [unit]))
    gapped = _in_stored_order([part for part in parts if not part.whole], loose, rows)
    document, texts, origin = DocumentText(whole=not gapped), [], 0
    # Running text comes first, so that it keeps its file's offsets.
    for part in (*running, *gapped):
        document.passages += (Passage(each.section, origin + each.start, origin + each.end) for each in part.passages)
        document.units += (
            Unit(origin + start, origin + end, section, text, ids.get(text))
            for start, end, section, text in sorted(part.units)
        )
        texts.append(part.text)
        origin += len(part.text) + 1
    document.text = "\n".join(texts)
    return document


def _place_within(parts: Sequence[_Part], row: _Row) -> bool:
    """For a sentence that another file divided in another way."""
    for part in parts:
        if (start := part.text.find(row.text)) >= 0:
            part.units.append(PlacedUnit(start, start + len(row.text), row.section, row.text))
            return True
        if (start := unwrapped(part.text).find(row.text)) >= 0:
            span = wrapped_offset(part.text, start), wrapped_offset(part.text, start + len(row.text))
            part.units.append(PlacedUnit(*span, row.section, row.text))
            return True
    return False


def _in_stored_order(parts: Sequence[_Part], loose: Sequence[_Part], rows: Sequence[_Row]) -> list[_Part]:
    """Single sentences have no order but that in which they came."""
    ids = {row.text: row.id for row in rows}
    keyed, first = [], inf
    for part in reversed(parts):
        first = min([first, *(ids[unit.text] for unit in part.units if unit.text in ids)])
        keyed.append((first, part))
    merged = [*reversed(keyed), *((ids[part.text], part) for part in loose)]
    return [part for _, part in sorted(merged, key=lambda each: each[0])]
