"""A document project's units: an abstract with its title, or a section of a full paper."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from msgspec.structs import replace

from annotator.exchange.formats import literature
from annotator.exchange.formats.records import FileAnnotation, Record, RunningTextAnnotation, WholeText
from annotator.exchange.imports.parts import TITLES, JoinedText, joined_text
from ml.entities import entities_of
from ml.markup import Markup, Mention, Place, Span, in_text_order, place_of
from ml.text.passages import Passage
from ml.text.sentences import sentence_spans
from ml.validation import MAX_ABSTRACT, MAX_ABSTRACT_MENTIONS, MAX_ENTITIES

# In these formats somebody chose each text as the thing to be labelled.
_ALREADY_UNITS = ("jsonl", "sparc", "doccano", "label-studio", "prodigy")
# The size of the pieces of a section that is past the limits. Hardly any abstract is longer.
_MAX_PIECE = MAX_ABSTRACT // 2


def with_unit_spans(group: Sequence[Record], format: str | None) -> list[tuple[Record, list[Span] | None]]:
    """One document's records, joined if they are passages of one text. None marks a record that is a unit as it is."""
    if format in _ALREADY_UNITS or any(each.origin != "tool" or _is_unit(each) for each in group):
        return [(each, None if each.is_sentence else _unit_spans(each, _passages(each), 0)) for each in group]
    joined = joined_text(group)
    record = _joined_record(group, joined)
    return [(record, _unit_spans(record, joined.passages, _abstract_end(group, joined, format)))]


def _is_unit(record: Record) -> bool:
    return record.is_sentence and bool(record.passages or record.whole)


def _passages(record: Record) -> Sequence[Passage]:
    return record.passages or [Passage(record.section, 0, len(record.text))]


def _abstract_end(group: Sequence[Record], joined: JoinedText, format: str | None) -> int:
    """For a structured abstract, whose sections are named as a paper's are."""
    if format == "jats":
        return min(
            (start for each, start in zip(group, joined.starts, strict=True) if each.in_body), default=MAX_ABSTRACT
        )
    is_titled_text = len(joined.passages) == 2 and joined.passages[0].section.lower() in TITLES
    return _MAX_PIECE if (format in literature.READERS or is_titled_text) and len(joined.text) <= _MAX_PIECE else 0


def _unit_spans(record: Record, passages: Sequence[Passage], abstract_end: int) -> list[Span]:
    def in_abstract(passage: Passage) -> bool:
        return passage.start < abstract_end or passage.section.lower().startswith((*TITLES, "abstract"))

    abstract = list(takewhile(in_abstract, passages))
    sections = [abstract, *(list(each) for _, each in groupby(passages[len(abstract) :], lambda each: each.section))]
    marked = [record.mentions or (), *(each.markup.mentions for each in record.annotations)]
    mentions = in_text_order(mention for mention in max(marked, key=len) if mention.spans)
    spans: list[Span] = []
    for section in filter(None, sections):
        start, end = section[0].start, section[-1].end
        if not _fits(start, end, mentions, MAX_ABSTRACT):
            spans += _pieces(_paragraphs(record.text, section, mentions), mentions)
        elif words := record.text[start:end].strip():
            # A file that gives offsets gets its text back exactly, with any space at the end of an abstract.
            first = record.text.index(words[0], start)
            spans.append((start, end) if record.offset is not None else (first, first + len(words)))
    return spans


def _fits(start: int, end: int, mentions: Sequence[Mention], characters: int) -> bool:
    """`mentions` are in text order."""
    first, last = (bisect_left(mentions, offset, key=attrgetter("start")) for offset in (start, end))
    if end - start > characters or last - first > MAX_ABSTRACT_MENTIONS:
        return False
    return last - first <= MAX_ENTITIES or len(entities_of(mentions[first:last])) <= MAX_ENTITIES


