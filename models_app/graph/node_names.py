"""Which node a name belongs to: by the vocabulary, by standard anatomical synonyms, or else by its spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
from django.conf import settings

from ml.entities import IDENTIFIER
from ml.normalize.names import concept_key
from ml.text.vocabulary import VocabularyEntry, term_key

# "miR-155" and "CD133" look like identifiers, but have several spellings, so they are normalised as names are.
_SYMBOL = re.compile(r"[A-Za-z]{2}[^:_|]*")


class _Anatomy(msgspec.Struct, frozen=True):
    spellings: dict[str, str]
    narrowing: list[str]
    synonyms: list[list[str]]


class NodeName(NamedTuple):
    # Names of one type that have the same key are one node.
    key: str
    # The name in the vocabulary or the list of synonyms. If it is empty, the node shows its commonest spelling.
    preferred: str = ""
    identifier: str = ""


@cache
def _anatomy() -> _Anatomy:
    return msgspec.json.decode((settings.ASSETS / "fixtures/names/anatomy.json").read_bytes(), type=_Anatomy)


@cache
def _variant_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"\b({'|'.join(sorted(_anatomy().spellings, key=len, reverse=True))})s?\b", re.IGNORECASE | re.ASCII
    )


@cache
def _synonyms() -> dict[str, NodeName]:
    return {
        _spelling_key(name): NodeName(_spelling_key(names[0]), names[0])
        for names in _anatomy().synonyms
        for name in names
    }


@lru_cache(maxsize=1 << 16)
def _spelling_key(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})|\s+", " ", name)
    return concept_key(_variant_pattern().sub(lambda match: _anatomy().spellings[match[1].lower()], spaced))


def standard_name(name: str) -> NodeName:
    key = _spelling_key(name)
    return _synonyms().get(key) or NodeName(key)


def synonyms_of(name: str) -> list[str]:
    """The standard anatomical names for the same thing, and the spellings that stand for a word of this one."""
    anatomy, preferred = _anatomy(), standard_name(name).preferred
    listed = next((names for names in anatomy.synonyms if names[0] == preferred), []) if preferred else []
    if not (found := _variant_pattern().search(name)):
        return listed
    usual = anatomy.spellings[found[1].lower()]
    others = [usual, *(each for each, meaning in anatomy.spellings.items() if meaning == usual)]
    return [*listed, *(name[: found.start()] + each + name[found.end() :] for each in others)]


def broader_names(name: str) -> list[str]:
    """For "left cervical vagus": "cervical vagus" and "vagus"."""
    first, _, rest = name.partition(" ")
    return [rest, *broader_names(rest)] if rest and first.lower() in _anatomy().narrowing else []


class NameResolver:
    def __init__(self, entries: Iterable[VocabularyEntry]) -> None:
        """Give it only the terms whose concept differs from their text. The others say nothing about synonyms."""
        self._concepts: dict[str, str] = {}
        self._first_terms: dict[str, str] = {}
        self._ambiguous: dict[str, str | None] = {}
        variants = defaultdict(set)
        for entry in entries:
            if entry.ambiguous:
                self._ambiguous[_spelling_key(entry.text)] = entry.concept
            elif entry.concept:
                self._concepts[term_key(entry.text)] = entry.concept
                self._first_terms.setdefault(entry.concept, entry.text)
                variants[standard_name(entry.text).key].add(entry.concept)
        # A spelling that fits two concepts is linked to neither.
        self._variants = {key: concepts.pop() for key, concepts in variants.items() if len(concepts) == 1}
        self.resolve = lru_cache(maxsize=1 << 16)(self._resolve)

    def ambiguous_concept(self, words: str) -> str | None:
        """The concept for which the vocabulary lists these words as an ambiguous synonym, if it does."""
        return (
            self._ambiguous.get(_spelling_key(words))
            if self._ambiguous and term_key(words) not in self._concepts
            else None
        )

    def _resolve(self, words: str) -> NodeName:
        """`words` is a mention's concept or, if it has none, its text."""
        # Twice, since "vagus" may point at "vagus nerve", and that at an identifier.
        for _ in range(2):
            if not IDENTIFIER.fullmatch(words):
                words = self._concepts.get(term_key(words)) or self._variants.get(standard_name(words).key, words)
        if IDENTIFIER.fullmatch(words):
            return NodeName(
                concept_key(words) if _SYMBOL.fullmatch(words) else f"#{words}", self._first_terms.get(words, ""), words
            )
        standard = standard_name(words)
        return standard._replace(preferred=words) if words in self._first_terms else standard
