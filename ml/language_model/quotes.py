"""From quoted words to offsets and back. Models copy words well, and count characters badly."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ml.language_model.errors import BadReply
from ml.markup import Span
from ml.text.folding import Folded
from ml.validation import joined_spans

GAP = " ... "
MAX_PIECES = 4
MAX_CONTEXT_WORDS = 8
_GAP = re.compile(r"\.\.\.|…")

Spans = tuple[Span, ...]


class Quote(NamedTuple):
    # With GAP between the pieces of a mention that has gaps.
    words: str
    # The words just before, which tell repeated words apart.
    preceded_by: str = ""


def quote_of(text: str, spans: Spans) -> Quote:
    """With only as many preceding words as it takes to point at these spans alone."""
    words = GAP.join(text[start:end] for start, end in spans)
    places, before = _places(text, words), text[: spans[0][0]].split()
    if len(places) < 2:
        return Quote(words)
    contexts = [" ".join(before[-count:]) for count in range(1, MAX_CONTEXT_WORDS + 1)]
    unique = (context for context in contexts if len(_after(text, places, context)) == 1)
    return Quote(words, next(unique, contexts[-1]))


def locate(text: str, quotes: Sequence[Quote]) -> list[Spans]:
    """The spans of each quote. Quotes are expected in text order, which decides between repeated words."""
    options = []
    for quote in quotes:
        if not (places := _places(text, quote.words)):
            raise BadReply(f"the quote {quote.words[:80]!r} is not in the text as whole words")
        options.append(_after(text, places, quote.preceded_by) or places)
    certain = [places[0] for places in options if len(places) == 1]
    chosen: list[Spans] = []
    for quote, places in zip(quotes, options, strict=True):
        previous = chosen[-1][0][0] if chosen else 0
        # "vagus" on its own is meant, not the one in "left vagus nerve", and "SCG" sooner than "scg".
        ranked = (
            (
                any(_covers(other, place) for other in (*certain, *chosen)),
                place in chosen,
                GAP.join(text[start:end] for start, end in place) != quote.words,
                place[0][0] < previous,
                place,
            )
            for place in places
        )
        chosen.append(min(ranked)[-1])
    return chosen


def _covers(outer: Spans, inner: Spans) -> bool:
    return all(any(first <= start and end <= last for first, last in outer) for start, end in inner)


def _after(text: str, places: list[Spans], context: str) -> list[Spans]:
    key = _letters(context)
    return [place for place in places if key and _letters(text[: place[0][0]]).endswith(key)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, Folded(text).text))


def _places(text: str, words: str) -> list[Spans]:
    if whole := [(span,) for span in _occurrences(text, words)]:
        return list(whole)
    pieces = _GAP.split(words)
    if not 1 < len(pieces) <= MAX_PIECES:
        return []
    first, *others = (list(_occurrences(text, piece)) for piece in pieces)
    places: list[Spans] = [(span,) for span in first]
    for spans in others:
        following = ((place, next((span for span in spans if span[0] >= place[-1][1]), None)) for place in places)
        places = [(*place, span) for place, span in following if span]
    return [joined_spans(text, place) for place in places]


def _occurrences(text: str, words: str) -> Iterator[Span]:
    """As whole words, whatever their case, accents, hyphens and spaces."""
    folded, key = Folded(text), Folded(words).text.strip()
    if not any(map(str.isalnum, key)):
        return
    for match in re.finditer(f"(?={re.escape(key)})", folded.text):
        start, end = folded.original_offset(match.start()), folded.original_offset(match.start() + len(key))
        if start < end and _is_boundary(text, start) and _is_boundary(text, end):
            yield start, end


def _is_boundary(text: str, offset: int) -> bool:
    """Wider than a vocabulary's word boundary, as papers fuse citations and headings to words: "nerve12", "ratsThe"."""
    before, after = text[max(offset - 1, 0) : offset], text[offset : offset + 1]
    if before.islower() and (after.isupper() or after.isdigit()):
        return True
    # Chinese and Japanese have no spaces, and no case.
    return not all(each.islower() or each.isupper() or each.isdecimal() for each in (before, after))
