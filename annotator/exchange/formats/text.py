"""Plain text: one file is one document, named after the file."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from annotator.exchange.records import Record, Source
from ml.errors import InputError
from ml.text.decoding import decode

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_STRUCTURED = re.compile(r'<[?!a-zA-Z]|%PDF|\{|\[\s*[{\["\]]')


def recognises(head: str) -> bool:
    return not _BINARY.search(head) and not _STRUCTURED.match(head)


def read(source: Source) -> Iterator[Record]:
    text = decode(source.data)
    if "\0" in text:
        raise InputError("this is a binary file, not text")
    yield Record(where="", document=PurePath(source.name).stem, text=text, is_sentence=False)
