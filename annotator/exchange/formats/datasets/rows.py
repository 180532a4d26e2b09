"""What the formats with a row for each pair have in common."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO, Any

from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from ml.markup import Relation

Cell = str | int | None
_ROWS_PER_WRITE = 500


def report_unpaired(record: Record, written: Sequence[Sequence[Relation]], set_aside: ReportSetAside) -> None:
    """Sets aside what is in no row. `written` has, for each annotation of the record, the pairs that got a row."""
    mentions = sum(
        len(annotation.markup.mentions) - len({end for pair in pairs for end in (pair.head, pair.tail)})
        for annotation, pairs in zip(record.annotations, written, strict=True)
    )
    if not any(written):
        set_aside(SetAside(record.where, "it has no labelled pair to make a row of", sentences=1, mentions=mentions))
        return
    if mentions:
        set_aside(SetAside(record.where, "mentions that are in no row's pair", mentions=mentions, count=mentions))
    for annotation, pairs in zip(record.annotations, written, strict=True):
        if not pairs:
            set_aside(
                SetAside(
                    record.where, f"the annotation by {annotation.annotator} has no labelled pair to make a row of"
                )
            )


def delimited(rows: Iterable[Iterable[Cell]], **dialect: Any) -> Iterator[bytes]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, _ROWS_PER_WRITE)):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(chunk)
        yield text.getvalue().encode()


def spreadsheet_csv(rows: Iterable[Iterable[Cell]]) -> Iterator[bytes]:
    """The text in `rows` has been through `guarded`."""
    # Without a byte-order mark, Excel reads UTF-8 in the system's legacy code page.
    yield "\ufeff".encode()
    yield from delimited(rows, quoting=csv.QUOTE_NONNUMERIC)


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, 1 << 16), b"")
