"""The word model's features of each word, as hashes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from ml.text.tagger.lexicon import Lexicon, RoleCounts
from ml.text.tagger.phrase_memory import PhraseCounts, PhraseMemory, stem
from ml.text.tagger.tags import Words, WordSpan

STEM, FORM, SHAPE, OUTLINE, END2, END3, END4, END5, START2, START3, START4, START6 = range(12)
# MATCH is the word's place in a vocabulary match, MATCH_TYPE adds the type, and MATCH_HEAD the match's last word.
# KNOWN and KNOWN_TYPE are the same for a remembered phrase, with how reliably curators marked it.
# SPACED says whether a space comes before the word.
MATCH, MATCH_TYPE, MATCH_HEAD, KNOWN, KNOWN_TYPE, SPACED = range(12, 18)
# The lexicon's classes: USE and ROLE in the vocabulary's terms, fine and coarse, and MARKED in the curators' mentions.
USE, ROLE, MARKED = range(18, 21)

# Each feature joins some attributes, of the word itself (0) or of its neighbours.
TEMPLATES: tuple[tuple[tuple[int, int], ...], ...] = (
    (),
    *(((attribute, 0),) for attribute in range(SPACED)),
    *(((STEM, at),) for at in (-3, -2, -1, 1, 2, 3)),
    *(((attribute, at),) for attribute in (OUTLINE, END3, MATCH, KNOWN) for at in (-1, 1)),
    *(((STEM, at), (STEM, at + 1)) for at in (-2, -1, 0, 1)),
    *(((STEM, 0), (attribute, at)) for attribute in (MATCH, KNOWN) for at in (-1, 0, 1)),
    *(((MATCH, 0), (STEM, at)) for at in (-1, 1)),
    ((MATCH, 0), (KNOWN, 0)),
    ((MATCH, 0), (OUTLINE, 0)),
    *(((MATCH, at), (MATCH, at + 1)) for at in (-1, 0)),
    ((MATCH, -1), (MATCH, 0), (MATCH, 1)),
    ((MATCH, 0), (MATCH, 1), (MATCH, 2)),
    ((END2, 0), (MATCH, 1)),
    ((END2, -1), (MATCH, 0)),
    ((OUTLINE, -1), (OUTLINE, 0), (OUTLINE, 1)),
    ((OUTLINE, 0), (SPACED, 0), (SPACED, 1)),
    ((MATCH, -2), (STEM, -1), (OUTLINE, 0)),
    ((KNOWN_TYPE, -2), (STEM, -1), (OUTLINE, 0)),
    ((STEM, 1), (MATCH, 2)),
)
# A template's number is part of its features' hashes in saved models, so new ones go at the end.
LEXICON_TEMPLATES: tuple[tuple[tuple[int, int], ...], ...] = (
    *(((attribute, at),) for attribute in (USE, MARKED) for at in (-1, 0, 1)),
    *(((USE, 0), (MATCH, at)) for at in (-1, 0, 1)),
    *(((MARKED, 0), (MATCH, at)) for at in (0, 1)),
    *(((attribute, 0), (attribute, at)) for attribute in (ROLE, MARKED) for at in (-1, 1)),
    *(((attribute, 0), (OUTLINE, 0)) for attribute in (ROLE, MARKED)),
    *(((ROLE, at), (ROLE, at + 1), (ROLE, at + 2)) for at in (-1, 0)),
    *(((MATCH, 0), (ROLE, 0), (ROLE, at)) for at in (-1, 1)),
    ((MARKED, 0), (USE, 0)),
)
# The furthest neighbour that a template looks at.
_REACH = 3
_MIX = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=2**12)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace")) + 1


@lru_cache(maxsize=2**16)
def _spelling(form: str) -> tuple[int, ...]:
    lower = form.lower()
    shape = "".join(
        "A" if each.isupper() else "a" if each.isalpha() else "0" if each.isdigit() else each for each in form
    )
    affixes = [lower[-size:] for size in (2, 3, 4, 5)] + [lower[:size] for size in (2, 3, 4, 6)]
    return tuple(map(_hash, (stem(form), form, shape[:8], re.sub(r"(.)\1+", r"\1", shape), *affixes)))


def _places(span: WordSpan) -> str:
    """BIOES letters: single, or beginning, inside and end."""
    return "S" if span.stop - span.first == 1 else f"B{'I' * (span.stop - span.first - 2)}E"


def _attributes(words: Words, matches: Iterable[WordSpan], memory: PhraseMemory, without: PhraseCounts) -> np.ndarray:
    table = np.ones((len(words.forms), MARKED + 1), dtype=np.uint64)
    table[:, :MATCH] = [_spelling(form) for form in words.forms]
    table[1:, SPACED] += words.starts[1:] > words.ends[:-1]
    for span in matches:
        head = stem(words.forms[span.stop - 1])
        rows = [(_hash(place), _hash(place + span.type), _hash(place + head)) for place in _places(span)]
        table[span.first : span.stop, MATCH:KNOWN] = rows
    taken: set[int] = set()
    for span, marked, unmarked in sorted(memory.find(words, without), key=lambda each: each[0].first - each[0].stop):
        if taken.isdisjoint(covered := range(span.first, span.stop)):
            taken.update(covered)
            reliability = f"{round(3 * marked / (marked + unmarked))}{marked > 1}"
            known = [
                (_hash(place + reliability), _hash(f"{place}{span.type}{marked > unmarked}")) for place in _places(span)
            ]
            table[span.first : span.stop, KNOWN:SPACED] = known
    return table


def features_of(
    sentences: Sequence[Words],
    matches: Sequence[Sequence[WordSpan]],
    memory: PhraseMemory,
    without: Sequence[PhraseCounts] = (),
    lexicon: Lexicon | None = None,
    own_roles: Sequence[RoleCounts] = (),
) -> np.ndarray:
    """A row for each word, sentence after sentence, and a column for each template. Each sentence must have a word."""
    margin = np.zeros((_REACH, MARKED + 1), dtype=np.uint64)
    tables = [
        _attributes(words, spans, memory, own)
        for words, spans, own in zip(sentences, matches, without or [{}] * len(sentences), strict=True)
    ]
    templates = TEMPLATES
    if lexicon:
        templates += LEXICON_TEMPLATES
        for table, words, roles in zip(tables, sentences, own_roles or [{}] * len(sentences), strict=True):
            classes = (
                (*lexicon.in_vocabulary(word), lexicon.in_mentions(word, roles)) for word in map(stem, words.forms)
            )
            table[:, USE:] = [tuple(map(_hash, each)) for each in classes]
    columns = np.concatenate([margin, *(part for table in tables for part in (table, margin))]).T.copy()
    rows = np.flatnonzero(columns[STEM])
    hashes = np.empty((len(templates), len(rows)), dtype=np.uint64)
    for number, template in enumerate(templates):
        hashes[number] = number + 1
        for attribute, at in template:
            hashes[number] = hashes[number] * _MIX + columns[attribute, rows + at]
    return hashes.T
