"""From quoted words to offsets and back. Models copy words well, and count characters badly."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ml.language_model.errors import BadReply
from ml.markup import Span
from ml.text.folding import Folded
from ml.validation import MAX_MENTIONS, joined_spans

GAP = " ... "
MAX_PIECES = 4
MAX_CONTEXT_WORDS = 8
# A name this short may be a symbol that is spelt like a word, as arsenic's is.
MAX_SYMBOL = 3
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
    if places in ([], [spans]):
        return Quote(words)
    contexts = [" ".join(before[-count:]) for count in range(1, MAX_CONTEXT_WORDS + 1)]
    unique = (context for context in contexts if _after(text, places, context) == [spans])
    return Quote(words, next(unique, contexts[-1]))


def locate(text: str, quotes: Sequence[Quote]) -> list[Spans]:
    """The spans of each quote. Quotes are expected in text order, which decides between repeated words."""
    options = []
    for quote in quotes:
        places = _quoted_places(text, quote.words)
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


def places_of_name(text: str, words: str) -> list[Spans]:
    """Everywhere that a name stands. A symbol keeps its capitals if it can: "NO" is a gas, and "no" is not."""
    places = _quoted_places(text, words)
    if words[1:] == words[1:].lower() and len(words) > MAX_SYMBOL:
        return places
    return [place for place in places if GAP.join(text[start:end] for start, end in place) == words] or places


def _quoted_places(text: str, words: str) -> list[Spans]:
    if not (places := _places(text, words)):
        raise BadReply(f"the quote {words[:80]!r} is not in the text as whole words")
    return places


def _covers(outer: Spans, inner: Spans) -> bool:
    return all(any(first <= start and end <= last for first, last in outer) for start, end in inner)


def _after(text: str, places: list[Spans], context: str) -> list[Spans]:
    key = _letters(context)
    return [place for place in places if key and _letters(text[: place[0][0]]).endswith(key)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, Folded(text).text))


def _places(text: str, words: str) -> list[Spans]:
    if whole := _occurrences(text, words):
        return [(span,) for span in whole]
    pieces = _GAP.split(words)
    if not 1 < len(pieces) <= MAX_PIECES:
        return []
    first, *others = (_occurrences(text, piece) for piece in pieces)
    places: list[Spans] = [(span,) for span in first]
    for spans in others:
        following = ((place, next((span for span in spans if span[0] >= place[-1][1]), None)) for place in places)
        places = [(*place, span) for place, span in following if span]
    return [joined_spans(text, place) for place in places]


def _occurrences(text: str, words: str) -> list[Span]:
    """As whole words, whatever their case, accents, hyphens and spaces."""
    folded, key = Folded(text), Folded(words).text.strip()
    if not any(map(str.isalnum, key)):
        return []
    starts = (match.start() for match in re.finditer(f"(?={re.escape(key)})", folded.text))
    spans = [(folded.original_offset(start), folded.original_offset(start + len(key))) for start in starts]
    whole = [span for span in spans if all(_is_word_boundary(text, end) for end in span)]
    fused = (span for span in spans if all(_is_word_boundary(text, end) or _is_fused(text, end) for end in span))
    return [(start, end) for start, end in whole or fused if start < end][:MAX_MENTIONS]


def _is_word_boundary(text: str, offset: int) -> bool:
    """Letters with no case count as words of their own, since Chinese and Japanese have no spaces."""
    neighbours = text[offset - 1 : offset + 1] if offset else ""
    return sum(each.islower() or each.isupper() or each.isdecimal() for each in neighbours) < 2


def _is_fused(text: str, offset: int) -> bool:
    """Papers lose the space before a citation or after a heading: "nerve12", "ratsThe". Not so "p53" or "NaCl"."""
    return bool(re.fullmatch(r"[a-z]{3}[A-Z0-9]", text[max(offset - 3, 0) : offset + 1]))
