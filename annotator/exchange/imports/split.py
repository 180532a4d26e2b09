"""Step 4 of an import: divide running text into units, and share its mentions and relations out among them.

The units are sentences, or in a document project the abstracts and sections that `sections.py` finds.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from msgspec.structs import replace

from annotator.corpus.layout import section_of
from annotator.exchange.formats.annotations.standoff import across_sentences
from annotator.exchange.formats.records import Record, RelationEnds, SetAside, sentence_annotation
from annotator.exchange.imports.parts import SplitOut, by_document, has_more_than_sentences, part_of
from annotator.exchange.imports.recognise import RecognisedFile
from annotator.exchange.imports.sections import with_unit_spans
from ml.entities import named_concepts
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation, Span
from ml.schema import NO_RELATION
from ml.text.passages import unwrapped
from ml.text.sentences import sentence_spans
from ml.validation import MAX_SENTENCE

# Is called with the share of a file that has been read, from 0 to 1.
Progress = Callable[[float], None]


def split_records(
    file: RecognisedFile, records: Iterable[Record], progress: Progress, *, with_parts: bool = False
) -> Iterator[tuple[Record, Record]]:
    """Yields (record, unit) for each unit. A record that is already a unit is both.

    `with_parts` adds a `PartRecord` after each document's units, by when the mark step has seen them all.
    """
    is_empty, whole_documents = True, file.source.whole_documents
    for group in by_document(records):
        divided: Iterable[Iterable[Record]] = map(split_record, group)
        if whole_documents:
            spanned = with_unit_spans(group, file.format)
            group = [record for record, _ in spanned]
            divided = ([each] if spans is None else _divided(each, spans, exact=True) for each, spans in spanned)
        # Later steps rename a record that is its own unit.
        where, document = group[0].where, group[0].document
        placed: list[SplitOut] = []
        any_left_out = False
        for number, units in enumerate(divided):
            for unit in units:
                is_empty = False
                progress(unit.reached)
                yield group[number], unit
                any_left_out |= unit.left_out
                placed.append((number, unit.span, unit.mentions if unit.left_out and not unit.found else None))
        if with_parts and placed and (any_left_out or whole_documents or has_more_than_sentences(group)):
            part = part_of(group, placed, where, document, whole_documents=whole_documents)
            yield part, part
    if is_empty:
        raise InputError("it holds no sentence")


def split_record(record: Record) -> Iterable[Record]:
    """Its sentences."""
    return (record,) if record.is_sentence else _divided(record, _sentence_spans(record), exact=False)


def _sentence_spans(record: Record) -> Iterator[Span]:
    if not record.passages:
        return sentence_spans(record.text)
    return (
        (passage.start + start, passage.start + end)
        for passage in record.passages
        for start, end in sentence_spans(record.text[passage.start : passage.end])
    )


def _divided(record: Record, spans: Iterable[Span], *, exact: bool) -> Iterator[Record]:
    """An `exact` unit keeps its line breaks, and its relations may join concepts."""
    return _unit_records(record, spans, exact) if record.is_unmarked else _split_annotated(record, spans, exact)


def _unit_records(record: Record, spans: Iterable[Span], exact: bool) -> Iterator[Record]:
    texts = ((span, record.text[span[0] : span[1]]) for span in spans)
    units = texts if exact else ((span, unwrapped(text)) for span, text in texts)
    before, counted = "", f"{record.where}, " * bool(record.where) + ("part" if exact else "sentence")
    for number, ((span, text), (_, after)) in enumerate(pairwise(chain(units, [((0, 0), "")])), 1):
        is_only = exact and number == 1 and not after
        yield Record(
            where=record.where if is_only else f"{counted} {number}",
            # A record with no place of its own is the whole file.
            reached=record.reached if record.where else span[0] / len(record.text),
            document=record.document,
            title=record.title,
            year=record.year,
            licence=record.licence,
            section=section_of(record.passages, span) if record.passages else record.section,
            split=record.split,
            text=text,
            span=span,
            unattributed=record.unattributed,
            predicted=record.predicted,
            origin=record.origin,
            before="" if exact else before[-MAX_SENTENCE:],
            after="" if exact else after[:MAX_SENTENCE],
            set_aside=record.set_aside if number == 1 else (),
        )
        before = text


def _split_annotated(record: Record, given: Iterable[Span], exact: bool) -> Iterator[Record]:
    """Whoever annotated a text read all of it, so a sentence in which they marked nothing is their work too."""
    marked = [*(record.mentions or ()), *(mention for each in record.annotations for mention in each.markup.mentions)]
    spans = _spans_keeping_mentions_whole(record, given, marked)
    starts = [start for start, _ in spans]
    units = list(_unit_records(record, spans, exact))
    wrapped = record.text if not exact and ("\n" in record.text or "\r" in record.text) else None
    if record.mentions is not None:
        for unit, mentions in zip(units, _mentions_by_unit(wrapped, record.mentions, starts), strict=True):
            unit.mentions = tuple(mentions)
    for annotation in record.annotations:
        mentions_in = _mentions_by_unit(wrapped, annotation.markup.mentions, starts)
        relations_in, across = _relations_within(record, annotation.markup, mentions_in, units, exact)
        whole = replace(annotation, unjudged=(*annotation.unjudged, *across)) if across else annotation
        for unit, span, mentions, relations in zip(units, spans, mentions_in, relations_in, strict=True):
            markup = Markup(_regrouped(mentions) if exact else tuple(mentions), tuple(relations))
            unit.annotations += (sentence_annotation(unit.text, whole, markup, span),)
    yield from units


def _spans_keeping_mentions_whole(record: Record, given: Iterable[Span], mentions: Sequence[Mention]) -> list[Span]:
    """The units, joined wherever a mention runs from one into the next."""
    for mention in mentions:
        if not mention.spans or not all(0 <= start < end <= len(record.text) for start, end in mention.spans):
            raise InputError(f"{record.where or record.document}: mention {mention.id!r} is not within the text")
    reaches = [(min(mention.spans)[0], max(mention.spans)[1]) for mention in mentions]
    spans: list[Span] = []
    for start, end in sorted([*given, *reaches]):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _mentions_by_unit(wrapped: str | None, mentions: Iterable[Mention], starts: Sequence[int]) -> list[list[Mention]]:
    """`wrapped` is the text, if joining its lines moves any offsets."""
    mentions_in: list[list[Mention]] = [[] for _ in starts]
    for mention in mentions:
        index = bisect_right(starts, mention.start) - 1
        origin = starts[index]
        if wrapped:
            spans = [(len(unwrapped(wrapped[origin:a])), len(unwrapped(wrapped[origin:b]))) for a, b in mention.spans]
        else:
            spans = [(start - origin, end - origin) for start, end in mention.spans]
        mentions_in[index].append(replace(mention, spans=tuple(spans)))
    return mentions_in


def _regrouped(mentions: Sequence[Mention]) -> tuple[Mention, ...]:
    """Where the head of a group is in another section, the group's first mention in this one heads it."""
    heads = {each.id: each.id for each in mentions}
    return tuple(
        replace(each, group=heads.setdefault(each.group, each.id)) if each.group else each for each in mentions
    )


