"""Joining a file's consecutive records of one document into the text that is stored for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.corpus.layout import Layout
from annotator.exchange.formats.records import Record
from ml.markup import Mention, Span
from ml.text.passages import Passage

TITLES = ("title", "front")
# A table may have a million rows of one document. Parts are joined again when they are read.
_MAX_RECORDS = 5000
# A wider gap between two passages is a fault in the file's offsets, and is not worth megabytes of padding.
_MAX_GAP = 100_000
# Between two of a file's sentences, a wider gap than this had words in it.
_MAX_SPACE = 4


class JoinedText(NamedTuple):
    text: str
    passages: list[Passage]
    # Where each record starts.
    starts: list[int]
    # False if there may have been other sentences between the records.
    whole: bool


class PartRecord(Record, kw_only=True, gc=False):
    """Follows a document's sentences through an import, with the text round them. It becomes a `DocumentPart`."""

    layout: Layout
    is_whole: bool
    has_offsets: bool


# What the layout needs to know of a unit: the number of its record, its place in that record (None for all of it), and
# its file's mentions if the filters left it out.
SplitOut = tuple[int, Span | None, tuple[Mention, ...] | None]


def by_document(records: Iterable[Record]) -> Iterator[list[Record]]:
    group: list[Record] = []
    title = ""
    for record in records:
        if group and not _continues(group, title, record):
            yield group
            group, title = [], ""
        group.append(record)
        title = title or record.title
    if group:
        yield group


def _continues(group: Sequence[Record], title: str, record: Record) -> bool:
    first = group[0]
    if not record.document or record.document != first.document or record.whole is not first.whole:
        return False
    starts_again = record.offset is not None and (record.offset, record.text) == (first.offset, first.text)
    is_full = len(group) == _MAX_RECORDS and not record.whole
    return not (starts_again or is_full or (title and record.title and record.title != title))


def has_more_than_sentences(group: Sequence[Record]) -> bool:
    """If not, and all are in the pool, their rows hold all that there is to store."""
    return any(not each.is_sentence or each.offset is not None or each.passages or _is_title(each) for each in group)


def _is_title(record: Record) -> bool:
    return bool(record.title) and record.text == record.title


def joined_text(group: Sequence[Record]) -> JoinedText:
    """Each record is at its file's offset, or else one character after the last, as in PubTator and BioC."""
    if given := group[0].whole:
        passages = list(given.passages) or [Passage("", 0, len(given.text))]
        return JoinedText(given.text, passages, [each.offset or 0 for each in group], whole=True)
    pieces: list[str] = []
    passages, starts, length, whole = [], [], 0, True
    # Some tools repeat a text for each annotator, or for each pair.
    seen: dict[tuple[str, str, int | None], int] = {}
    for record in group:
        key = record.section, record.text, record.offset
        if key not in seen:
            is_placed = record.offset is not None and 0 <= record.offset - length <= _MAX_GAP
            gap = (record.offset or 0) - length if is_placed else int(bool(pieces))
            after_title = len(passages) == 1 and passages[0].section.lower() in TITLES
            pieces += (
                " " * gap if after_title or (record.is_sentence and is_placed) else "\n".ljust(gap)[:gap],
                record.text,
            )
            start = seen[key] = length + gap
            length = start + len(record.text)
            own = record.passages or (Passage(record.section, 0, len(record.text)),)
            if record.is_sentence and is_placed and passages and passages[-1].section == record.section:
                passages[-1] = Passage(record.section, passages[-1].start, length)
            else:
                passages += (Passage(each.section, start + each.start, start + each.end) for each in own)
            if record.is_sentence and not (record.passages or _is_title(record)):
                whole &= is_placed and gap <= _MAX_SPACE
        starts.append(seen[key])
    return JoinedText("".join(pieces), passages, starts, whole)


def part_of(
    group: Sequence[Record], units: Iterable[SplitOut], where: str, document: str, *, whole_documents: bool
) -> PartRecord:
    joined, first = joined_text(group), group[0]
    layout = Layout(joined.passages, [], [], {})
    for number, span, mentions in units:
        origin = joined.starts[number]
        start, end = span or (0, len(group[number].text))
        (layout.sentences if span and not whole_documents else layout.exact).append((origin + start, origin + end))
        if mentions is not None:
            layout.mentions[origin + start] = mentions
    return PartRecord(
        where=where,
        document=document,
        title=next((each.title for each in group if each.title), ""),
        year=next((each.year for each in group if each.year), None),
        licence=next((each.licence for each in group if each.licence), ""),
        split=next((each.split for each in group if each.split), ""),
        text=joined.text,
        layout=layout,
        # A line of jsonl in a document project is an abstract, and not a sentence out of one.
        is_whole=joined.whole or (whole_documents and len(group) == 1 and not first.offset),
        has_offsets=any(each.offset is not None for each in group),
    )
