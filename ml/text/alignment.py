"""Matching two copies of one abstract, as different sources give it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ml.markup import Span

# A character outside ASCII is a token by itself, since PubTator spells it out: "TNFalpha".
_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
_HEADING = re.compile(r"(?:\D{1,60}:|[A-Z][A-Z ,/&]{4,60}) ?")
_MAX_RESPELT_TOKENS = 6
_MIN_SHARED = 0.8


class Alignment:
    """Where each word of one copy is in the other."""

    def __init__(self) -> None:
        self._starts: dict[int, int] = {}
        self._ends: dict[int, int] = {}

    def add(self, source: Span, target: Span, *, identical: bool) -> None:
        self._starts[source[0]], self._ends[source[1]] = target
        for step in range(1, source[1] - source[0]) if identical else ():
            self._starts[source[0] + step] = self._ends[source[0] + step] = target[0] + step

    def moved(self, span: Span) -> Span | None:
        """None if the other copy lacks its first or last word."""
        start, end = self._starts.get(span[0]), self._ends.get(span[1])
        return None if start is None or end is None else (start, end)


def align(source: str, target: str) -> Alignment | None:
    """None unless they differ only in white space, headings, and how they spell characters outside ASCII."""
    ours, theirs = list(_TOKEN.finditer(source)), list(_TOKEN.finditer(target))
    matcher = SequenceMatcher(None, [each[0] for each in ours], [each[0] for each in theirs], autojunk=False)
    if matcher.quick_ratio() < _MIN_SHARED:
        return None
    alignment = Alignment()
    for change, first, last, other_first, other_last in matcher.get_opcodes():
        old, new = ours[first:last], theirs[other_first:other_last]
        sides = [" ".join(each[0] for each in side) for side in (old, new) if side]
        if change == "equal":
            for one, other in zip(old, new, strict=True):
                alignment.add(one.span(), other.span(), identical=True)
        elif not all(map(str.isascii, sides)) and max(len(old), len(new)) <= _MAX_RESPELT_TOKENS:
            if old and new:
                alignment.add(_extent(old), _extent(new), identical=False)
        elif not (_is_heading(ours, first, last) and _is_heading(theirs, other_first, other_last)):
            return None
    return alignment


def _extent(tokens: Sequence[re.Match[str]]) -> Span:
    return tokens[0].start(), tokens[-1].end()


def _is_heading(tokens: Sequence[re.Match[str]], first: int, last: int) -> bool:
    """Or nothing at all. A heading follows the end of a sentence."""
    if first == last:
        return True
    follows_stop = first == 0 or not tokens[first - 1][0].isalnum()
    return follows_stop and bool(_HEADING.fullmatch(" ".join(each[0] for each in tokens[first:last])))
