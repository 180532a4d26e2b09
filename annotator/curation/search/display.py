"""Prepares a search hit for the Corpus page, with the matching words in bold."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.utils.html import format_html
from django.utils.safestring import mark_safe

from annotator.curation.display import TextPieces, attribute_words, display_markup
from annotator.curation.search.hits import Hit
from ml.schema import Schema
from ml.text.folding import Folded


def display_hit(hit: Hit, schema: Schema, words: Sequence[str]) -> dict[str, Any]:
    text = hit.sentence.text
    works = [(each, display_markup(text, each.markup, schema)) for each in hit.annotations]
    gold = None if hit.gold is None else display_markup(text, hit.gold, schema)
    pieces = (gold or (works[0][1] if works else display_markup(text, hit.sentence.start, schema))).pieces
    return {
        "hit": hit,
        "paper": attribute_words(hit.attributes),
        "pieces": _with_bold(pieces, _found_at(text, words)),
        # Gold with no verdict equals the annotations, so it is not shown twice.
        "gold": gold if hit.verdict or not works else None,
        "works": [{"revision": each, "shown": shown, "differs": shown.pieces != pieces} for each, shown in works],
    }


def _found_at(text: str, words: Sequence[str]) -> set[int]:
    folded = Folded(text)
    spans = (match.span() for word in words for match in re.finditer(re.escape(word), folded.text))
    return {offset for span in spans for offset in range(*map(folded.original_offset, span))}


def _with_bold(pieces: TextPieces, found: set[int]) -> TextPieces:
    drawn: TextPieces = []
    start = 0
    for piece, marked in pieces:
        runs = groupby(enumerate(piece, start), key=lambda each: each[0] in found)
        parts = (format_html("<b>{}</b>" if bold else "{}", "".join(c for _, c in run)) for bold, run in runs)
        drawn.append((mark_safe("".join(parts)), marked))
        start += len(piece)
    return drawn
