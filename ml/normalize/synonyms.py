"""Which of an ontology's synonyms may mean something else. UBERON gives "V1" and "tract" to one concept each."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ml.normalize.names import concept_key, word_key
from ml.text.folding import Folded
from ml.text.function_words import FUNCTION_WORDS
from ml.text.vocabulary import VocabularyEntry, term_key

# A symbol this short has several meanings in any field, whatever an ontology says.
_LONGEST_SYMBOL = 2
# Enough letters to recognise a word in Latin, or as an adjective: "vagal" and "vagus", "nervus" and "nerve".
_STEM = 3
# Words that end the names of this many other concepts name a class, as "motor nucleus" does.
_CLASS_SIZE = 2
# "Cranial nerve VII" and "CN X": a place in a series tells which one is meant.
_NUMBERED = re.compile(r".+[ -](?:[IVX]+|\d+)")


def is_short_symbol(text: str) -> bool:
    return sum(map(str.isalnum, text)) <= _LONGEST_SYMBOL


class AmbiguityChecker:
    def __init__(
        self, names: Sequence[VocabularyEntry], exact: Sequence[VocabularyEntry], related: Sequence[VocabularyEntry]
    ) -> None:
        self._exact_keys: defaultdict[str, set[str | None]] = defaultdict(set)
        self._stems: defaultdict[str | None, set[str]] = defaultdict(set)
        self._endings: defaultdict[tuple[str, ...], set[str | None]] = defaultdict(set)
        for entry in (*names, *exact):
            self._exact_keys[concept_key(entry.text)].add(entry.concept)
            self._stems[entry.concept] |= _stems(entry.text)
        for entry in names:
            words = _words(entry.text.partition(" of ")[0])
            for start in range(len(words)):
                self._endings[words[start:]].add(entry.concept)
        self._exact_owners, self._related_owners = _owners(exact), _owners(related)

    def is_ambiguous_exact(self, entry: VocabularyEntry) -> bool:
        return is_short_symbol(entry.text) or self._exact_owners[term_key(entry.text)] > 1

    def is_ambiguous_related(self, entry: VocabularyEntry) -> bool:
        """A related synonym is unambiguous only if it rewords the concept's exact names, and fits no other concept."""
        if is_short_symbol(entry.text):
            return True
        if owners := self._exact_keys.get(concept_key(entry.text)):
            return entry.concept not in owners
        if self._related_owners[term_key(entry.text)] > 1:
            return True
        if _NUMBERED.fullmatch(entry.text):
            return False
        words = _words(entry.text)
        is_class = len(self._endings.get(words, set()) - {entry.concept}) >= _CLASS_SIZE
        # One word is an acronym, or what is left of a name: "optic", "genu".
        return len(words) == 1 or is_class or not _stems(entry.text) <= self._stems[entry.concept]


def _owners(entries: Sequence[VocabularyEntry]) -> Counter[str]:
    """How many concepts have each spelling."""
    return Counter(key for key, _ in {(term_key(entry.text), entry.concept) for entry in entries})


def _words(name: str) -> tuple[str, ...]:
    return tuple(word_key(word) for word in re.findall(r"\w+", Folded(name).text) if word not in FUNCTION_WORDS)


def _stems(name: str) -> set[str]:
    return {word[:_STEM] for word in _words(name)}
