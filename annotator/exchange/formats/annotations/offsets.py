"""Converting other tools' offsets to code points. Each function is one unit that a tool may count in."""

import re
from collections.abc import Callable
from itertools import accumulate

# From a tool's offset to ours. It gives -1 for one that falls within a character or outside the text.
ConvertOffset = Callable[[int], int]
OffsetUnit = Callable[[str], ConvertOffset]

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def code_points(text: str) -> ConvertOffset:
    return int


def utf16(text: str) -> ConvertOffset:
    """As Java and JavaScript count."""
    return _by_widths([1 + (char > "\uffff") for char in text]) if _ASTRAL.search(text) else int


def utf8(text: str) -> ConvertOffset:
    return int if text.isascii() else _by_widths([len(char.encode()) for char in text])


def line_ends_as_one(text: str) -> ConvertOffset:
    """The text was given Windows line ends after it was annotated."""
    return _by_widths([int(text[at : at + 2] != "\r\n") for at in range(len(text))]) if "\r\n" in text else int


def line_ends_as_two(text: str) -> ConvertOffset:
    """The text had Windows line ends when it was annotated."""
    return _by_widths([1 + (char == "\n") for char in text]) if "\n" in text else int


def after_byte_order_mark(text: str) -> ConvertOffset:
    """The tool counted the byte-order mark as a character."""
    return lambda offset: offset - 1


def _by_widths(widths: list[int]) -> ConvertOffset:
    ours = {theirs: index for index, theirs in enumerate(accumulate(widths, initial=0))}
    return lambda offset: ours.get(offset, -1)


def to_utf16(text: str, offset: int) -> int:
    return offset if text.isascii() else offset + len(_ASTRAL.findall(text, 0, offset))
