"""Case folding for matching: case, accents and separators are removed, and offsets map back to the original."""

import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache

_SEPARATOR = r"[\s\-‐‑‒–−﹣－]"
_SEPARATORS = re.compile(f"{_SEPARATOR}+")
_IRREGULAR = re.compile(rf"{_SEPARATOR}{{2,}}|[^ -~]")
_APOSTROPHES = frozenset("‘’ʼ′´")
# Combining accents, the soft hyphen and zero-width characters.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")


def even_separators(text: str) -> str:
    return _SEPARATORS.sub(" ", text).strip()


class Folded:
    """Folding can change the length ("ß", "ﬁ", a run of spaces), so each change is recorded."""

    def __init__(self, original: str) -> None:
        self._positions = [0]
        self._shifts = [0]
        spaced = original.replace("-", " ")
        # Most sentences need no more than this, and the search below is what takes the time.
        plain = spaced.isascii() and spaced.isprintable() and "  " not in spaced
        self.text = (spaced if plain else _IRREGULAR.sub(self._replace, spaced)).lower().replace("`", "'")

    def original_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._positions, offset) - 1]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        return (start, end) if len(self._shifts) == 1 else (self.original_offset(start), self.original_offset(end))

    def _replace(self, match: re.Match[str]) -> str:
        folded = _fold_piece(match[0])
        if lost := len(match[0]) - len(folded):
            self._shifts.append(self._shifts[-1] + lost)
            self._positions.append(match.end() - self._shifts[-1])
        return folded


@lru_cache(maxsize=4096)
def _fold_piece(piece: str) -> str:
    if _SEPARATORS.match(piece):
        return " "
    if piece in _APOSTROPHES:
        return "'"
    # Letters only: a superscript citation must not become a digit of the word before it.
    decomposed = unicodedata.normalize("NFKD", piece) if piece.isalpha() else piece
    return _IGNORED.sub("", decomposed.casefold())
