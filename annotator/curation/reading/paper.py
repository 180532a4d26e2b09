"""A document as the reading view draws it, with the work on it that the member may see."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from annotator.core.chunks import chunks
from annotator.corpus.models import Document, State
from annotator.corpus.texts import DocumentText, Unit
from annotator.curation.display import HUES, MarkupDisplay, attribute_words, display_markup
from annotator.curation.queue.order import available_to
from annotator.curation.search.hits import Hit, show_hits
from annotator.projects.models import Member
from ml.markup import Markup, Mention
from ml.schema import Schema


class Mark(NamedTuple):
    start: int
    end: int
    hue: str
    description: str


@dataclass
class ShownUnit:
    unit: Unit
    # "left-out", "available", "own", a `State` for those who may see it, or else "other".
    status: str
    # Its place among the document's sentences, from 1.
    number: int
    # False where the document repeats the sentence.
    is_first: bool
    marks: list[Mark] = field(default_factory=list)
    # Gold, or else each annotation under its curator's name.
    works: list[tuple[str, MarkupDisplay]] = field(default_factory=list)

    @property
    def description(self) -> str:
        return STATUSES[self.status]


STATUSES = {
    "available": "Free for you to label",
    "own": "Labelled by you",
    State.GOLD.value: "Gold",
    State.DISPUTED.value: "Disputed",
    State.WAITING.value: "Awaiting another curator",
    State.UNUSABLE.value: "Unusable",
    "other": "Not in your queue",
    "left-out": "Left out of the queue",
}


class Stretch(NamedTuple):
    """A unit's share of a paragraph, or the text between two units."""

    shown: ShownUnit | None
    starts_unit: bool
    pieces: list[tuple[str, Mark | None]]


@dataclass
class Block:
    """A paragraph, or all the paragraphs of an abstract or section that is labelled as one."""

    # Empty if the block continues the section before it.
    heading: str
    paragraphs: list[list[Stretch]] = field(default_factory=list)
    units: list[ShownUnit] = field(default_factory=list)


class Paper(NamedTuple):
    blocks: list[Block]
    attributes: tuple[str, ...]
    # The statuses that occur, with their descriptions, and the mention types with their colours.
    statuses: dict[str, str]
    types: dict[str, str]
    available: int


def show_paper(member: Member, document: Document, text: DocumentText, positions: range) -> Paper:
    """The stretch of the document that holds the units at these `positions`. It records the exposure."""
    schema, units = member.project.schema, text.units[positions.start : positions.stop]
    ids = {unit.sentence_id for unit in units if unit.sentence_id}
    # The notes on skips are not shown here, and reading them would count as an exposure.
    hits = {hit.sentence.pk: hit for chunk in chunks(ids) for hit in show_hits(member, chunk, with_skips=False)}
    available = available_to(member, document) if member.curates and not member.project.archived else set()
    hues = {term.name: f"hue-{at % HUES}" for at, term in enumerate(t for t in schema.mention_types if t.offered)}
    shown = []
    for position, unit in zip(positions, units, strict=True):
        hit = hits.get(unit.sentence_id or 0)
        is_first = text.unit_of(unit.sentence_id or 0) == unit
        each = ShownUnit(unit, _status(member, unit, hit, available), position + 1, is_first)
        if hit:
            works = _works(member, hit)
            each.works = [(name, display_markup(unit.text, markup, schema)) for name, markup in works]
            each.marks = [
                Mark(*text.span_of(unit, span), hues.get(mention.type, "hue-none"), _describe(mention))
                for mention in _mentions(hit, works, schema)
                for span in mention.spans
            ]
        shown.append(each)
    start = units[0].start if positions.start else 0
    end = text.units[positions.stop].start if positions.stop < len(text.units) else len(text.text)
    attributes = next((hit.attributes for hit in hits.values() if hit.attributes), {})
    occurring = {each.status for each in shown}
    statuses = {status: words for status, words in STATUSES.items() if status in occurring}
    return Paper(_blocks(text, shown, start, end), attribute_words(attributes), statuses, hues, len(available))


def _status(member: Member, unit: Unit, hit: Hit | None, available: set[int]) -> str:
    if unit.sentence_id is None:
        return "left-out"
    if unit.sentence_id in available:
        return "available"
    if hit and hit.state and hit.state != State.OPEN:
        return hit.state.value
    return "own" if hit and any(each.member_id == member.pk for each in hit.annotations) else "other"


def _works(member: Member, hit: Hit) -> list[tuple[str, Markup]]:
    if hit.gold is not None:
        return [("", hit.gold)]
    usable = (each for each in hit.annotations if not each.unusable)
    return [(each.member.name if member.leads else "", each.markup) for each in usable]


def _mentions(hit: Hit, works: Sequence[tuple[str, Markup]], schema: Schema) -> list[Mention]:
    markups = [schema.resolve(markup) for _, markup in works] or [schema.without_retired(hit.sentence.start)]
    return [mention for markup in markups for mention in markup.mentions]


def _describe(mention: Mention) -> str:
    return ", ".join(filter(None, (mention.type, mention.concept, *attribute_words(mention.attributes))))


def _blocks(text: DocumentText, shown: Sequence[ShownUnit], start: int, end: int) -> list[Block]:
    passages = text.passages
    sections = {passage.start: passage.section for passage in passages}
    edges = sorted({start, end, *(offset for offset in sections if start < offset < end)})
    waiting = list(reversed(shown))
    blocks: list[Block] = []
    last: ShownUnit | None = None
    heading = ""
    for left, right in pairwise(edges):
        running = [last] if last and last.unit.end > left else []
        starting = []
        while waiting and waiting[-1].unit.start < right:
            starting.append(waiting.pop())
        if not running:
            # A title and its abstract go under the abstract's heading.
            at = bisect_right(passages, left, key=lambda passage: passage.start) - 1
            section = starting[0].unit.section if starting else passages[at].section if at >= 0 else ""
            blocks.append(Block(section if section != heading else ""))
            heading = section
        blocks[-1].units += starting
        blocks[-1].paragraphs.append(list(_stretches(text.text, [*running, *starting], left, right)))
        last = max([*running, *starting], key=lambda each: each.unit.end, default=None)
    return blocks


def _stretches(text: str, shown: Sequence[ShownUnit], start: int, end: int) -> Iterator[Stretch]:
    # Two units overlap if two files divided the text differently. The first then draws the marks of both.
    marks = [mark for each in shown for mark in each.marks]
    at = start
    for each in shown:
        if each.unit.start > at:
            yield Stretch(None, False, [(text[at : each.unit.start], None)])
        left = max(at, each.unit.start)
        at = max(left, min(each.unit.end, end))
        yield Stretch(each, each.unit.start >= start, _pieces(text, marks, left, at))
    yield Stretch(None, False, [(text[at:end].rstrip(), None)])


def _pieces(text: str, marks: Sequence[Mark], start: int, end: int) -> list[tuple[str, Mark | None]]:
    """Where one mention lies inside another, the shorter gives the colour."""
    within = [mark for mark in marks if mark.start < end and mark.end > start]
    within.sort(key=lambda mark: mark.end - mark.start)
    cuts = sorted(
        {start, end, *(offset for mark in within for offset in (mark.start, mark.end) if start < offset < end)}
    )
    return [
        (text[left:right], next((mark for mark in within if mark.start <= left < mark.end), None))
        for left, right in pairwise(cuts)
    ]