def _relations_within(
    record: Record, markup: Markup, mentions_in: Sequence[Sequence[Mention]], units: Sequence[Record], exact: bool
) -> tuple[list[list[Relation]], list[RelationEnds]]:
    """The relations of each unit, and the ends of those across units, which are set aside.

    A relation between concepts is kept in each unit that names both.
    """
    if exact and len(units) == 1:
        return [list(markup.relations)], []
    across: list[RelationEnds] = []
    relations_in: list[list[Relation]] = [[] for _ in units]
    homes = _homes(mentions_in, with_concepts=exact) if markup.relations else {}
    for relation in markup.relations:
        if relation.head not in homes or relation.tail not in homes:
            raise InputError(f"{record.where or record.document}: a relation points at a mention that is missing")
        heads, tails = homes[relation.head], homes[relation.tail]
        for index in (shared := heads.keys() & tails.keys()):
            relations_in[index].append(relation)
        if not shared:
            (first, head), (second, tail) = (next(iter(end.items())) for end in (heads, tails))
            ends = head.surface(units[first].text), tail.surface(units[second].text)
            why = across_sentences(relation.label, *ends).replace("sentences", "sections" if exact else "sentences", 1)
            units[first].set_aside += (SetAside(units[first].where, why, labels=1),)
            if relation.label != NO_RELATION:
                across.append((_of_its_concept(head, markup), _of_its_concept(tail, markup)))
    return relations_in, across


def _homes(mentions_in: Sequence[Sequence[Mention]], *, with_concepts: bool) -> dict[str, dict[int, Mention]]:
    """By each name that a relation may give an end: the units that have it, each with a mention."""
    homes: dict[str, dict[int, Mention]] = defaultdict(dict)
    for index, mentions in enumerate(mentions_in):
        for each in mentions:
            for name in (each.id, each.concept or "", *named_concepts(each)) if with_concepts else (each.id,):
                homes[name].setdefault(index, each)
    return homes


def _of_its_concept(mention: Mention, markup: Markup) -> frozenset[str]:
    """The ids of all mentions with this one's concept.

    Some corpora relate two concepts through any one mention of each.
    """
    return frozenset(
        each.id
        for each in markup.mentions
        if each.id == mention.id or (each.concept and each.concept == mention.concept)
    )
