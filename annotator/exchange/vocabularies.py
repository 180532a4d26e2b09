"""Reading a vocabulary: a list with one term a line, or a table whose header names a term column."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from annotator.corpus.vocabulary import add_terms
from annotator.exchange.formats import text as plain_text
from annotator.exchange.limits import MAX_TERM
from annotator.exchange.records import Source
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema
from ml.text.decoding import decode
from ml.text.vocabulary import Entry
from ml.validation import known_name

COLUMNS = {"term": "term", "name": "term", "label": "term", "concept": "concept", "id": "concept", "type": "type"}
# A title and a few empty rows may stand above the header.
HEADER_WITHIN = 10


def import_vocabulary(project: Project, source: Source, *, focus: bool = False) -> dict[str, int]:
    try:
        entries = list(read_entries(source, project.schema))
        if not entries:
            raise InputError("it holds no term")
    except (InputError, csv.Error) as error:
        raise InputError(f"{source.name}: {error}") from None
    added = add_terms(project, entries, focus=focus)
    return {"terms": added, "repeats": len(entries) - added}


def read_entries(source: Source, schema: Schema) -> Iterator[Entry]:
    text = decode(source.data)
    if not plain_text.recognises(text.lstrip()):
        raise InputError("this is not a term list or a table of terms")
    for line, row in _rows(text):
        term, concept, kind = (" ".join(row.get(column, "").split()) for column in ("term", "concept", "type"))
        if max(len(term), len(concept)) > MAX_TERM:
            raise InputError(f"line {line}: a term or concept has at most {MAX_TERM} characters. Is this a vocabulary?")
        try:
            if term:
                yield Entry(term, concept or term, known_name(kind or schema.default_type, schema.type_names, "type"))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    tables = [table for separator in "\t,;|" if (table := _table(text, separator))]
    if tables:
        header, rows = max(tables, key=lambda table: len(table[0]))
        return ((number, dict(zip(header, row, strict=False))) for number, row in rows)
    # With no header, a comma belongs to its term.
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, dict(zip(("term", "concept", "type"), line.split("\t"), strict=False))) for number, line in lines)


def _table(text: str, separator: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]] | None:
    rows = enumerate(csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), 1)
    for _, row in islice(rows, HEADER_WITHIN):
        header = [COLUMNS.get(cell.strip().casefold(), "") for cell in row]
        if "term" in header:
            return header, rows
    return None
