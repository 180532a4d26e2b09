"""eHOST: its Knowtator XML, and its review sheets, which have a row for each mention and no text."""

import re
from collections.abc import Iterator

from annotator.exchange.formats.annotations import knowtator
from annotator.exchange.formats.annotations.companion_files import find_companion
from annotator.exchange.formats.annotations.json_objects import start_of
from annotator.exchange.formats.annotations.standoff import JAVA_UNITS, RawMention, Standoff
from annotator.exchange.formats.literature.sheets import find_table, is_workbook, sheets_of
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside, sentence_annotation
from annotator.exchange.formats.sniffing import HEADER_WITHIN, SEPARATORS
from ml.errors import InputError
from ml.text.decoding import decode

# The table of the Sjögren's corpus (VanSchaik et al. 2023): the file sentence_N.txt was its row N.
SENTENCES = "pubmed_data_cleaned.csv"
_SHEET_COLUMNS = ("file name", "term", "span", "class")
_SPAN = re.compile(r"\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)")


def recognises(head: str) -> bool:
    rows = (line.split(separator) for line in head.splitlines()[:HEADER_WITHIN] for separator in SEPARATORS)
    return knowtator.recognises(head) or any(_is_header(cells, _SHEET_COLUMNS) for cells in rows)


def companions(source: InputFile) -> list[str]:
    if _is_xml(source):
        return knowtator.companions(source)
    table = find_companion(source, SENTENCES)
    return [table] if table else list(filter(None, (_text_file(source, name) for name in _marks(source))))


def _is_xml(source: InputFile) -> bool:
    return not is_workbook(source) and start_of(source).startswith("<")


def _text_file(source: InputFile, name: str) -> str | None:
    return find_companion(source, f"{name}.txt", f"corpus/{name}.txt", f"../corpus/{name}.txt")


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    return knowtator.read(source, set_aside) if _is_xml(source) else _review(source, set_aside)


def _review(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    marks, table = _marks(source), find_companion(source, SENTENCES)
    sentences = _sentences(source.beside[table]) if table else {}
    for number, (name, own) in enumerate(marks.items()):
        where = own[0].where
        if name in sentences:
            document, text = sentences.pop(name)
        elif file := _text_file(source, name):
            document, text = name, decode(source.beside[file].data, file)
        elif table:
            raise InputError(f"{where}: {table} has no row for {name[:60]}")
        else:
            raise InputError(
                f"{where}: the text of {name[:60]} is missing. Import it with {SENTENCES} or {name[:60]}.txt"
            )
        annotation = Standoff(own).to_annotation(text, set_aside, JAVA_UNITS)
        record = Record(where=where, reached=number / len(marks), document=document, text=text)
        record.is_sentence = document != name
        record.annotations = (
            sentence_annotation(text, annotation, annotation.markup) if record.is_sentence else annotation,
        )
        yield record
    if sentences:
        why = f"sentences that have no row in the sheet, and may never have been read: {len(sentences):,}"
        set_aside(
            SetAside(table or "", f"{why}. Import this table alone to add them to the pool", count=len(sentences))
        )


def _marks(source: InputFile) -> dict[str, list[RawMention]]:
    marks: dict[str, list[RawMention]] = {}
    for where, row in _rows(source, _SHEET_COLUMNS):
        spans = tuple((int(start), int(end)) for start, end in _SPAN.findall(row["span"]))
        if not spans:
            raise InputError(f"{where}: a span is written as in '(66,83)', not {row['span'][:40]!r}")
        mark = RawMention(where, where, spans, row["class"], row["term"])
        marks.setdefault(row["file name"].removesuffix(".txt"), []).append(mark)
    return marks


def _sentences(source: InputFile) -> dict[str, tuple[str, str]]:
    rows = enumerate(row for _, row in _rows(source, ("abstract_no", "sentence")))
    return {
        f"sentence_{row.get('') or number}": (f"abstract {row['abstract_no']}", row["sentence"]) for number, row in rows
    }


def _is_header(cells: list[str], columns: tuple[str, ...]) -> bool:
    return set(columns) <= {cell.strip('" ').lower() for cell in cells}


def _rows(source: InputFile, columns: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    tables = [find_table(sheet, lambda cells, _: _is_header(cells, columns)) for sheet in sheets_of(source)]
    if not any(tables):
        raise InputError(f"{source.name} has no header with the columns {', '.join(columns)}")
    for table in filter(None, tables):
        header = [heading.lower() for heading in table.headings]
        yield from ((where, dict(zip(header, row.cells, strict=False))) for where, row in table.rows())