def _paragraphs(text: str, section: Sequence[Passage], mentions: Sequence[Mention]) -> Iterator[Span]:
    """A paragraph that is too large by itself gives its sentences."""
    for passage in section:
        origin = passage.start
        sentences = [(origin + start, origin + end) for start, end in sentence_spans(text[origin : passage.end])]
        # A line break within a sentence only wraps it.
        breaks = [at for at, (a, b) in enumerate(pairwise(sentences), 1) if not text[a[1] : b[0]].isprintable()]
        for first, last in pairwise([0, *breaks, len(sentences)] if sentences else []):
            span = sentences[first][0], sentences[last - 1][1]
            yield from [span] if _fits(*span, mentions, _MAX_PIECE) else sentences[first:last]


def _pieces(paragraphs: Iterable[Span], mentions: Sequence[Mention]) -> list[Span]:
    pieces: list[Span] = []
    for start, end in paragraphs:
        if pieces and _fits(pieces[-1][0], end, mentions, _MAX_PIECE):
            pieces[-1] = pieces[-1][0], end
        else:
            pieces.append((start, end))
    return pieces


def _joined_record(group: Sequence[Record], joined: JoinedText) -> Record:
    if len(group) == 1 and joined.text == group[0].text:
        return replace(group[0], passages=tuple(joined.passages), is_sentence=False)
    premarked = _JoinedAnnotation("")
    by_annotator: dict[str, _JoinedAnnotation] = {}
    for record, start in zip(group, joined.starts, strict=True):
        premarked.add(FileAnnotation(Markup(record.mentions or ())), start, len(record.text))
        for each in record.annotations:
            by_annotator.setdefault(each.annotator, _JoinedAnnotation(each.annotator)).add(
                each, start, len(record.text)
            )
    has_offsets = any(each.offset is not None for each in group)
    return replace(
        next((each for each in group if each.title), group[0]),
        text=joined.text,
        is_sentence=False,
        offset=0 if has_offsets else None,
        whole=WholeText(joined.text, tuple(joined.passages)),
        passages=tuple(joined.passages),
        mentions=None if all(each.mentions is None for each in group) else premarked.result.markup.mentions,
        annotations=tuple(each.result for each in by_annotator.values()),
        set_aside=tuple(item for each in group for item in each.set_aside),
    )


class _JoinedAnnotation:
    """One person's annotations of several passages. Each passage numbers its mentions afresh."""

    def __init__(self, annotator: str) -> None:
        self.result = RunningTextAnnotation(Markup(), annotator)
        self._mentions: dict[Place, Mention] = {}

    def add(self, given: FileAnnotation, origin: int, length: int) -> None:
        ids = {}
        for mention in given.markup.mentions:
            spans = tuple((origin + start, origin + end) for start, end in mention.spans)
            moved = replace(mention, id=f"m{len(self._mentions) + 1}", spans=spans)
            ids[mention.id] = self._mentions.setdefault(place_of(moved), moved).id
        relations = (
            replace(each, head=ids.get(each.head, each.head), tail=ids.get(each.tail, each.tail))
            for each in given.markup.relations
        )
        unjudged = (
            (frozenset(ids[each] for each in heads & ids.keys()), frozenset(ids[each] for each in tails & ids.keys()))
            for heads, tails in given.unjudged
        )
        notes, lost = (given.notes, given.lost) if isinstance(given, RunningTextAnnotation) else ({}, ())
        lost += ((0, length),) if given.lacks_mentions else ()
        so_far = self.result
        self.result = replace(
            so_far,
            markup=Markup(tuple(self._mentions.values()), (*so_far.markup.relations, *relations)),
            comment="\n".join(filter(None, [so_far.comment, given.comment])),
            unsure=so_far.unsure or given.unsure,
            unusable=so_far.unusable or given.unusable,
            unjudged=(*so_far.unjudged, *unjudged),
            attributes=so_far.attributes | given.attributes,
            notes={**so_far.notes, **{ids[name]: note for name, note in notes.items() if name in ids}},
            lost=(*so_far.lost, *((origin + start, origin + end) for start, end in lost)),
        )
