"""Finding a vocabulary's terms in text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import itemgetter
from types import MappingProxyType
from typing import NamedTuple

import msgspec
from ahocorasick_rs import AhoCorasick, Implementation

from ml.markup import Mention
from ml.text.folding import Folded, even_separators
from ml.text.function_words import FUNCTION_WORDS
from ml.text.minus_signs import with_signs
from ml.text.plurals import PREPOSITION, plurals, singulars

_MAX_ACRONYM_LETTERS = 4
_NON = re.compile(r"\b[Nn]on[-‐‑– ]$")
_NUMBERED = re.compile(r"[-‐‑]\d(?![\d.,]*%)")
_ARTICLE_OR_IE = re.compile(r"a \w|i\.e")


class VocabularyEntry(msgspec.Struct, frozen=True, gc=False):
    text: str
    concept: str | None = None
    type: str = ""
    # It may mean something else, as "V1" may, so it has its concept only where the text confirms it.
    ambiguous: bool = False


class TermMatch(NamedTuple):
    start: int
    end: int
    entry: VocabularyEntry


def term_key(text: str) -> str:
    """Two spellings with the same key are one term. A short acronym keeps its case; a plural is a term of its own."""
    text = with_signs(text)
    return even_separators(text) if _is_acronym(text) else _fold(text)


def candidate_keys(words: str) -> set[str]:
    """The keys of the terms that may match these words as a whole, so that a matcher need be made of those alone."""
    folded = _fold(with_signs(words))
    phrase = PREPOSITION.split(folded, maxsplit=1)[0]
    *modifiers, noun = phrase.split(" ")
    firsts = [[first] for first in singulars(modifiers[0])] if len(modifiers) == 1 else [modifiers]
    forms = {" ".join([*first, last]) + folded[len(phrase) :] for first in firsts for last in singulars(noun)}
    return forms | {term_key(words), term_key(words.removesuffix("s"))}


def _fold(text: str) -> str:
    return Folded(text).text.strip()


def _is_acronym(text: str) -> bool:
    letters = "".join(filter(str.isalpha, text))
    capitalised_word = len(letters) > 1 and letters.istitle() and text.strip().lower() not in FUNCTION_WORDS
    return len(letters) <= _MAX_ACRONYM_LETTERS and letters != letters.lower() and not capitalised_word


def _has_plural(acronym: str) -> bool:
    """The words "As" and "Is" are not the plurals of A and I."""
    return len(acronym.rpartition(" ")[2]) > 1 and f"{acronym}s".lower() not in FUNCTION_WORDS


class Matcher:
    """Finds a vocabulary's terms and their plurals. Of two entries with the same key, the first is used."""

    def __init__(self, entries: Iterable[VocabularyEntry]) -> None:
        listed = [(key, entry) for entry in entries if any(map(str.isalnum, key := term_key(entry.text)))]
        words = [(key, entry) for key, entry in listed if key == key.lower()]
        acronyms = [(key, entry) for key, entry in listed if key != key.lower()]
        self._entries = [entry for _, entry in listed]
        # Listed spellings come first, so that a guessed plural never displaces one.
        self._index = _Index(
            any_case=[*words, *((plural, entry) for key, entry in words for plural in plurals(key))],
            exact_case=[*acronyms, *((f"{key}s", entry) for key, entry in acronyms if _has_plural(key))],
        )

    def find(
        self, text: str, abbreviations: Mapping[str, VocabularyEntry] = MappingProxyType({})
    ) -> tuple[Mention, ...]:
        """The mentions in text order. A document's own abbreviations match by case, and outrank the vocabulary."""
        return tuple(
            Mention(f"m{number}", ((start, end),), entry.type, entry.concept)
            for number, (start, end, entry) in enumerate(self.matches(text, abbreviations), start=1)
        )

    def matches(
        self, text: str, abbreviations: Mapping[str, VocabularyEntry] = MappingProxyType({})
    ) -> list[TermMatch]:
        """As `find`, with the entry behind each mention."""
        text = with_signs(text)
        folded = Folded(text)
        defined = _abbreviation_index(tuple(abbreviations.items())).search(text, folded) if abbreviations else ()
        found = _longest([*defined, *self._index.search(text, folded)])
        if "non " in folded.text:
            found = [match for match in found if not _is_negated(text, match.start)]
        return [_disambiguated(match, found) if match.entry.ambiguous else match for match in found]

    def names_of(self, concept: str | None) -> list[str]:
        return self._names.get(concept, [])

    @cached_property
    def _names(self) -> dict[str | None, list[str]]:
        names: dict[str | None, list[str]] = {}
        for entry in self._entries:
            names.setdefault(entry.concept, []).append(entry.text)
        return names

    def entry_of(self, words: str) -> VocabularyEntry | None:
        """The entry that matches these words as a whole."""
        words = with_signs(words)
        return next(
            (entry for *span, entry in self._index.search(words, Folded(words)) if span == [0, len(words)]), None
        )


