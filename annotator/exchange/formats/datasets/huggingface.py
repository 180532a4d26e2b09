"""A folder that Hugging Face `datasets` loads: a JSONL file for each split, the sources, and a card."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import msgspec

from annotator.exchange.formats.datasets.dataset_card import SPLITS, DatasetStatistics, readme
from annotator.exchange.formats.datasets.rows import blocks, spreadsheet_csv
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, ReportSetAside, SetAside
from ml.markup import Attributes
from ml.schema import Attribute, Schema
from ml.text.spreadsheets import escape_formula

SOURCE_COLUMNS = ["document", "title", "year", "licence", "split", "sentences"]
REPEATED_ACROSS_SPLITS = "the same text is in a document of another split, and would leak from one to the other"


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    statistics = DatasetStatistics()
    with ExitStack() as stack:
        files = {split: stack.enter_context(tempfile.TemporaryFile()) for split in SPLITS}
        sources = stack.enter_context(tempfile.TemporaryFile())
        sources.writelines(spreadsheet_csv(_sources(_documents(records, set_aside), files, statistics, about.schema)))
        # An empty file would make `datasets` refuse the whole folder.
        yield from ((f"{SPLITS[split]}.jsonl", blocks(files[split])) for split in statistics.splits)
        yield "sources.csv", blocks(sources)
    yield "README.md", [readme(statistics, about).encode()]


def _documents(records: Iterable[Record], set_aside: ReportSetAside) -> Iterator[tuple[str, list[Record]]]:
    """Each document's split and sentences.

    A repeated sentence has its first copy's split, and is left out if that differs.
    """
    for _, group in groupby(records, key=lambda record: record.document or (record.where,)):
        sentences = list(group)
        [(split, _)] = Counter(record.split for record in sentences).most_common(1)
        for record in sentences:
            if record.split != split:
                mentions = sum(len(annotation.markup.mentions) for annotation in record.annotations)
                labels = sum(len(annotation.markup.relations) for annotation in record.annotations)
                set_aside(SetAside(record.where, REPEATED_ACROSS_SPLITS, sentences=1, mentions=mentions, labels=labels))
        yield split or "training", [record for record in sentences if record.split == split]


def _sources(
    documents: Iterable[tuple[str, list[Record]]], files: dict[str, Any], statistics: DatasetStatistics, schema: Schema
) -> Iterator[list[Any]]:
    """Writes each document's rows, and gives its line in the list of sources."""
    yield SOURCE_COLUMNS
    encode = msgspec.json.Encoder().encode_lines
    for split, sentences in documents:
        files[split].write(
            encode([_row(record, annotation, schema) for record in sentences for annotation in record.annotations])
        )
        statistics.add(split, sentences)
        first = sentences[0]
        names = (escape_formula(first.document), escape_formula(first.title))
        yield [*names, first.year, escape_formula(first.licence), SPLITS[split], len(sentences)]


def _row(record: Record, annotation: FileAnnotation, schema: Schema) -> dict[str, Any]:
    """Every field is always there, as Arrow wants."""
    row: dict[str, Any] = {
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
            for each in annotation.markup.mentions
        ],
        "relations": [
            {"head": each.head, "tail": each.tail, "label": each.label, "rest": each.rest}
            for each in annotation.markup.relations
        ],
        "title": record.title,
        "year": record.year,
        "section": record.section,
        "licence": record.licence,
        "annotator": annotation.annotator,
        "comment": annotation.comment,
        "unsure": annotation.unsure,
        "unusable": annotation.unusable,
    }
    if schema.whole_documents:
        entities = schema.entities(annotation.markup.mentions)
        row["entities"] = [{"id": e.id, "type": e.type, "mentions": [m.id for m in e.mentions]} for e in entities]
        for item, mention in zip(row["mentions"], annotation.markup.mentions, strict=True):
            item |= {"group": mention.group, "parts": mention.parts}
    if schema.attributes:
        markup = annotation.markup
        _add_attributes([row], [annotation.attributes], schema.attributes_on("document"))
        _add_attributes(row["mentions"], (m.attributes for m in markup.mentions), schema.attributes_on("mention"))
        _add_attributes(row["relations"], (r.attributes for r in markup.relations), schema.attributes_on("relation"))
    return row


def _add_attributes(items: list[dict[str, Any]], values: Iterable[Attributes], known: Sequence[Attribute]) -> None:
    unset: dict[str, str | bool | None] = {each.name: None if each.values else False for each in known}
    for item, given in zip(items, values, strict=True) if known else ():
        item["attributes"] = unset | given
