import io
import logging
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from typing import IO

BLOCK = 1 << 20

# It warns that it could not decode an empty file, which would be a second line in a command's error.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it: any Unicode with a byte-order mark, UTF-8, or Windows-1252."""
    # Imported late, to keep it out of the start of every command.
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def decoded_lines(file: IO[bytes]) -> Iterator[str]:
    """A block of whole lines at a time. UTF-16 has no single byte that ends a line, so it is one block."""
    while block := file.read(BLOCK):
        block += file.read() if block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else file.readline()
        yield from io.StringIO(decode(block), newline="")
