"""When two names mean one thing. A missed merge leaves two true nodes; a wrong one makes a false claim.

So every rule is about spelling, and none is about likeness: one letter tells "ileum" from "ilium". Numbers, letters,
signs and modifiers always count.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from ml.normalize.spelling import american, singular
from ml.text.abbreviations import short_key
from ml.text.folding import Folded
from ml.text.minus_signs import MINUS, with_signs
from ml.text.vocabulary import term_key

POSSESSIVE = r"['’`´′ʼ]"
LETTERS = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u00ad])*"

_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_TYPE = rf"(?i:\btype[ -](?:{'|'.join(_NUMERALS)})\b)"
_TYPES = {f"type {numeral}": f"type{number}" for number, numeral in enumerate(_NUMERALS, 1)}
_BETWEEN = r"[ \-‐‑‒–−_]"
_TOKEN = re.compile(
    rf"{_TYPE}|\ba (?=\w)|{LETTERS}(?:{POSSESSIVE}[sS]?(?!\w))?|\d+(?:\.\d+)?"
    # A separator between two numbers counts, as does a number's own sign: "T1-2" is not "T12", nor "-308" "308".
    rf"|(?<=\d){_BETWEEN}(?=\d)|(?<![^\s(])[-−](?=\d)|(?<=\d){POSSESSIVE}(?!s)"
    rf"|\([+{MINUS}]\)|[+{MINUS}±<>≤≥=*%↑↓/,;:.()\[\]]"
)
_NOT_ACRONYM = re.compile(rf"\d{_BETWEEN}\d|^[-−]")
_TYPE_LAST = re.compile(rf"(.+?),? ({_TYPE}|(?i:type)[ -]\d+[A-Za-z]?)")


@lru_cache(maxsize=1 << 17)
def name_key(name: str) -> str:
    """A key that ignores case, hyphens, plurals, possessives, accents and British spelling. Acronyms keep case."""
    short = "".join(map(_greek_spelt_out, short_key(with_signs(name))))
    if short.isalnum() and term_key(short) != term_key(short).lower() and not _NOT_ACRONYM.search(name):
        return short
    return any_case_key(name) or name


def any_case_key(name: str) -> str:
    """As `name_key`, but an acronym loses its case too."""
    return "".join(key for _, _, key in keyed_words(name))


def keyed_words(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and key of each word, number and sign that counts."""
    return ((*token.span(), key) for token in _TOKEN.finditer(with_signs(text)) if (key := word_key(token[0])))


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    if word.lower() == "the":
        return ""
    if word == "a " or not word[0].isalpha():
        return _punctuation_key(word)
    bare = re.sub(rf"{POSSESSIVE}[sS]?$", "", word)
    if " " in bare or "-" in bare:
        return _TYPES.get(Folded(bare).text, "")
    folded = "".join(map(_greek_spelt_out, Folded(short_key(bare)).text))
    is_symbol = len(bare) <= 4 and bare[1:] != bare[1:].lower()
    return folded if is_symbol else american(singular(folded))


def _punctuation_key(mark: str) -> str:
    """Spaces that count become hyphens: "a typical" is not "atypical", nor "1 2" "12"."""
    if re.fullmatch(_BETWEEN, mark):
        return "-"
    if re.fullmatch(POSSESSIVE, mark):
        return "'"
    return mark[1] if mark in ("(+)", f"({MINUS})") else mark


def _greek_spelt_out(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower() if "α" <= letter <= "ω" else letter


def usual_order(name: str) -> str:
    """For "loss of weight" and "diabetes type 2": "weight loss" and "type 2 diabetes"."""
    parts = name.split(" of ")
    if len(parts) == 2:
        return " ".join(reversed(parts))
    typed = _TYPE_LAST.fullmatch(name) if len(parts) == 1 else None
    return f"{typed[2]} {typed[1]}" if typed else name


def concept_key(name: str) -> str:
    """Names with one key are one node, in every graph."""
    return name_key(usual_order(name))
