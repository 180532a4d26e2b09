"""The sentences of an abstract that bear on a pair of entities."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ml.markup import Span
from ml.text.sentences import split_sentences

OMISSION = " … "


class Excerpt(NamedTuple):
    text: str
    # The two entities' spans, as offsets in `text`.
    first: tuple[Span, ...]
    second: tuple[Span, ...]


def excerpt(text: str, first: Sequence[Span], second: Sequence[Span]) -> Excerpt:
    """The sentences that name both entities. If none does, the nearest two that name one each."""
    passages = _passages(text, (*first, *second))
    starts = [start for start, _ in passages]
    with_first, with_second = ({bisect_right(starts, start) - 1 for start, _ in spans} for spans in (first, second))
    # Of two pairs of sentences equally near, the later is nearer the abstract's conclusion.
    chosen = with_first & with_second or set(
        min(product(with_first, with_second), key=lambda pair: (abs(pair[0] - pair[1]), -min(pair)))
    )
    quoted, shifts = "", {}
    for index in sorted(chosen):
        if quoted:
            quoted += " " if index - 1 in chosen else OMISSION
        start, end = passages[index]
        shifts[index] = len(quoted) - start
        quoted += text[start:end]

    def moved(spans: Sequence[Span]) -> tuple[Span, ...]:
        placed = ((start, end, bisect_right(starts, start) - 1) for start, end in spans)
        return tuple((start + shifts[at], end + shifts[at]) for start, end, at in placed if at in shifts)

    return Excerpt(quoted, moved(first), moved(second))


def _passages(text: str, spans: Sequence[Span]) -> list[Span]:
    """The sentences, joined wherever a mention runs over from one to the next, as "E. coli" may."""
    passages: list[Span] = []
    for start, end in sorted([*_sentences(text), *spans]):
        if passages and start < passages[-1][1]:
            passages[-1] = passages[-1][0], max(end, passages[-1][1])
        else:
            passages.append((start, end))
    return passages


@lru_cache(maxsize=1024)
def _sentences(text: str) -> list[Span]:
    """Cached, since an abstract is evidence for many relations."""
    return split_sentences(text)
