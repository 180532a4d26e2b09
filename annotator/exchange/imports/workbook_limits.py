"""Checking that a spreadsheet fits in memory. The library that reads it ends the whole process if it does not."""

import re
from zipfile import ZipFile

from annotator.exchange.formats.limits import MAX_SHEET_CELLS, MAX_WHOLE_BYTES
from ml.errors import InputError

# The column and row of a cell that is not empty.
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")


def check_workbook(archive: ZipFile) -> None:
    parts = [entry for entry in archive.infolist() if entry.filename.endswith((".xml", ".rels"))]
    if sum(entry.file_size for entry in parts) > MAX_WHOLE_BYTES:
        raise InputError(f"a spreadsheet can unpack to {MAX_WHOLE_BYTES >> 20} MB at most. Save it as CSV")
    for entry in parts:
        with archive.open(entry) as part:
            # A part that is larger than it says fails its checksum here. The library would read on.
            _check_extent(part.read(entry.file_size + 1))


def _check_extent(xml: bytes) -> None:
    columns, height = set(), 0
    for cell in _CELL.finditer(xml):
        columns.add(cell[1].decode())
        height = max(height, int(cell[2]))
    last = max(columns, key=_column_number, default="")
    if _column_number(last) * height > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet reaches to column {last} and row {height:,}, which is more than {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cell there, or save the table as CSV"
        )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
