"""The rows of a CSV, TSV or XLSX file, and the header among them."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from annotator.exchange.formats.literature.papers import numbered_lines
from annotator.exchange.formats.literature.xlsx_rich_text import with_plain_scripts
from annotator.exchange.formats.records import InputFile
from annotator.exchange.formats.sniffing import HEADER_WITHIN, SEPARATORS
from ml.errors import InputError
from ml.text.decoding import EncodingError
from ml.text.spreadsheets import unescape_formula

# A cell may hold a whole paper.
csv.field_size_limit(1 << 24)


class Row(NamedTuple):
    number: int
    reached: float
    cells: list[str]


RowReader = Callable[[], Iterator[Row]]


class Sheet(NamedTuple):
    # What stands before a row's number in a message.
    place: str
    # Each reads the rows that are not empty. A text file has one reader for each possible separator, tabs first.
    readings: list[RowReader]


class Table(NamedTuple):
    place: str
    # The header's row, or 0 if there is none.
    start: int
    headings: list[str]
    reading: RowReader

    def rows(self) -> Iterator[tuple[str, Row]]:
        """The rows under the header, each with its place, and padded to the header's width."""
        width = len(self.headings)
        for row in self.reading():
            if row.number > self.start and row.cells != self.headings:
                where = f"{self.place} {row.number}"
                if any(row.cells[width:]):
                    raise InputError(f"{where}: it has more than {width} cells. Put quotes round text with a separator")
                row.cells.extend([""] * (width - len(row.cells)))
                yield where, row


def is_workbook(source: InputFile) -> bool:
    with source.open() as file:
        return file.read(4) == b"PK\x03\x04"


def sheets_of(source: InputFile) -> Iterator[Sheet]:
    if is_workbook(source):
        yield from _worksheets(source)
    else:
        yield Sheet("line", [partial(text_rows, source, separator) for separator in SEPARATORS])


def find_table(sheet: Sheet, score: Callable[[list[str], int], int]) -> Table | None:
    """Picks the header with the best `score(cells, rows_above)`. A score of 0 means that the row is not a header."""
    best, most = None, 0
    for reading in sheet.readings:
        try:
            for above, row in enumerate(islice(reading(), HEADER_WITHIN)):
                if (points := score(row.cells, above)) > most:
                    best, most = Table(sheet.place, row.number, row.cells, reading), points
        except EncodingError:
            raise
        except InputError:
            # Quotes that do not pair up may only mean that this is the wrong separator.
            continue
    return best


def text_rows(source: InputFile, separator: str) -> Iterator[Row]:
    reached, taken = 0.0, ""

    def lines() -> Iterator[str]:
        nonlocal reached, taken
        for line in numbered_lines(source):
            reached, taken = line.reached, line.text
            yield taken

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if separator != "\t" or reader.line_num > number or "expected after" not in str(error):
                raise InputError(f"line {number}: a quotation mark is out of place ({error})") from None
            # Many programs write tabs between cells and quote nothing, so a cell may just start with a quotation.
            cells = taken.split("\t")
        if cells is None:
            return
        if any(cells := [unescape_formula(cell.strip()) for cell in cells]):
            yield Row(number, reached, cells)


def _worksheets(source: InputFile) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(with_plain_scripts(source.data)))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height:
                place = f"sheet {name}, row" if len(book.sheet_names) > 1 else "row"
                yield Sheet(place, [partial(_sheet_rows, sheet.iter_rows, sheet.total_height + 1)])
    except CalamineError as error:
        raise InputError(f"this is not a spreadsheet, or it is damaged ({error}). Save it again as XLSX") from None


def _sheet_rows(rows: Callable[[], Iterator[list]], height: int) -> Iterator[Row]:
    for number, values in enumerate(rows(), 1):
        # A spreadsheet keeps every number as a fraction, PMIDs too.
        cells = [str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip() for cell in values]
        if any(cells):
            yield Row(number, min(number / height, 1), cells)
