"""One module a format. Each has `recognises(head)` and `read(source)`, or `write(records, lose)`, or all three."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from annotator.exchange.formats import jsonl, sparc, text
from annotator.exchange.records import Lose, Record, Source
from ml.errors import InputError
from ml.text.decoding import decode


class Reader(NamedTuple):
    recognises: Callable[[str], bool]
    read: Callable[[Source], Iterator[Record]]


class Writer(NamedTuple):
    write: Callable[[Iterable[Record], Lose], Iterator[bytes]]
    suffix: str


# In the order in which they are tried.
READERS = {
    "sparc": Reader(sparc.recognises, sparc.read),
    "jsonl": Reader(jsonl.recognises, jsonl.read),
    "text": Reader(text.recognises, text.read),
}
WRITERS = {"jsonl": Writer(jsonl.write, "jsonl"), "sparc": Writer(sparc.write, "xml")}


def read(source: Source, name: str | None = None) -> Iterator[Record]:
    if name:
        return READERS[name].read(source)
    head = decode(source.data[:8192]).lstrip()
    if not head:
        raise InputError("the file is empty")
    for reader in READERS.values():
        if reader.recognises(head):
            return reader.read(source)
    raise InputError(f"this kind of file cannot be imported (formats: {', '.join(READERS)})")
