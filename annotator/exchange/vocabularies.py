"""Reading a vocabulary: a list with one term a line, or a table whose header names a term column."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TypedDict

from annotator.corpus.vocabulary import add_terms
from annotator.exchange.formats.foreign import HEADER_WITHIN, SEPARATORS, has_columns, head_of, layout_of
from annotator.exchange.limits import MAX_TERM
from annotator.exchange.records import Lose, SetAside, Source
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema
from ml.text.decoding import decode
from ml.text.vocabulary import Entry
from ml.validation import known_name, spelling

# The headings that each column goes by, the likeliest first.
HEADINGS = {
    "term": ("term", "terms", "name", "preferred label", "label"),
    "concept": ("concept", "concept id", "id"),
    "type": ("type",),
}


class Added(TypedDict):
    terms: int
    repeats: int
    set_aside: list[SetAside]


class _Layout(NamedTuple):
    separator: str
    # The line of the header, or 0 if there is none.
    line: int
    headings: list[str]


_NO_HEADER = _Layout("\t", 0, list(HEADINGS))


def import_vocabulary(project: Project, source: Source, *, focus: bool = False) -> Added:
    set_aside: list[SetAside] = []
    try:
        entries = list(read_entries(source, project.schema, set_aside.append))
        if not entries:
            raise InputError("it holds no term")
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    added = add_terms(project, entries, focus=focus)
    return {"terms": added, "repeats": len(entries) - added, "set_aside": set_aside}


def describe(added: Added) -> str:
    notes = "".join(f" Set aside, {item.where}: {item.why}." for item in added["set_aside"])
    return f"Added {added['terms']:,} terms; {added['repeats']:,} were there already.{notes}"


def read_entries(source: Source, schema: Schema, lose: Lose) -> Iterator[Entry]:
    if kind := layout_of(head_of(source)):
        raise InputError(f"this is {kind}, not a term list or a table of terms")
    text = decode(source.data)
    layout = _layout(text)
    columns = _columns(layout.headings)
    if unused := [name for at, name in enumerate(layout.headings) if name and at not in columns.values()]:
        lose(SetAside(f"line {layout.line}", f"columns that are not read: {', '.join(unused)[:200]}"))
    termless = []
    for line, row in _rows(text, layout.separator):
        if line <= layout.line or not any(row) or row == layout.headings:
            continue
        try:
            entry = _entry(row, layout, columns, schema)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        if any(map(str.isalnum, entry.text)):
            yield entry
        else:
            termless.append(line)
    if termless:
        lose(SetAside(f"from line {termless[0]}", f"rows with no term: {len(termless):,}"))


def _entry(row: list[str], layout: _Layout, columns: dict[str, int], schema: Schema) -> Entry:
    if any(row[len(layout.headings) :]):
        raise InputError(f"it has more than {len(layout.headings)} cells. Put quotes round a term with a separator")
    cells = {column: row[at] for column, at in columns.items() if at < len(row)}
    term, concept, kind = (cells.get(column, "") for column in HEADINGS)
    if max(len(term), len(concept)) > MAX_TERM or "\0" in term + concept:
        raise InputError(f"a term or concept is text of at most {MAX_TERM} characters. Is this a vocabulary?")
    return Entry(term, concept or term, known_name(kind or schema.default_type, schema.type_names, "type"))


def _layout(text: str) -> _Layout:
    headers = [header for separator in SEPARATORS if (header := _header(text, separator))]
    if headers:
        return max(headers, key=lambda header: len(header.headings))
    # With no header, a comma belongs to its term.
    if any(has_columns(text, separator) for separator in SEPARATORS.replace("\t", "")):
        raise InputError("this is a table with no column headed term. Add a header such as term,concept")
    return _NO_HEADER


def _header(text: str, separator: str) -> _Layout | None:
    # Quotes that do not pair up may only mean that this is the wrong separator.
    with suppress(InputError):
        filled = ((line, row) for line, row in _rows(text, separator) if any(row))
        for at, (line, row) in enumerate(islice(filled, HEADER_WITHIN)):
            # Further down a plain list, "label" is a term like any other.
            if "term" in _columns(row) and (at == 0 or len(row) > 1 or spelling(row[0]) == "term"):
                return _Layout(separator, line, row)
    return None


def _columns(headings: list[str]) -> dict[str, int]:
    spelt = [spelling(heading) for heading in headings]
    places = {column: [spelt.index(name) for name in names if name in spelt] for column, names in HEADINGS.items()}
    return {column: found[0] for column, found in places.items() if found}


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, [" ".join(cell.split()) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is out of place, or a cell is too long ({error})") from None