def _disambiguated(match: TermMatch, found: list[TermMatch]) -> TermMatch:
    """An ambiguous term keeps its concept only in a sentence with an unambiguous name of that concept."""
    if any(other.entry.concept == match.entry.concept and not other.entry.ambiguous for other in found):
        return match
    return match._replace(entry=msgspec.structs.replace(match.entry, concept=None))


class _Index:
    def __init__(
        self, *, any_case: list[tuple[str, VocabularyEntry]], exact_case: list[tuple[str, VocabularyEntry]]
    ) -> None:
        self._any_case = dict(reversed(any_case))
        self._exact_case = dict(reversed(exact_case))
        self._cased = set(map(_fold, self._exact_case))
        self._patterns = list({*self._any_case, *self._cased} - {""})
        # The default is quicker to search but slower to build, and each paper's abbreviations get an index.
        kind = None if any_case else Implementation.NoncontiguousNFA
        self._automaton = AhoCorasick(self._patterns, implementation=kind)

    def search(self, text: str, folded: Folded) -> Iterator[TermMatch]:
        # Padded, so that every hit has a character on each side. Most hits have a space there.
        padded = f" {folded.text} "
        # With overlaps, since the longest hit may end inside a word and hide a shorter, whole one.
        for number, left, right in self._automaton.find_matches_as_indexes(folded.text, overlapping=True):
            if (padded[left] != " " and _is_one_word(padded[left : left + 2])) or (
                padded[right + 1] != " " and _is_one_word(padded[right : right + 2])
            ):
                continue
            start, end = folded.original_span(left, right)
            pattern = self._patterns[number]
            entry = self._exact_case.get(even_separators(text[start:end])) if pattern in self._cased else None
            if (entry := entry or self._any_case.get(pattern)) and not _is_false_match(text, end, entry):
                yield TermMatch(start, end, entry)


def _is_false_match(text: str, end: int, entry: VocabularyEntry) -> bool:
    """As when "IL-6" is read as IL, "a vitamin a day" as vitamin A, or "the nerve i.e." as nerve I."""
    if not entry.text[-1].isupper():
        return False
    if entry.text[-2:] in (" A", " I"):
        return bool(_ARTICLE_OR_IE.match(text, end - 1))
    return entry.text.isupper() and entry.text.isalpha() and bool(_NUMBERED.match(text, end))


def _is_negated(text: str, start: int) -> bool:
    """As small cell lung cancer is in "non-small cell lung cancer"."""
    return bool(_NON.search(text, max(start - 4, 0), start))


@lru_cache(maxsize=16)
def _abbreviation_index(abbreviations: tuple[tuple[str, VocabularyEntry], ...]) -> _Index:
    """Cached, because every sentence of a document brings the same ones."""
    listed = [(even_separators(short), entry) for short, entry in abbreviations]
    plural = [(f"{short}s", entry) for short, entry in listed]
    # "DRGs" defines DRG, but "Cs" does not define C.
    singular = [(short.removesuffix("s"), entry) for short, entry in listed if len(short) > 2 and short[-2].isupper()]
    return _Index(any_case=[], exact_case=[*listed, *plural, *singular])


def _is_one_word(two_characters: str) -> bool:
    # Not isalnum, which counts superscript citations.
    return two_characters.isalpha() or all(each.isalpha() or each.isdecimal() for each in two_characters)


def _longest(matches: list[TermMatch]) -> list[TermMatch]:
    """Where matches overlap, the longest wins, and then the earliest."""
    if all(first.end <= second.start for first, second in pairwise(matches)):
        return matches
    kept: list[TermMatch] = []
    taken: set[int] = set()
    for match in sorted(matches, key=lambda match: (match.start - match.end, match.start)):
        if taken.isdisjoint(covered := range(match.start, match.end)):
            taken.update(covered)
            kept.append(match)
    return sorted(kept, key=itemgetter(0))
