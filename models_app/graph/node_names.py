"""The node that a name belongs to: by the vocabulary, by standard anatomical synonyms, or else by its spelling."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
from django.conf import settings

from ml.normalize.names import IDENTIFIER, concept_key
from ml.text.vocabulary import VocabularyEntry, term_key

# "miR-155" and "CD133" pass for identifiers, but have several spellings.
_SYMBOL = re.compile(r"[A-Za-z]{2}[^:_|]*")


class _Anatomy(msgspec.Struct, frozen=True):
    spellings: dict[str, str]
    narrowing: list[str]
    synonyms: list[list[str]]


class NodeName(NamedTuple):
    key: str
    # What the vocabulary or the list of synonyms calls it. Without one, its commonest spelling serves.
    preferred: str = ""
    identifier: str = ""


@cache
def _anatomy() -> _Anatomy:
    return msgspec.json.decode((settings.ASSETS / "fixtures/names/anatomy.json").read_bytes(), type=_Anatomy)


@cache
def _respelt() -> re.Pattern[str]:
    return re.compile(
        rf"\b({'|'.join(sorted(_anatomy().spellings, key=len, reverse=True))})s?\b", re.IGNORECASE | re.ASCII
    )


@cache
def _synonyms() -> dict[str, NodeName]:
    return {_form(name): NodeName(_form(names[0]), names[0]) for names in _anatomy().synonyms for name in names}


@lru_cache(maxsize=1 << 16)
def _form(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{3})-(?=[a-z]{3})|\s+", " ", name)
    return concept_key(_respelt().sub(lambda match: _anatomy().spellings[match[1].lower()], spaced))


def standard_name(name: str) -> NodeName:
    form = _form(name)
    return _synonyms().get(form) or NodeName(form)


def synonyms_of(name: str) -> list[str]:
    """The standard anatomical names for the same thing, and the spellings that stand for a word of this one."""
    anatomy, preferred = _anatomy(), standard_name(name).preferred
    listed = next((names for names in anatomy.synonyms if names[0] == preferred), []) if preferred else []
    if not (found := _respelt().search(name)):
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
        """Takes the terms that have a concept other than themselves. A plain list says nothing of synonyms."""
        self._concepts: dict[str, str] = {}
        self._first_terms: dict[str, str] = {}
        self._ambiguous: dict[str, str | None] = {}
        variants = defaultdict(set)
        for entry in entries:
            if entry.ambiguous:
                self._ambiguous[_form(entry.text)] = entry.concept
            elif entry.concept:
                self._concepts[term_key(entry.text)] = entry.concept
                self._first_terms.setdefault(entry.concept, entry.text)
                variants[standard_name(entry.text).key].add(entry.concept)
        # A spelling that could be either of two concepts is neither.
        self._variants = {key: concepts.pop() for key, concepts in variants.items() if len(concepts) == 1}
        self.name = lru_cache(maxsize=1 << 16)(self._name)

    def doubtful_concept(self, words: str) -> str | None:
        """What the vocabulary says that these words may mean, if they may mean something else too."""
        return self._ambiguous.get(_form(words)) if self._ambiguous and term_key(words) not in self._concepts else None

    def _name(self, words: str) -> NodeName:
        """For a mention's concept or, if it has none, its words."""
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
