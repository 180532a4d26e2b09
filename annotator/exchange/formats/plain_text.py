"""Plain text: one file is one document, named after the file."""

from collections.abc import Iterator
from pathlib import PurePath

from annotator.exchange.formats.records import InputFile, Record, ReportSetAside
from annotator.exchange.formats.sniffing import layout_of
from ml.errors import InputError
from ml.text.decoding import decode


def recognises(head: str) -> bool:
    return layout_of(head) is None


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    text = decode(source.data)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"line {line}: a NUL character, so this is a binary or a damaged file")
    yield Record(where="", document=PurePath(source.name).stem, text=text, is_sentence=False)
