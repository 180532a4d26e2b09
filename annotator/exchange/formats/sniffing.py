"""Sniffing a file's start: refusing binary files, and telling tables and structured text from prose."""

import csv
import io
import re
from itertools import dropwhile, islice
from pathlib import PurePath

from annotator.exchange.formats.records import InputFile
from ml.errors import InputError
from ml.text.decoding import decode_start

SEPARATORS = "\t,;|"
# A title and a few empty rows may stand above a table's header.
HEADER_WITHIN = 10
_HEAD = 1 << 16

_SIGNATURES = {
    b"%PDF": "a PDF. Save its text as a plain text file",
    b"\x1f\x8b": "a gzip archive. Unpack it first",
    b"PK\x03\x04": "a spreadsheet, a Word file or a zip archive. Unpack it, or save it as plain text",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file. Save it as plain text",
    b"7z\xbc\xaf": "a 7z archive. Pack it as zip or tar.gz",
    b"Rar!\x1a": "a RAR archive. Pack it as zip or tar.gz",
    b"\xfd7zXZ": "an xz archive. Pack it as zip or tar.gz",
    b"BZh91AY": "a bzip2 archive. Pack it as zip or tar.gz",
    b"{\\rtf": "rich text (RTF). Save it as plain text",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_LAYOUTS = {
    r"\A<[?!a-zA-Z]|^<\?xml": "XML or HTML",
    r'\A(?:\{\s*["}\']|\[\s*[{\["\]])': "JSON",
    r"^PMID- *\d": "a MEDLINE file",
    r"^TY  - ": "a RIS file",
    r"^@\w+\{[^\s,]+,": "a BibTeX file",
    r"\Aformat-version:|^\[Term\]\s*$": "an OBO ontology",
    r"^\d+\|t\|": "a PubTator file",
    r"\A#FORMAT=WebAnno": "a WebAnno TSV file",
    r"^T\d+\t\S+ \d+ \d+": "a brat annotation file",
}
_ANY_LAYOUT = re.compile("|".join(_LAYOUTS), re.MULTILINE)
_LIST_MARK = re.compile(r"\W*|\(?\w{1,3}[.)]")


def head_of(source: InputFile) -> str:
    """The start of the file as text. An empty or a binary file is refused."""
    with source.open() as file:
        start = file.read(_HEAD)
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"this is {kind}")
    head = decode_start(start).lstrip()
    if _CONTROL.search(head):
        raise InputError("this is a binary file, or text in UTF-16 with no byte-order mark. Save it as UTF-8 text")
    if not head:
        raise InputError("the file is empty")
    return head


def layout_of(head: str) -> str | None:
    """The name of the structured text format that this is, tables aside."""
    # A quick test first. Every pattern starts a line, and a search would try it at every character.
    if not any(_ANY_LAYOUT.match(head, at) for at in (0, *(each.end() for each in re.finditer("\n", head)))):
        return None
    return next((kind for pattern, kind in _LAYOUTS.items() if re.search(pattern, head, re.MULTILINE)), None)


def is_table(name: str, head: str) -> bool:
    return PurePath(name).suffix.lower() in (".csv", ".tsv") or any(has_columns(head, each) for each in SEPARATORS)


def has_columns(head: str, separator: str) -> bool:
    """Whether every row from the header down is divided by this separator."""
    lines = csv.reader(io.StringIO(head[:_HEAD], newline=None), delimiter=separator)
    rows = list(islice((row for row in lines if any(map(str.strip, row))), 2 * HEADER_WITHIN))
    body = list(dropwhile(lambda row: not _is_divided(row), rows))
    return len(body) >= max(2, len(rows) / 2) and all(len(row) > 1 and not _is_prose(row) for row in body)


def _is_divided(row: list[str]) -> bool:
    # Neither an indent nor a list's number is a column.
    return len(row) > 1 and not _is_prose(row) and not _LIST_MARK.fullmatch(row[0])


def _is_prose(row: list[str]) -> bool:
    """In prose, a comma is followed by a space, unless it is within a number."""
    in_number = " " in row[0] and row[0][-1].isdigit() and row[1][:1].isdigit()
    return in_number or (row[1].startswith(" ") and not row[0].isdigit())
