"""CSV, TSV and XLSX, with a paper, a passage or a sentence in each row. PubMed's own CSV is one of them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise

from annotator.exchange.formats.literature.paper_fields import IDS, find_fields, heading_key, paper_of
from annotator.exchange.formats.literature.papers import Paper, records_of
from annotator.exchange.formats.literature.sheets import Sheet, Table, find_table, is_workbook, sheets_of, text_rows
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.formats.sniffing import HEADER_WITHIN, SEPARATORS, head_of, is_table, layout_of
from ml.errors import InputError

PICKED = ("text", "document", "title", "year")
# PubMed's CSV, now and before 2020. Neither has abstracts.
_PUBMED = ({"pmid", "title", "citation", "journalbook"}, {"title", "shortdetails", "entrezuid"})
_LONGEST_HEADING = 100


def recognises(head: str) -> bool:
    return any("text" in find_fields(headings) for headings in _headers(head))


def recognises_pubmed(head: str) -> bool:
    return any(_is_pubmed(headings) and "text" not in find_fields(headings) for headings in _headers(head))


@lru_cache(maxsize=1)
def _headers(head: str) -> list[list[str]]:
    """Rows that could be the header of the row below. Cached, since three readers ask about each file in turn."""
    if layout_of(head):
        return []
    source, headers = InputFile("", head.encode(errors="replace")), []
    for separator in filter(head.__contains__, SEPARATORS):
        with suppress(InputError):
            for row, below in pairwise(islice(text_rows(source, separator), HEADER_WITHIN + 1)):
                fits = len(below.cells) >= len(row.cells) > 1 and not any(below.cells[len(row.cells) :])
                # Prose may hold "title, abstract, and keywords." too.
                if fits and _could_be_header(row.cells) and not row.cells[-1].endswith("."):
                    headers.append(row.cells)
    return headers


def _could_be_header(cells: list[str]) -> bool:
    return max(map(len, cells)) <= _LONGEST_HEADING


def _is_pubmed(headings: list[str]) -> bool:
    return any(layout <= set(map(heading_key, headings)) for layout in _PUBMED)


def columns_of(source: InputFile) -> list[str]:
    """The headings to pick from. Empty if this is not a table."""
    return _named(table.headings) if (table := _first_table(source)) else []


def guess_columns(source: InputFile) -> dict[str, str]:
    """The heading that would be read for "text", "document", "title" and "year", where there is one."""
    if not (table := _first_table(source)):
        return {}
    found = find_fields(table.headings)
    if (at := _id_column(found)) is not None:
        found["document"] = at
    return {field: table.headings[found[field]] for field in PICKED if field in found}


def _id_column(fields: dict[str, int]) -> int | None:
    return next((fields[name] for name in IDS if name in fields), None)


def _first_table(source: InputFile) -> Table | None:
    with suppress(InputError):
        if not is_workbook(source):
            head = head_of(source)
            if layout_of(head) or not (recognises(head) or recognises_pubmed(head) or is_table(source.name, head)):
                return None
        tables = [table for sheet in sheets_of(source) if (table := _table(sheet, {}))]
        return max(tables, key=lambda table: "text" in find_fields(table.headings), default=None)
    return None


def _named(headings: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, headings)))


def _table(sheet: Sheet, picked: Mapping[str, str]) -> Table | None:
    wanted = {heading_key(heading) for heading in picked.values() if heading}

    def score(cells: list[str], above: int) -> int:
        if not _could_be_header(cells):
            return 0
        found = find_fields(cells)
        known = len(found) + 2 * ("text" in found) + 10 * len(wanted.intersection(map(heading_key, cells)))
        # If no heading is known, the header is the first row with several cells, or else the very first row.
        width = len(_named(cells))
        return 100_000 * known + (1000 * (HEADER_WITHIN - above) + min(width, 999) if width > 1 else int(not above))

    return find_table(sheet, score)


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    """Rows that are sentences of one document are each other's context."""
    last = None
    for record in records_of(_papers(source, set_aside), source, set_aside):
        if last:
            if last.is_sentence and record.is_sentence and last.document == record.document:
                last.after, record.before = record.text, last.text
            yield last
        last = record
    if last:
        yield last


