"""Evening out the spelling of names that are already in lower case. The results are keys, not English."""

import re
from collections.abc import Iterable, Mapping

from ml.text.plurals import plurals

# "DOID:12894" or "D012859", where a concept could also be a name.
IDENTIFIER = re.compile(r"\d+|\S*(?:[:_|]\S*\d|\d{3})\S*")
_PLURAL_ENDINGS = (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ae", "a"))
_DIGRAPH = re.compile(r"[ao]e(?=[a-z]{2})")


def singulars_of(nouns: Iterable[str]) -> dict[str, str]:
    return {plural: noun for noun in nouns for plural in plurals(noun)}


def singular(word: str, irregular: Mapping[str, str]) -> str:
    if word in irregular:
        return irregular[word]
    for ending, stem in _PLURAL_ENDINGS:
        if word.endswith(ending) and len(word) > 4:
            return word.removesuffix(ending) + stem
    return word.removesuffix("s") if len(word) > 3 and not word.endswith(("ss", "us", "is", "'s")) else word


def without_digraphs(words: str) -> str:
    """As in "oesophagus" and "anaemia"."""
    return _DIGRAPH.sub("e", words)


def head_last(words: str) -> str:
    """For "loss of weight": "weight loss"."""
    parts = words.split(" of ")
    return " ".join(reversed(parts)) if len(parts) == 2 else words
