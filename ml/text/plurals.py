"""The plurals of a term. Generating a form that nobody writes does no harm, unless it happens to be another word."""

import re

from ml.text.function_words import FUNCTION_WORDS

_LATIN = {
    "us": "i",
    "um": "a",
    "ion": "ia",
    "a": "ae",
    "is": "es",
    "ex": "ices",
    "ix": "ices",
    "nx": "nges",
    "men": "mina",
    "oma": "omata",
    "ans": "antes",
    "corpus": "corpora",
    "foot": "feet",
    "tooth": "teeth",
}
# What tells one of a series from the others: "nerve I", "factor VIII", "vitamin A", "complex Ia".
_DESIGNATION = re.compile(r"..?|x{0,3}(?:ix|iv|v?i{0,3})[ab]?")
PREPOSITION = re.compile(r" (?:of|to|in) ")
_LATIN_ENDINGS = tuple(_LATIN)


def plurals(term: str) -> list[str]:
    """For a lower-case term with single spaces."""
    # "nuclei of the solitary tract": the noun that varies stands before the preposition.
    phrase = PREPOSITION.split(term, maxsplit=1)[0]
    *modifiers, noun = phrase.split(" ")
    if not noun.isalpha() or _DESIGNATION.fullmatch(noun):
        return []
    nouns = (form for form in (_regular(noun), *_latin(noun)) if form not in FUNCTION_WORDS)
    forms = [" ".join([*modifiers, form]) for form in nouns]
    if len(modifiers) == 1:  # "rami communicantes"
        forms += [f"{first} {second}" for first in _latin(modifiers[0]) for second in _latin(noun)]
    return [form + term[len(phrase) :] for form in forms]


def singulars(noun: str) -> set[str]:
    """The noun, and every word that `plurals` could have made it from."""
    endings = (("", "s"), ("", "es"), ("y", "ies"), *_LATIN.items())
    return {noun} | {noun.removesuffix(plural) + ending for ending, plural in endings if noun.endswith(plural)}


def _regular(noun: str) -> str:
    if noun.endswith(("s", "x", "z", "sh")) or (noun.endswith("ch") and noun != "stomach"):
        return f"{noun}es"
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{noun[:-1]}ies"
    return f"{noun}s"


def _latin(noun: str) -> list[str]:
    if len(noun) < 4 or not noun.endswith(_LATIN_ENDINGS):
        return []
    return [noun.removesuffix(ending) + plural for ending, plural in _LATIN.items() if noun.endswith(ending)]
