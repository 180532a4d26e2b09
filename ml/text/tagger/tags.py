"""Splitting a sentence into words, and BIO tags as numbers: 0 is O, and type k has 2k + 1 for B and 2k + 2 for I."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ml.markup import Mention, Span

# Letters with their accents, digits, or one other character: a citation stuck to a word stays out of its mention.
_WORD = re.compile(r"(?:[^\W\d_¹²³⁰⁴-⁹]|[\u0300-\u036f\u00ad])+|\d+|\S")


class WordSpan(NamedTuple):
    """A mention, in words."""

    first: int
    stop: int
    type: str


class Words(NamedTuple):
    forms: list[str]
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, text: str) -> "Words":
        found = list(_WORD.finditer(text))
        starts, ends = np.array([match.span() for match in found], dtype=int).reshape(-1, 2).T
        return cls([match[0] for match in found], starts, ends)

    def span(self, word_span: WordSpan) -> Span:
        return int(self.starts[word_span.first]), int(self.ends[word_span.stop - 1])

    def word_spans(self, mentions: Iterable[Mention]) -> list[WordSpan]:
        """Tags cannot nest or skip. So where mentions overlap, one without a gap wins, and then the
        longest. A gapped mention gives its longest piece."""
        taken, word_spans = np.zeros(len(self.forms), dtype=bool), []
        for mention in sorted(mentions, key=lambda each: (len(each.spans) > 1, each.start - each.end, each.type)):
            start, end = max(mention.spans, key=lambda span: span[1] - span[0])
            first, stop = int(self.ends.searchsorted(start, side="right")), int(self.starts.searchsorted(end))
            if first < stop and not taken[first:stop].any():
                taken[first:stop] = True
                word_spans.append(WordSpan(first, stop, mention.type))
        return sorted(word_spans)


def tags_of(word_spans: Iterable[WordSpan], length: int, types: Sequence[str]) -> np.ndarray:
    tags = np.zeros(length, dtype=int)
    for first, stop, kind in word_spans:
        if kind in types:
            tags[first:stop] = 2 * types.index(kind) + 2
            tags[first] -= 1
    return tags


def word_spans_of(tags: np.ndarray, types: Sequence[str]) -> list[WordSpan]:
    stops = np.append(np.flatnonzero((tags == 0) | (tags % 2 == 1)), len(tags))
    return [
        WordSpan(first, int(stops[stops.searchsorted(first, side="right")]), types[tags[first] // 2])
        for first in np.flatnonzero(tags % 2).tolist()
    ]


def allowed_transitions(tag_count: int) -> np.ndarray:
    """From each tag, in rows, to each. An I tag follows only the B or I of its own type."""
    before, after = np.ogrid[:tag_count, :tag_count]
    return (after == 0) | (after % 2 == 1) | (before == after) | (before == after - 1)
