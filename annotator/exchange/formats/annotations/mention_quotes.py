"""Whether a file's quote of a mention is the text at its offsets."""

import re
import unicodedata

# Tools show a gap as a space, as dots, or as "[...]".
_GAP_MARKS = ("", "...", "…", "[...]", "[…]")
# Each non-ASCII character may be quoted as up to three, so this limit bounds the regular expression's search.
_MOST_RESPELT = 8


def is_quoted(quote: str, pieces: list[str], with_gaps: str) -> bool:
    """`with_gaps` is the text from the first piece to the last, which some tools quote whole."""
    quote = _squeezed(quote)
    readings = {_squeezed(each) for each in (with_gaps, *(mark.join(pieces) for mark in _GAP_MARKS))}
    return quote in readings or (quote.isascii() and any(_is_respelt(quote, each) for each in readings))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_respelt(quote: str, found: str) -> bool:
    """PubTator and others quote "TNF-α" as "TNF-a" or "TNF-alpha"."""
    foreign = sum(not char.isascii() for char in found)
    if not 0 < foreign <= _MOST_RESPELT or not re.search("[A-Za-z0-9]", found):
        return False
    return bool(re.fullmatch("".join(map(_in_ascii, found)), quote))


def _in_ascii(char: str) -> str:
    if char.isascii():
        return re.escape(char)
    if unicodedata.combining(char):
        return ""
    name = unicodedata.name(char, "unnamed").split()[-1].replace("LAMDA", "LAMBDA")
    return f"(?i:{name}|.{{1,3}})"
