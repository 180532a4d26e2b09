"""The registry of readers and writers, and recognition of a file's format from its content.

Nothing in this package knows the database. To add a format, write a module with `recognises` and `read` or `write`, and
list it in the `READERS` or `WRITERS` of its subpackage.
"""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

from annotator.exchange.formats import annotations, datasets, literature, plain_text, sniffing
from annotator.exchange.formats.records import FolderWriter, InputFile, Reader, Record, ReportSetAside, Writer
from ml.errors import InputError

# In the order in which they are tried. Plain text comes last, since it takes anything.
READERS = annotations.READERS | literature.READERS | {"text": Reader(plain_text.recognises, plain_text.read)}
WRITERS: dict[str, Writer | FolderWriter] = annotations.WRITERS | datasets.WRITERS

TABLES = ("csv", "xlsx", "pubmed-csv")

_FIRST_ROWS = 50


def check_format(name: str) -> None:
    """An empty name is valid, and means that the format is to be recognised."""
    if name and name not in READERS:
        raise InputError(f"There is no format {name[:40]!r}. The formats are {', '.join(READERS)}.")


def read(source: InputFile, set_aside: ReportSetAside, name: str | None = None) -> Iterator[Record]:
    """`set_aside` is called for what the file holds outside its records and cannot be imported."""
    name = name or recognise(source)
    if not _is_blank_brat(source) and not (name != "text" and _is_workbook(source)):
        # Whatever format was chosen, an empty or a binary file is refused.
        sniffing.head_of(source)
    return READERS[name].read(source, set_aside)


def recognise(source: InputFile) -> str:
    if _is_blank_brat(source):
        return "brat"
    workbook = _is_workbook(source)
    head = _first_rows(source) if workbook else sniffing.head_of(source)
    name = next((name for name, reader in READERS.items() if reader.recognises(head)), None)
    if name is None:
        raise InputError(f"this is {sniffing.layout_of(head)}, but in none of the formats {', '.join(READERS)}")
    if name == "text" and source.name.lower().endswith(".ann"):
        # A .ann file with no mention, or a broken one, looks like plain text.
        return "brat"
    # The table reader uses the columns that the user picked, or explains what is wrong.
    if workbook and name in ("text", "csv"):
        return "xlsx"
    return "csv" if name == "text" and sniffing.is_table(source.name, head) else name


def looks_like(source: InputFile, name: str) -> bool:
    if _is_blank_brat(source):
        return name == "brat"
    return READERS[name].recognises(_first_rows(source) if _is_workbook(source) else sniffing.head_of(source))


def _is_blank_brat(source: InputFile) -> bool:
    """brat keeps an empty file beside a text in which nothing is marked, so only its name tells what it is."""
    return source.name.lower().endswith(".ann") and source.size < 8 and not source.data.strip()


def _is_workbook(source: InputFile) -> bool:
    with source.open() as file, suppress(zipfile.BadZipFile):
        return file.read(2) == b"PK" and "xl/workbook.xml" in zipfile.ZipFile(file).namelist()
    return False


def _first_rows(source: InputFile) -> str:
    """The first rows of the first sheet that has any, as tab-separated text."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_FIRST_ROWS)
            for name in book.sheet_names
        )
        rows = next(filter(None, sheets), None)
    except CalamineError as error:
        raise InputError(f"the spreadsheet is damaged ({error}). Save it again") from None
    if not rows:
        raise InputError("the spreadsheet is empty")
    return "\n".join("\t".join(" ".join(str(cell).split()) for cell in row) for row in rows)
