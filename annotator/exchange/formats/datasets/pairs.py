"""A spreadsheet with a row for each labelled pair, beside its evidence. A pair that nobody judged has no row."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from annotator.exchange.formats.annotations.round_trip import unused_name
from annotator.exchange.formats.datasets.rows import Cell, blocks, report_unpaired, spreadsheet_csv
from annotator.exchange.formats.records import ExportMetadata, Record, ReportSetAside, SetAside
from ml.markup import Attributes, Markup, Mention, Relation
from ml.schema import ATTRIBUTE_LEVELS, Attribute, Schema
from ml.text.spreadsheets import escape_formula

_END = ("type", "concept", "start", "end", "spans")
HEADER = (
    *("document", "head", "label", "tail", "sentence", "directed", "rest"),
    *(f"{end}_{detail}" for end in ("head", "tail") for detail in _END),
    *("title", "year", "section", "licence", "split", "annotator", "unsure", "unusable", "comment"),
)
_FLAG = "not_allowed"
# Excel's own limits.
SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767


def _header(schema: Schema) -> list[str]:
    """Attributes come last, so that the other columns keep their places in every project."""
    own = [each.name for each in schema.attributes_on("relation")]
    ends = [f"{end}_{each.name}" for end in ("head", "tail") for each in schema.attributes_on("mention")]
    paper = [f"document_{each.name}" for each in schema.attributes_on("document")]
    taken = {*HEADER, _FLAG}
    names = [unused_name(name, taken) for name in (*own, *ends, *paper)]
    return [*HEADER, *names, *([_FLAG] if _is_typed(schema) else [])]


def _is_typed(schema: Schema) -> bool:
    return any(label.between for label in schema.current_labels)


def _cells(attributes: Iterable[Attribute], given: Attributes, text: Callable[[str], str]) -> list[Cell]:
    values = (given.get(each.name, False) for each in attributes)
    return [text(value) if isinstance(value, str) else _yes(value) for value in values]


def _rows(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata, text: Callable[[str], str]
) -> Iterator[list[Cell]]:
    labels = {name: text(name) for name in about.schema.label_names}
    schema = about.schema
    directed, is_typed = schema.directed, _is_typed(schema)
    on_relations, on_mentions, on_documents = map(schema.attributes_on, ATTRIBUTE_LEVELS)
    for record in records:
        document, sentence = text(record.document), text(record.text)
        source = (text(record.title), record.year, text(record.section), text(record.licence), record.split)
        for annotation in record.annotations:
            notes = (
                text(annotation.annotator),
                _yes(annotation.unsure),
                text(annotation.unusable),
                text(annotation.comment),
            )
            entities = schema.entities(annotation.markup.mentions)
            words = {each.id: text(each.surface(record.text)) for each in entities}
            details = {each.id: _details(each, text) for each in entities}
            ends = {e.id: _cells(on_mentions, e.mentions[0].attributes, text) for e in entities if schema.attributes}
            paper = _cells(on_documents, annotation.attributes, text)
            disallowed = set(schema.disallowed(annotation.markup)) if is_typed else ()
            for pair in annotation.markup.relations:
                claim = (document, words[pair.head], labels[pair.label], words[pair.tail], sentence)
                manner = (_yes(pair.label in directed), _yes(pair.rest))
                row: list[Cell] = [*claim, *manner, *details[pair.head], *details[pair.tail], *source, *notes]
                if schema.attributes:
                    row += [*_cells(on_relations, pair.attributes, text), *ends[pair.head], *ends[pair.tail], *paper]
                if is_typed:
                    row.append(_yes(pair in disallowed))
                yield row
        report_unpaired(record, [_on_first_mentions(each.markup, schema) for each in record.annotations], set_aside)


def _on_first_mentions(markup: Markup, schema: Schema) -> Sequence[Relation]:
    """A row shows an entity by its first mention."""
    if not schema.whole_documents:
        return markup.relations
    firsts = {each.id: each.mentions[0].id for each in schema.entities(markup.mentions)}
    return [Relation(firsts[each.head], firsts[each.tail], each.label) for each in markup.relations]


def _yes(flag: bool) -> str:
    return "yes" if flag else ""


def _details(mention: Mention, text: Callable[[str], str]) -> tuple[Cell, ...]:
    # Only for a mention with gaps: a spreadsheet would take a lone 4-15 for a date.
    spans = "; ".join(f"{start}-{end}" for start, end in mention.spans) if len(mention.spans) > 1 else ""
    return text(mention.type), text(mention.concept or ""), mention.start, mention.end, spans


def write_csv(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    return spreadsheet_csv(
        chain(
            [map(escape_formula, _header(about.schema))],
            _rows(records, set_aside, about, lambda text: text and escape_formula(text)),
        )
    )


def write_xlsx(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            # The date of writing would make two exports of the same work differ.
            book.set_properties({"created": datetime(2000, 1, 1)})
            header = _header(about.schema)
            sheet, number = _sheet(book, header), 0
            for row in _rows(records, set_aside, about, str):
                number += 1
                if number == SHEET_ROWS:
                    sheet, number = _sheet(book, header), 1
                _write_row(sheet, number, row, set_aside)
        yield from blocks(file)


def _sheet(book: Any, header: list[str]) -> Any:
    sheet = book.add_worksheet(f"pairs {len(book.worksheets()) + 1}" if book.worksheets() else "pairs")
    sheet.set_column(0, 3, 22)
    sheet.set_column(4, 4, 90)
    sheet.set_column(5, len(header) - 1, 13)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for column, name in enumerate(header):
        _write_text(sheet, 0, column, name, bold)
    return sheet


def _write_row(sheet: Any, number: int, row: list[Cell], set_aside: ReportSetAside) -> None:
    for column, cell in enumerate(row):
        if isinstance(cell, int):
            sheet.write_number(number, column, cell)
        elif cell:
            if len(cell) > CELL_LENGTH:
                set_aside(
                    SetAside(f"row {number + 1}", f"the end of its {HEADER[column]}, which is too long for a cell")
                )
                cell = cell[:CELL_LENGTH]
            _write_text(sheet, number, column, cell)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>"):
        # XlsxWriter would take "<r>" for its own rich-text markup. Written in pieces, it stays text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
