"""How well a name answers a search. A person chooses among the results, so here likeness counts, unlike in names.py."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from os.path import commonprefix
from statistics import fmean
from string import ascii_lowercase

from ml.normalize.names import POSSESSIVE, word_key
from ml.normalize.spelling import variants
from ml.text.folding import Folded
from ml.text.plurals import singulars

_WORD = re.compile(r"[^\W\d_]+|\d+")
_POSSESSIVE = re.compile(rf"{POSSESSIVE}s\b")
_GREEK = re.compile("[α-ω]")
_FILLERS = frozenset(("of", "the", "in", "and", "or", "to", "with"))
# One edit makes a shorter word into too many others, and a longer one has too many edits to look up.
_TYPO_LENGTHS = range(4, 31)
_SHORTEST_STEM = 5
# A word that is this similar counts as found: the same word, its beginning, or one typo away.
_FOUND = 0.8
# A word of the query that a name lacks costs more than a word of the name that the query lacks.
_QUERY_SHARE = 0.6
# The most that two words with one stem can score.
_STEM = 0.9
# These say little, so "Quincke's disease" is close to "Quincke's edema", and "autoimmunity" to "autoimmune disease".
_GENERIC = frozenset(("disease", "diseases", "disorder", "disorders", "syndrome", "syndromes"))
_GENERIC_WEIGHT = 0.4


def search_words(text: str) -> list[str]:
    """The distinct words and numbers by which a name is indexed. "IL6" and "IL-6" have the same."""
    folded = _GREEK.sub(lambda letter: f" {word_key(letter[0])} ", _POSSESSIVE.sub("", Folded(text).text))
    words = list(dict.fromkeys(_WORD.findall(folded)))
    return [word for word in words if word not in _FILLERS] or words


def typos(word: str) -> set[str]:
    """Every word that is one letter away: dropped, added, changed, or swapped with the next."""
    if len(word) not in _TYPO_LENGTHS or not word.isalpha():
        return set()
    found = set()
    for at in range(len(word) + 1):
        left, right = word[:at], word[at:]
        found |= {left + right[1:], left + right[1:2] + right[:1] + right[2:]}
        found.update(left + letter + rest for letter in ascii_lowercase for rest in (right, right[1:]))
    return found - {word}


class QueryWord:
    def __init__(self, text: str, *, is_last: bool) -> None:
        self.text = text
        # Its singular, plural, British and American spellings.
        self.forms = {*singulars(text), *variants(text)} if len(text) > 2 and text.isalpha() else {text}
        # What "hypertensive" shares with "hypertension".
        self.stem = text[: max(_SHORTEST_STEM, len(text) - 3)] if text.isalpha() else text
        self._is_last = is_last
        self.typos: set[str] = set()
        # How many names have it. A rare word says more than "disease" does.
        self.frequency = 0
        self._key = word_key(text)
        self._similarities: dict[str, float] = {}

    @property
    def may_be_prefix(self) -> bool:
        """The last word may be half typed, and so may one that no name has."""
        return self._is_last or (len(self.text) > 2 and not self.frequency)

    @cached_property
    def weight(self) -> float:
        """Read it only once `frequency` is set."""
        return _weight(self.text) / math.log(self.frequency + 8)

    def similarity(self, word: str) -> float:
        if word not in self._similarities:
            self._similarities[word] = self._similarity(word)
        return self._similarities[word]

    def _similarity(self, word: str) -> float:
        if word in self.forms:
            return 1
        if word in self.typos:
            return 0.9
        shared = len(commonprefix([word, self.text]))  # noqa: RUF071 (these are words, not paths)
        if shared and word_key(word) == self._key:
            return 1
        if self.may_be_prefix and shared == len(self.text):
            return _FOUND + 0.1 * shared / len(word)
        return _STEM * math.sqrt(shared / max(len(word), len(self.text))) if shared >= _SHORTEST_STEM else 0


def match(query: Sequence[QueryWord], name: str) -> tuple[float, bool]:
    """A score from 0 to 1, whatever the order of the words, and whether the name has every word of the query."""
    words = search_words(name) or [""]
    table = [[each.similarity(word) for word in words] for each in query]
    found = [max(row) for row in table]
    recall = fmean(found, [each.weight for each in query])
    precision = fmean(list(map(max, zip(*table, strict=True))), list(map(_weight, words)))
    return recall**_QUERY_SHARE * precision ** (1 - _QUERY_SHARE), min(found) >= _FOUND


def _weight(word: str) -> float:
    return _GENERIC_WEIGHT if word in _GENERIC else 1
