"""Which names mean the same thing. A missed merge leaves two true nodes; a wrong one makes a false claim."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
from django.conf import settings

from ml.text.spelling import IDENTIFIER, head_last, singular, singulars_of, without_digraphs
from ml.text.vocabulary import Entry, term_key

# "brain stem" is "brainstem", but "T1 2" is not "T12".
_SPACE_BETWEEN_WORDS = re.compile(r"(?<=[a-z]{3}) (?=[a-z]{3})")


class _Anatomy(msgspec.Struct, frozen=True):
    irregular_nouns: list[str]
    spellings: dict[str, str]
    narrowing: list[str]
    synonyms: list[list[str]]


class Name(NamedTuple):
    key: str
    # What the vocabulary or the list of synonyms calls it. Without one, its commonest spelling serves.
    preferred: str = ""
    identifier: str = ""


@cache
def _anatomy() -> _Anatomy:
    return msgspec.json.decode((settings.ASSETS / "fixtures/names/anatomy.json").read_bytes(), type=_Anatomy)


@cache
def _singulars() -> dict[str, str]:
    return singulars_of(_anatomy().irregular_nouns)


@cache
def _respelt() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(_anatomy().spellings, key=len, reverse=True))})\b")


@cache
def _synonyms() -> dict[str, Name]:
    return {_form(name): Name(_form(names[0]), names[0]) for names in _anatomy().synonyms for name in names}


@lru_cache(maxsize=1 << 16)
def _form(name: str) -> str:
    """With case, number, British spelling and "X of the Y" evened out. The order of other words is kept."""
    folded = term_key(re.sub(r"(?<=[A-Z]{2})s$", "", name))
    if " " not in folded and folded != folded.lower():
        return folded
    words = " ".join(singular(word, _singulars()) for word in folded.lower().split() if word != "the")
    words = _respelt().sub(lambda match: _anatomy().spellings[match[0]], words)
    return _SPACE_BETWEEN_WORDS.sub("", head_last(without_digraphs(words))) or name


def _standard(name: str) -> Name:
    form = _form(name)
    return _synonyms().get(form) or Name(form)


def broader_names(name: str) -> list[str]:
    """For "left cervical vagus": "cervical vagus" and "vagus"."""
    first, _, rest = name.partition(" ")
    return [rest, *broader_names(rest)] if rest and first.lower() in _anatomy().narrowing else []


class Namer:
    def __init__(self, entries: Iterable[Entry]) -> None:
        """Takes the terms that have a concept other than themselves. A plain list says nothing of synonyms."""
        self._concepts: dict[str, str] = {}
        self._first_terms: dict[str, str] = {}
        variants = defaultdict(set)
        for entry in entries:
            if entry.concept:
                self._concepts[term_key(entry.text)] = entry.concept
                self._first_terms.setdefault(entry.concept, entry.text)
                variants[_standard(entry.text).key].add(entry.concept)
        # A spelling that could be either of two concepts is neither.
        self._variants = {key: concepts.pop() for key, concepts in variants.items() if len(concepts) == 1}
        self.name = lru_cache(maxsize=1 << 16)(self._name)

    def _name(self, words: str) -> Name:
        """For a mention's concept or, if it has none, its words."""
        # Twice, since "vagus" may point at "vagus nerve", and that at an identifier.
        for _ in range(2):
            if not IDENTIFIER.fullmatch(words):
                words = self._concepts.get(term_key(words)) or self._variants.get(_standard(words).key, words)
        if IDENTIFIER.fullmatch(words):
            return Name(f"#{words}", self._first_terms.get(words, ""), words)
        standard = _standard(words)
        return standard._replace(preferred=words) if words in self._first_terms else standard
