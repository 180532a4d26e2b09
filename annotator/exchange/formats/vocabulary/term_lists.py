"""Reading a vocabulary: a list with one term a line, a table whose header names a term column, or an ontology."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

from annotator.exchange.formats.limits import MAX_TERM
from annotator.exchange.formats.literature.abstracts import squeeze
from annotator.exchange.formats.literature.paper_fields import find_fields, heading_key
from annotator.exchange.formats.literature.sheets import Sheet, Table, find_table, is_workbook, sheets_of
from annotator.exchange.formats.literature.tables import column_index, columns_of, unread_columns
from annotator.exchange.formats.records import InputFile, ReportSetAside, SetAside, SetAsideCounter
from annotator.exchange.formats.sniffing import SEPARATORS, has_columns, head_of, layout_of
from annotator.exchange.formats.vocabulary import obo
from ml.errors import InputError
from ml.normalize.concepts import IS_A, PART_OF, XREF, ConceptRecord
from ml.normalize.synonyms import is_short_symbol
from ml.schema import Schema
from ml.text.vocabulary import VocabularyEntry
from ml.validation import known_name

# The headings that each column goes by, the likeliest first.
HEADINGS = {
    "term": "term terms name preferredlabel preferredterm preferredname termname label",
    "concept": "concept conceptid id termid classid curie identifier cui",
    "type": "type",
    "synonyms": "synonyms synonym exactsynonyms aliases",
    "obsolete": "obsolete isobsolete deprecated",
    "definition": "definition definitions def description",
    "parents": "parents parent isa subclassof",
    "part_of": "partof",
    "xrefs": "xrefs xref dbxrefs",
}
_NO_HEADER = ["term", "concept", "type"]
_OBO_ADDRESS = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)")
_ID = re.compile(r"[A-Za-z]+[:_]\w*\d\w*")


def read_entries(
    source: InputFile, schema: Schema | None, set_aside: ReportSetAside, describe: obo.Describe
) -> Iterator[VocabularyEntry]:
    """The file must be unpacked. If a term comes twice, keep its first entry. With no schema, any type is accepted."""
    counter = SetAsideCounter()
    for where, entry in _terms(source, source.columns, set_aside, counter, describe):
        term, concept, kind = entry.text, entry.concept or entry.text, entry.type
        if max(len(term), len(concept)) > MAX_TERM:
            raise InputError(f"{where}: a term or concept has at most {MAX_TERM} characters. Is this a vocabulary?")
        if not any(map(str.isalnum, term)):
            counter.add(where, "rows with no term")
            continue
        try:
            kind = known_name(kind or schema.default_type, schema.type_names, "type") if schema else kind
            yield VocabularyEntry(term, concept, kind, entry.ambiguous)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
    counter.report(set_aside)


def term_columns(file: InputFile) -> tuple[list[str], dict[str, str]]:
    """The headings to pick from, and the one that would be taken for each role. A list or an ontology has none."""
    with suppress(InputError):
        head = "" if is_workbook(file) else head_of(file)
        for sheet in () if obo.recognises(head) or layout_of(head) else sheets_of(file):
            if table := find_table(sheet, partial(_header_score, HEADINGS)):
                guessed = find_fields(table.headings, HEADINGS)
                return table.headings, {role: table.headings[at] for role, at in guessed.items()}
            if any(has_columns(head, separator) for separator in SEPARATORS):
                with suppress(InputError):
                    _headerless_table(sheet, head)
                    return _NO_HEADER, {role: role for role in _NO_HEADER}
                return columns_of(file), {}
    return [], {}


def _terms(
    source: InputFile,
    picked: Mapping[str, str],
    set_aside: ReportSetAside,
    counter: SetAsideCounter,
    describe: obo.Describe,
) -> Iterator[tuple[str, VocabularyEntry]]:
    """Each term with its place in the file."""
    head = "" if is_workbook(source) else head_of(source)
    if obo.recognises(head):
        for where, entry in obo.terms(source, counter, describe):
            if len(entry.text) > MAX_TERM:
                counter.add(where, f"terms of more than {MAX_TERM} characters")
            else:
                yield where, entry
        return
    if kind := layout_of(head):
        raise InputError(f"this is {kind}, not a term list, a table of terms or an OBO ontology")
    known = HEADINGS | {"term": f"{heading_key(picked.get('term', ''))} {HEADINGS['term']}"}
    sheets = [(sheet, find_table(sheet, partial(_header_score, known))) for sheet in sheets_of(source)]
    for sheet, table in sheets:
        # Beside a sheet of terms, one with no header is more likely notes than a list.
        if table or not any(other for _, other in sheets):
            yield from _rows(table or _headerless_table(sheet, head), picked, set_aside, counter, describe)
        else:
            set_aside(SetAside(sheet.place.removesuffix(", row"), "it has no column headed term"))


def _columns(table: Table, picked: Mapping[str, str]) -> dict[str, int]:
    chosen = {role: column_index(heading, table.headings) for role, heading in picked.items() if heading}
    guessed = find_fields(table.headings, HEADINGS)
    columns = {role: at for role, at in guessed.items() if role not in picked and at not in chosen.values()} | chosen
    if "term" not in columns:
        raise InputError("no column is left for the term. Pick one")
    return columns


def _rows(
    table: Table, picked: Mapping[str, str], set_aside: ReportSetAside, counter: SetAsideCounter, describe: obo.Describe
) -> Iterator[tuple[str, VocabularyEntry]]:
    columns = _columns(table, picked)
    if unused := [name for at, name in enumerate(table.headings) if name and at not in columns.values()]:
        set_aside(unread_columns(table, unused))
    synonyms, ids, described = [], {}, []
    for where, row in table.rows():
        term, concept, kind, others, obsolete, definition, *linked = (
            squeeze(row.cells[columns[column]]) if column in columns else "" for column in HEADINGS
        )
        if obsolete.lower() in ("true", "yes", "1"):
            counter.add(where, "obsolete terms")
            continue
        address, concept = _OBO_ADDRESS.fullmatch(concept), _short_id(concept)
        ids[term] = concept or term
        if definition or any(linked):
            described.append((concept or term, term, definition, linked))
        yield where, VocabularyEntry(term, concept, kind)
        # Synonyms are not split at commas, which terms may hold: "nerve, vagus".
        for other in _listed(others):
            if len(other) > MAX_TERM:
                counter.add(where, f"synonyms of more than {MAX_TERM} characters")
            else:
                # A lab's own synonyms are trusted, but a table with OBO addresses is an export of an ontology.
                ambiguous = bool(address) and is_short_symbol(other)
                synonyms.append((where, VocabularyEntry(other, concept or term, kind, ambiguous)))
    yield from synonyms
    for concept, term, definition, linked in described:
        # A parent may be given by its name, as the Disease Ontology's tables do.
        cells = zip((IS_A, PART_OF, XREF), linked, strict=True)
        links = [(relation, ids.get(each, _short_id(each))) for relation, cell in cells for each in _listed(cell)]
        describe(ConceptRecord(concept, term, definition, links=links))


def _listed(cell: str) -> list[str]:
    return [each for each in map(str.strip, re.split("[|;]", cell)) if each]


def _short_id(concept: str) -> str:
    return f"{address[1]}:{address[2]}" if (address := _OBO_ADDRESS.fullmatch(concept)) else concept


def _headerless_table(sheet: Sheet, head: str) -> Table:
    # With no header, a comma belongs to its term.
    divided = any(has_columns(head, separator) for separator in SEPARATORS.replace("\t", ""))
    first = [row.cells for row in islice(sheet.readings[0](), 5)] if not divided else []
    ids_first = first and all(len(cells) > 1 and _ID.fullmatch(cells[0]) for cells in first)
    if divided or ids_first:
        raise InputError("this is a table with no column headed term. Add a header such as term,concept")
    return Table(sheet.place, 0, _NO_HEADER, sheet.readings[0])


def _header_score(known: Mapping[str, str], cells: list[str], above: int) -> int:
    columns = find_fields(cells, known)
    # Below the first row of a plain list, "label" is an ordinary term and not a heading.
    is_header = "term" in columns and (not above or sum(map(bool, cells)) > 1 or heading_key(cells[0]) == "term")
    return 100 * len(columns) + min(len(cells), 99) if is_header else 0