def _papers(source: InputFile, set_aside: ReportSetAside) -> Iterator[Paper]:
    if unknown := sorted(source.columns.keys() - {*PICKED, "id"}):
        raise InputError(f"a column can be picked for {', '.join(PICKED)}, but not for {unknown[0][:80]!r}")
    problems, any_read = [], False
    for sheet in sheets_of(source):
        try:
            table, fields = _table_and_fields(sheet, source.columns)
        except InputError as error:
            problems.append(SetAside(sheet.place.removesuffix(", row"), str(error)))
            continue
        any_read = True
        unread = _named([heading for at, heading in enumerate(table.headings) if at not in fields.values()])
        if unread and not _is_pubmed(table.headings):
            set_aside(unread_columns(table, unread))
        yield from _rows(table, fields, source)
    if not any_read:
        raise InputError(problems[0].why if problems else "the spreadsheet is empty")
    for problem in problems:
        set_aside(problem)


def unread_columns(table: Table, headings: list[str]) -> SetAside:
    why = f"columns that are not read: {', '.join(headings)[:200]}"
    return SetAside(f"{table.place} {table.start}", why, count=len(headings))


def _rows(table: Table, fields: dict[str, int], source: InputFile) -> Iterator[Paper]:
    text_heading = heading_key(table.headings[fields["text"]]) if "text" in fields else ""
    for where, row in table.rows():
        yield paper_of(where, row.reached, {name: row.cells[at] for name, at in fields.items()}, source, text_heading)


def _table_and_fields(sheet: Sheet, picked: Mapping[str, str]) -> tuple[Table, dict[str, int]]:
    if not (table := _table(sheet, picked)):
        raise InputError(
            "this table has no header. Add a first row that names a column text, abstract or sentence. "
            "If it is prose after all, import it with the option --format text"
        )
    fields = find_fields(table.headings)
    for field, heading in picked.items():
        role = "document" if field == "id" else field
        if heading:
            fields = _with_pick(fields, role, column_index(heading, table.headings))
        else:
            fields = {name: at for name, at in fields.items() if name not in (IDS if role == "document" else [role])}
    # A table may give only titles if no other column could be the text.
    asked = picked.get("title") or picked.get("text") == ""
    titles = asked or _is_pubmed(table.headings) or len(fields) == len(_named(table.headings))
    if "text" not in fields and not ("title" in fields and titles):
        raise InputError(
            f"this table has no column headed text, abstract or sentence. Its columns are {_listed(table.headings)}. "
            "Head one of them text, or pick it with the option --column text=NAME. "
            "If it is prose after all, import it with the option --format text"
        )
    return table, fields


def _with_pick(fields: dict[str, int], field: str, at: int) -> dict[str, int]:
    if field == "document":
        # Picking the column that was guessed keeps the others, for the rows in which it is empty.
        if at == _id_column(fields):
            return fields
        field = next((name for name in IDS if fields.get(name) == at), field)
        fields = {name: place for name, place in fields.items() if name not in IDS}
    elif field == "text":
        fields = {name: place for name, place in fields.items() if place != at}
    return fields | {field: at}


def column_index(heading: str, headings: list[str]) -> int:
    keys = [heading_key(each) for each in headings]
    if heading in headings:
        return headings.index(heading)
    if heading_key(heading) and heading_key(heading) in keys:
        return keys.index(heading_key(heading))
    raise InputError(f"this table has no column {heading[:80]!r}. Its columns are {_listed(headings)}")


def _listed(headings: list[str]) -> str:
    return ", ".join(map(repr, _named(headings)))[:600]
