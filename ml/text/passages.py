"""The passages of a document's text, and the text that a sentence has once it is taken out of one."""

import re

import msgspec

_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*(?:\r\n?|\n)\s*")


class Passage(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A title, an abstract or a paragraph, as its file divided the text."""

    section: str
    start: int
    end: int


def unwrapped(text: str) -> str:
    """Joins wrapped lines, so that a sentence has the same text however its file was wrapped."""
    return _LINE_BREAK.sub(" ", text) if "\n" in text or "\r" in text else text


def wrapped_offset(text: str, offset: int) -> int:
    """Where an offset in `unwrapped(text)` is in `text`."""
    for found in _LINE_BREAK.finditer(text):
        if found.start() >= offset:
            break
        offset += len(found[0]) - 1
    return offset
