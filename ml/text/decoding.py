"""Bytes as text. A file has one encoding: Unicode with a byte-order mark, UTF-8, or Windows-1252."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from typing import IO

from ml.errors import InputError

BLOCK = 1 << 20

_WIDE = ("utf-32le", "utf-32be", "utf-16le", "utf-16be")
# By the byte-order mark.
_WIDE_LINE_ENDS = {"\ufeff".encode(name): "\n".encode(name) for name in _WIDE}
_LEGACY = ("windows-1252",)
_EITHER = ("utf-8", *_LEGACY)
# A character of UTF-8, but not one that Windows-1252 spells by chance: a letter or × before a closing quote, a dash,
# a power or a hard space, as in "20 Å²".
_UTF8 = re.compile(
    rb"(?![^\xc2\xc3\xce\xcf\xe2][\x85\x92-\x94\x96\x97\x99\xa0\xae\xb2\xb3\xbb]+(?![\x80-\xbf]))"
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})[\x80-\xbf]"
)

# It warns that it could not decode an empty file, which would be a second line in a command's error.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class EncodingError(InputError):
    """No other way of reading the file would do better, so a reader that tries several lets this through."""


def decode(data: bytes, name: str = "") -> str:
    """`name` is for the error, where the caller does not name the file itself."""
    return "".join(_decoded_blocks([data], f"{name}, " if name else ""))


def decode_start(start: bytes) -> str:
    """Unchecked, and only for recognising a format: the bytes may be binary, or end within a character."""
    return _decoded(start, _EITHER)[0]


def decoded_lines(file: IO[bytes]) -> Iterator[str]:
    for text in _decoded_blocks(_blocks(file)):
        yield from io.StringIO(text, newline="")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Blocks of whole lines, each with the byte-order mark that UTF-16 or UTF-32 needs."""
    start = file.read(BLOCK)
    mark = next(filter(start.startswith, _WIDE_LINE_ENDS), b"")
    line_end = _WIDE_LINE_ENDS.get(mark, b"\n")
    block = bytearray(start.removeprefix(mark))
    while block:
        # In those encodings the byte of a line end may be part of any character.
        while (len(block) % len(line_end) or not block.endswith(line_end)) and (more := file.readline()):
            block += more
            block += file.read(-len(block) % len(line_end))
        yield mark + block
        block = bytearray(file.read(BLOCK))


def _decoded(data: bytes, encodings: Iterable[str]) -> tuple[str, str]:
    # Imported late, to keep it out of the start of every command.
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=encodings)
    return read.unicode_markup or "", "" if read.contains_replacement_characters else read.original_encoding or ""


def _decoded_blocks(blocks: Iterable[bytes], file: str = "") -> Iterator[str]:
    """One stray byte makes all of a UTF-8 file pass for Windows-1252, which would garble its other letters."""
    line, utf8_line, stray = 1, 0, ""
    for block in blocks:
        text, encoding = (block.decode(), "") if block.isascii() else _decoded(block, _LEGACY if stray else _EITHER)
        is_wide = encoding in _WIDE
        if block.startswith(tuple(_WIDE_LINE_ENDS)) and not is_wide:
            raise EncodingError(f"{file}this UTF-16 text is damaged or cut short. Save it again, as UTF-8")
        if encoding == "utf-8":
            utf8_line = utf8_line or line + _line_ends(re.split(rb"[\x80-\xff]", block, maxsplit=1)[0])
        elif not block.isascii() and not is_wide:
            stray = stray or _first_stray(block, line)
            if not utf8_line and (found := _UTF8.search(block)):
                utf8_line = line + _line_ends(block[: found.start()])
            if utf8_line:
                raise EncodingError(
                    f"{file}{stray} is not UTF-8, though line {utf8_line} has UTF-8, so the file mixes two encodings. "
                    "Retype the character shown as � and any others like it, and save the file as UTF-8"
                )
            if encoding != "windows-1252":
                raise EncodingError(f"{file}{stray} is not UTF-8, and the file is not Windows-1252. Save it as UTF-8")
        yield text
        line += _line_ends(block)


def _first_stray(block: bytes, line: int) -> str:
    """The line of the first byte that is not UTF-8, and the words around it."""
    try:
        block.decode()
    except UnicodeDecodeError as error:
        before, after = block[: error.start], block[error.start : error.start + 80]
        words = before[-80:].decode(errors="ignore").rpartition("\n")[2][-20:] + after.decode(errors="replace")[:20]
        return f"line {line + _line_ends(before)}: {words.partition(chr(10))[0].strip()!r}"
    return ""


def _line_ends(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
