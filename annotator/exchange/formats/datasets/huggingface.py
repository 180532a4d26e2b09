"""A folder that Hugging Face `datasets` loads: a JSONL file for each split, the sources, and a card."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import msgspec

from annotator.exchange.formats.datasets.dataset_card import SPLITS, DatasetStatistics, readme
from annotator.exchange.formats.datasets.rows import blocks, spreadsheet_csv
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside, SetAside
from ml.text.spreadsheets import escape_formula

STRAY = "the same text is in a document of another split, and would leak from one to the other"


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    tally = DatasetStatistics()
    with ExitStack() as stack:
        files = {split: stack.enter_context(tempfile.TemporaryFile()) for split in SPLITS}
        sources = stack.enter_context(tempfile.TemporaryFile())
        sources.writelines(spreadsheet_csv(_sources(_documents(records, set_aside), files, tally)))
        # An empty file would make `datasets` refuse the whole folder.
        yield from ((f"{SPLITS[split]}.jsonl", blocks(files[split])) for split in tally.splits)
        yield "sources.csv", blocks(sources)
    yield "README.md", [readme(tally, about).encode()]


def _documents(records: Iterable[Record], set_aside: ReportSetAside) -> Iterator[tuple[str, list[Record]]]:
    """Each with its split. A repeated sentence has the split of its first copy, which may not be its document's."""
    for _, group in groupby(records, key=lambda record: record.document or (record.where,)):
        sentences = list(group)
        [(split, _)] = Counter(record.split for record in sentences).most_common(1)
        for record in sentences:
            if record.split != split:
                mentions = sum(len(work.markup.mentions) for work in record.works)
                labels = sum(len(work.markup.relations) for work in record.works)
                set_aside(SetAside(record.where, STRAY, sentences=1, mentions=mentions, labels=labels))
        yield split or "training", [record for record in sentences if record.split == split]


def _sources(
    documents: Iterable[tuple[str, list[Record]]], files: dict[str, Any], tally: DatasetStatistics
) -> Iterator[list[Any]]:
    """Writes each document's rows, and gives its line in the list of sources."""
    yield ["document", "title", "year", "licence", "split", "sentences"]
    encode = msgspec.json.Encoder().encode_lines
    for split, sentences in documents:
        files[split].write(encode([_row(record, work) for record in sentences for work in record.works]))
        tally.add(split, sentences)
        first = sentences[0]
        names = (escape_formula(first.document), escape_formula(first.title))
        yield [*names, first.year, escape_formula(first.licence), SPLITS[split], len(sentences)]


def _row(record: Record, work: FileAnnotation) -> dict[str, Any]:
    """Every field is always there, as Arrow wants."""
    return {
        "document": record.document,
        "text": record.text,
        "mentions": [
            {
                "id": each.id,
                "spans": each.spans,
                "text": each.surface(record.text),
                "type": each.type,
                "concept": each.concept,
                "edited": each.edited,
            }
            for each in work.markup.mentions
        ],
        "relations": [
            {"head": each.head, "tail": each.tail, "label": each.label, "rest": each.rest}
            for each in work.markup.relations
        ],
        "title": record.title,
        "year": record.year,
        "section": record.section,
        "licence": record.licence,
        "annotator": work.annotator,
        "comment": work.comment,
        "unsure": work.unsure,
        "unusable": work.unusable,
    }
