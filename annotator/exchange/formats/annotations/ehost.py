"""eHOST: its Knowtator XML, and its review sheets, which have a row for each mention and no text."""

import csv
import io
import re
from collections.abc import Iterator

from annotator.exchange.formats.annotations import knowtator
from annotator.exchange.formats.annotations.companions import find
from annotator.exchange.formats.annotations.objects import start_of
from annotator.exchange.formats.annotations.standoff import JAVA_UNITS, Mark, Standoff
from annotator.exchange.formats.foreign import HEADER_WITHIN, SEPARATORS
from annotator.exchange.records import Lose, Record, SetAside, Source
from ml.errors import InputError
from ml.text.decoding import decode

# The table of the Sjögren's corpus (VanSchaik et al. 2023): the file sentence_N.txt was its row N.
SENTENCES = "pubmed_data_cleaned.csv"
_SHEET_COLUMNS = ("file name", "term", "span", "class")
_SPAN = re.compile(r"\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)")


def recognises(head: str) -> bool:
    return knowtator.recognises(head) or _separator(head, _SHEET_COLUMNS) is not None


def companions(source: Source) -> list[str]:
    if _is_xml(source):
        return knowtator.companions(source)
    table = find(source, SENTENCES)
    return [table] if table else list(filter(None, (_text_file(source, name) for name in _marks(source))))


def _is_xml(source: Source) -> bool:
    return not _is_workbook(source) and start_of(source).startswith("<")


def _is_workbook(source: Source) -> bool:
    with source.open() as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _text_file(source: Source, name: str) -> str | None:
    return find(source, f"{name}.txt", f"corpus/{name}.txt", f"../corpus/{name}.txt")


def read(source: Source, lose: Lose) -> Iterator[Record]:
    return knowtator.read(source, lose) if _is_xml(source) else _review(source, lose)


def _review(source: Source, lose: Lose) -> Iterator[Record]:
    marks, table = _marks(source), find(source, SENTENCES)
    sentences = _sentences(source.beside[table]) if table else {}
    for number, (name, own) in enumerate(marks.items()):
        where = own[0].where
        if name in sentences:
            document, text = sentences.pop(name)
        elif file := _text_file(source, name):
            document, text = name, decode(source.beside[file].data)
        elif table:
            raise InputError(f"{where}: {table} has no row for {name[:60]}")
        else:
            raise InputError(
                f"{where}: the text of {name[:60]} is missing. Import it with {SENTENCES} or {name[:60]}.txt"
            )
        work = Standoff(own).work(text, lose, JAVA_UNITS)
        record = Record(where=where, reached=number / len(marks), document=document, text=text)
        # If none of its mentions could be kept, it must not pass for a sentence that has none.
        record.is_sentence, record.works = document != name, (work,) if work.markup.mentions else ()
        yield record
    if sentences:
        why = f"{len(sentences):,} sentences have no row in the sheet, and may never have been read"
        lose(SetAside(table or "", f"{why}. Import this table alone to add them to the pool"))


def _marks(source: Source) -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {}
    for where, row in _rows(source, _SHEET_COLUMNS):
        spans = tuple((int(start), int(end)) for start, end in _SPAN.findall(row["span"]))
        if not spans:
            raise InputError(f"{where}: a span is written as in '(66,83)', not {row['span'][:40]!r}")
        mark = Mark(where, where, spans, row["class"].strip(), row["term"])
        marks.setdefault(row["file name"].strip().removesuffix(".txt"), []).append(mark)
    return marks


def _sentences(source: Source) -> dict[str, tuple[str, str]]:
    rows = enumerate(row for _, row in _rows(source, ("abstract_no", "sentence")))
    return {
        f"sentence_{row.get('') or number}": (f"abstract {row['abstract_no']}", row["sentence"]) for number, row in rows
    }


def _separator(head: str, columns: tuple[str, ...]) -> str | None:
    lines = head.splitlines()[:HEADER_WITHIN]
    return next((each for each in SEPARATORS for line in lines if _is_header(line.split(each), columns)), None)


def _is_header(cells: list[str], columns: tuple[str, ...]) -> bool:
    return set(columns) <= {cell.strip('" ').lower() for cell in cells}


def _rows(source: Source, columns: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    header: list[str] = []
    for where, cells in _cells(source, columns):
        if _is_header(cells, columns):
            header = [cell.strip().lower() for cell in cells]
        elif header and any(map(str.strip, cells)):
            yield where, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    if not header:
        raise InputError(f"{source.name} has no header with the columns {', '.join(columns)}")


def _cells(source: Source, columns: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    if _is_workbook(source):
        yield from _workbook_cells(source, columns)
        return
    rows = csv.reader(source.lines(), delimiter=_separator(start_of(source), columns) or ",")
    try:
        yield from ((f"line {rows.line_num}", row) for row in rows)
    except csv.Error as error:
        raise InputError(f"{source.name}, line {rows.line_num}: {error}") from None


def _workbook_cells(source: Source, columns: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    except CalamineError as error:
        raise InputError(f"the workbook is broken ({error})") from None
    for name, values in sheets.items():
        rows = [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in values]
        if any(_is_header(row, columns) for row in rows[:HEADER_WITHIN]):
            place = f"sheet {name}, row" if len(sheets) > 1 else "row"
            yield from ((f"{place} {number}", row) for number, row in enumerate(rows, 1))
