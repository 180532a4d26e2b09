"""Finding a vocabulary's terms in text."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

import msgspec
from ahocorasick_rs import AhoCorasick

from ml.markup import Mention
from ml.text.folding import Folded, even_separators
from ml.text.plurals import plurals

_MOST_ACRONYM_LETTERS = 4


class Entry(msgspec.Struct, frozen=True, gc=False):
    text: str
    concept: str | None = None
    type: str = ""


class Match(NamedTuple):
    start: int
    end: int
    entry: Entry


def term_key(text: str) -> str:
    """Two spellings with the same key are one term. A short acronym keeps its case; a plural is a term of its own."""
    return even_separators(text) if _is_acronym(text) else _fold(text)


def _fold(text: str) -> str:
    return Folded(text).text.strip()


def _is_acronym(text: str) -> bool:
    letters = "".join(filter(str.isalpha, text))
    capitalised_word = len(letters) > 1 and letters.istitle()
    return len(letters) <= _MOST_ACRONYM_LETTERS and letters != letters.lower() and not capitalised_word


class Matcher:
    """Of two entries with the same key, the first is used."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        listed = [(key, entry) for entry in entries if any(map(str.isalnum, key := term_key(entry.text)))]
        words = [(key, entry) for key, entry in listed if key == key.lower()]
        acronyms = [(key, entry) for key, entry in listed if key != key.lower()]
        # Listed spellings come first, so that a guessed plural never displaces one.
        self._index = _Index(
            any_case=[*words, *((plural, entry) for key, entry in words for plural in plurals(key))],
            exact_case=[*acronyms, *((f"{key}s", entry) for key, entry in acronyms if len(key) > 1)],
        )

    def find(self, text: str, abbreviations: Mapping[str, Entry] = MappingProxyType({})) -> tuple[Mention, ...]:
        """The mentions in text order. A document's own abbreviations match by case, and outrank the vocabulary."""
        return tuple(
            Mention(f"m{number}", ((start, end),), entry.type, entry.concept)
            for number, (start, end, entry) in enumerate(self.matches(text, abbreviations), start=1)
        )

    def matches(self, text: str, abbreviations: Mapping[str, Entry] = MappingProxyType({})) -> list[Match]:
        """As `find`, with the entry behind each mention."""
        folded = Folded(text)
        defined = _abbreviation_index(tuple(abbreviations.items())).search(text, folded) if abbreviations else ()
        return _longest([*defined, *self._index.search(text, folded)])


class _Index:
    def __init__(self, *, any_case: list[tuple[str, Entry]], exact_case: list[tuple[str, Entry]]) -> None:
        self._any_case = dict(reversed(any_case))
        self._exact_case = dict(reversed(exact_case))
        self._patterns = list({*self._any_case, *map(_fold, self._exact_case)} - {""})
        self._automaton = AhoCorasick(self._patterns)

    def search(self, text: str, folded: Folded) -> Iterator[Match]:
        # With overlaps, since the longest hit may end inside a word and hide a shorter, whole one.
        for pattern, left, right in self._automaton.find_matches_as_indexes(folded.text, overlapping=True):
            if _inside_word(folded.text, left) or _inside_word(folded.text, right):
                continue
            start, end = folded.original_offset(left), folded.original_offset(right)
            entry = self._exact_case.get(even_separators(text[start:end]))
            if entry := entry or self._any_case.get(self._patterns[pattern]):
                yield Match(start, end, entry)


@lru_cache(maxsize=16)
def _abbreviation_index(abbreviations: tuple[tuple[str, Entry], ...]) -> _Index:
    """Cached, because every sentence of a document brings the same ones."""
    listed = [(even_separators(short), entry) for short, entry in abbreviations]
    plural = [(f"{short}s", entry) for short, entry in listed]
    # "DRGs" defines DRG, but "Cs" does not define C.
    singular = [(short.removesuffix("s"), entry) for short, entry in listed if len(short) > 2 and short[-2].isupper()]
    return _Index(any_case=[], exact_case=[*listed, *plural, *singular])


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and _is_word_character(text[offset - 1]) and _is_word_character(text[offset])


def _is_word_character(character: str) -> bool:
    # Not isalnum, which counts superscript citations.
    return character.isalpha() or character.isdecimal()


def _longest(matches: list[Match]) -> list[Match]:
    """Where matches overlap, the longest wins, and then the earliest."""
    taken: set[int] = set()
    kept = []
    for match in sorted(matches, key=lambda match: (match.start - match.end, match.start)):
        if taken.isdisjoint(covered := range(match.start, match.end)):
            taken.update(covered)
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)
