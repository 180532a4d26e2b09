"""Step 4 of an import: split running text into sentences, and share its mentions and relations out among them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise

from msgspec.structs import replace

from annotator.exchange.formats.annotations.standoff import across_sentences
from annotator.exchange.formats.records import Record, RelationEnds, SetAside, sentence_annotation
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation, Span
from ml.schema import NO_RELATION
from ml.text.sentences import sentence_spans
from ml.validation import MAX_SENTENCE

_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*(?:\r\n?|\n)\s*")


# Is called with the share of a file that has been read, from 0 to 1.
Progress = Callable[[float], None]


def split_records(records: Iterable[Record], progress: Progress) -> Iterator[tuple[Record, Record]]:
    """Yields (record, sentence) for each sentence. A record that is already a sentence is both."""
    is_empty = True
    for record in records:
        for sentence in split_record(record):
            is_empty = False
            progress(sentence.reached)
            yield record, sentence
    if is_empty:
        raise InputError("it holds no sentence")


def split_record(record: Record) -> Iterable[Record]:
    if record.is_sentence:
        return [record]
    return _sentence_records(record, sentence_spans(record.text)) if record.is_unmarked else _split_annotated(record)


def _sentence_records(record: Record, spans: Iterable[Span]) -> Iterator[Record]:
    sentences = ((start, _unwrapped(record.text[start:end])) for start, end in spans)
    before = ""
    for number, ((start, text), (_, after)) in enumerate(pairwise(chain(sentences, [(0, "")])), 1):
        yield Record(
            where=", ".join(filter(None, [record.where, f"sentence {number}"])),
            # A record with no place of its own is the whole file.
            reached=record.reached if record.where else start / len(record.text),
            document=record.document,
            title=record.title,
            year=record.year,
            licence=record.licence,
            section=record.section,
            split=record.split,
            text=text,
            unattributed=record.unattributed,
            predicted=record.predicted,
            before=before[-MAX_SENTENCE:],
            after=after[:MAX_SENTENCE],
            set_aside=record.set_aside if number == 1 else (),
        )
        before = text


def _unwrapped(text: str) -> str:
    """Joins wrapped lines, so that a sentence has the same text however its file was wrapped."""
    return _LINE_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text


def _split_annotated(record: Record) -> Iterator[Record]:
    """Whoever annotated a text read all of it, so a sentence in which they marked nothing is their work too."""
    spans = _spans_keeping_mentions_whole(
        record, [*(record.mentions or ()), *(m for w in record.annotations for m in w.markup.mentions)]
    )
    starts = [start for start, _ in spans]
    sentences = list(_sentence_records(record, spans))
    if record.mentions is not None:
        for sentence, mentions in zip(
            sentences, _mentions_by_sentence(record.text, record.mentions, starts), strict=True
        ):
            sentence.mentions = tuple(mentions)
    for annotation in record.annotations:
        mentions_in = _mentions_by_sentence(record.text, annotation.markup.mentions, starts)
        relations_in, across = _relations_within(record, annotation.markup, starts, sentences)
        whole = replace(annotation, unjudged=(*annotation.unjudged, *across))
        for sentence, span, mentions, relations in zip(sentences, spans, mentions_in, relations_in, strict=True):
            sentence.annotations += (
                sentence_annotation(sentence.text, whole, Markup(tuple(mentions), tuple(relations)), span),
            )
    yield from sentences


def _spans_keeping_mentions_whole(record: Record, mentions: Sequence[Mention]) -> list[Span]:
    """The sentences, joined wherever a mention runs from one into the next."""
    for mention in mentions:
        if not mention.spans or not all(0 <= start < end <= len(record.text) for start, end in mention.spans):
            raise InputError(f"{record.where or record.document}: mention {mention.id!r} is not within the text")
    reaches = [(min(mention.spans)[0], max(mention.spans)[1]) for mention in mentions]
    spans: list[Span] = []
    for start, end in sorted([*sentence_spans(record.text), *reaches]):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _mentions_by_sentence(text: str, mentions: Iterable[Mention], starts: Sequence[int]) -> list[list[Mention]]:
    mentions_in: list[list[Mention]] = [[] for _ in starts]
    for mention in mentions:
        index = bisect_right(starts, mention.start) - 1
        origin = starts[index]
        spans = tuple(
            (len(_unwrapped(text[origin:start])), len(_unwrapped(text[origin:end]))) for start, end in mention.spans
        )
        mentions_in[index].append(replace(mention, spans=spans))
    return mentions_in


def _relations_within(
    record: Record, markup: Markup, starts: Sequence[int], sentences: Sequence[Record]
) -> tuple[list[list[Relation]], list[RelationEnds]]:
    """The relations of each sentence, and the ends of the cross-sentence relations, which are set aside."""
    across: list[RelationEnds] = []
    mentions = {mention.id: mention for mention in markup.mentions}
    relations_in: list[list[Relation]] = [[] for _ in starts]
    for relation in markup.relations:
        if relation.head not in mentions or relation.tail not in mentions:
            raise InputError(f"{record.where or record.document}: a relation points at a mention that is missing")
        head, tail = mentions[relation.head], mentions[relation.tail]
        first, second = (bisect_right(starts, mention.start) - 1 for mention in (head, tail))
        if first == second:
            relations_in[first].append(relation)
        else:
            why = across_sentences(relation.label, head.surface(record.text), tail.surface(record.text))
            sentences[first].set_aside += (SetAside(sentences[first].where, why, labels=1),)
            if relation.label != NO_RELATION:
                across.append((_of_its_concept(head, markup), _of_its_concept(tail, markup)))
    return relations_in, across


def _of_its_concept(mention: Mention, markup: Markup) -> frozenset[str]:
    """The ids of all mentions with this one's concept.

    Some corpora relate two concepts through any one mention of each.
    """
    return frozenset(
        each.id for each in markup.mentions if each is mention or (each.concept and each.concept == mention.concept)
    )
