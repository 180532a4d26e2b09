"""One module a format. Each has `recognises(head)` and `read(source, lose)`; some have `write(records, lose)`."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from annotator.exchange.formats import foreign, jsonl, sparc, text
from annotator.exchange.records import Lose, Record, Source
from ml.errors import InputError


class Reader(NamedTuple):
    recognises: Callable[[str], bool]
    read: Callable[[Source, Lose], Iterator[Record]]


class Writer(NamedTuple):
    write: Callable[[Iterable[Record], Lose], Iterator[bytes]]
    suffix: str


# In the order in which they are tried. Plain text comes last, since it takes anything.
READERS = {
    "sparc": Reader(sparc.recognises, sparc.read),
    "jsonl": Reader(jsonl.recognises, jsonl.read),
    "text": Reader(text.recognises, text.read),
}
WRITERS = {"jsonl": Writer(jsonl.write, "jsonl"), "sparc": Writer(sparc.write, "xml")}
_CHOICE = "SPARC XML, JSONL with one sentence a line, or plain text"


def read(source: Source, lose: Lose, name: str | None = None) -> Iterator[Record]:
    """`lose` hears of what the file holds, outside its records, that cannot be taken."""
    head = foreign.head_of(source)
    return READERS[name or _recognise(source.name, head)].read(source, lose)


def _recognise(file_name: str, head: str) -> str:
    name = next((name for name, reader in READERS.items() if reader.recognises(head)), None)
    if name is None:
        raise InputError(f"this is {foreign.layout_of(head)}, and not in a format that can be imported ({_CHOICE})")
    if name == "text" and foreign.is_table(file_name, head):
        raise InputError(
            "this is a table (CSV or TSV), which cannot be imported. Save its text column as plain text. "
            "If it is prose after all, choose the format text (--format text)"
        )
    return name
