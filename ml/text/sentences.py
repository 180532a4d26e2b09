"""Sentence boundaries in biomedical text."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from ml.markup import Span
from ml.text.line_breaks import SENTENCE_STARTERS, block_starts

if TYPE_CHECKING:
    from nupunkt import PunktSentenceTokenizer

# Units ("min", "ms") are left out: papers give them a full stop only at the end of a sentence.
_ABBREVIATIONS = """
    al approx ca cf e.g eg etc i.e ie incl resp viz vs v.s
    eq eqs fig figs ref refs suppl tab vol pp
    b.i.d b.w i.a i.c i.c.v i.d i.m i.n i.p i.t i.v o.d p.i p.o q.d q.i.d s.c t.i.d a.m p.m
    s.d s.e s.e.m c.i sp spp ssp subsp var cv
    co corp dept dr drs inc jr ltd m.d mr mrs ph.d prof st u.k u.s u.s.a
    jan feb apr aug sep sept oct nov dec
"""

_NUMBERS = r"\d{1,3}(?:[,–−-]\s?\d{1,3}){0,30}"
_CITATION = re.compile(
    rf"""(?<=[^\W\d_]{{2}}\.|.[)\]%]\.){_NUMBERS}(?=\s+[A-Z])
    | (?<=[.?!])(?:(?:\s?\[{_NUMBERS}\][,–-]?){{1,30}}|\({_NUMBERS}\)|[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹,˒⁻–-]*)(?=\s*[A-Z]|\s*$)
    """,
    re.VERBOSE,
)
_SYMBOL_AFTER_STOP = re.compile(r"\. [a-z](?=[a-z]{0,3}[A-Z\d])")
# Punkt takes the letter in "vitamin D." for an initial.
_STOP_AFTER_LETTER = re.compile(
    rf"""(\b(?i:class|factor|grade|group|hepatitis|panel|phase|stage|substance|type|vitamin)\s[A-Z])\.(?=\s+[A-Z])
    | (\b(?<!\.)[A-Za-z])\.(?=\s+(?:{"|".join(map(str.title, sorted(SENTENCE_STARTERS)))})\b)""",
    re.VERBOSE,
)
# These are words too, and abbreviations only before a number.
_NUMBERED = re.compile(r"\b(nos?|cat|ver|p)\.(?=\s+(?:[A-Z]{0,3}[#\d]|no\.))", re.IGNORECASE)
# The patterns above are tried at every character. These quicker ones look only at full stops, and run first.
_MAYBE_LETTER = re.compile(r"\.(?<=\b[A-Za-z]\.)\s+[A-Z]")
_MAYBE_NUMBERED = re.compile(r"\.(?<=[oOsStTrRpP]\.)\s+(?i:[A-Z]{0,3}[#\d]|no\.)")
_MAYBE_CITATION = re.compile(r"[.?!](?:(?<!\d\.)\d|\s?\[|[(⁰¹²³⁴-⁹])")


def split_sentences(text: str) -> list[Span]:
    """The sentences in order, without the white space round them. Every other character is in exactly one."""
    return list(sentence_spans(text))


def sentence_spans(text: str) -> Iterator[Span]:
    """As `split_sentences`, a paragraph at a time, so that a caller can show progress."""
    for left, right in pairwise([*block_starts(text), len(text)]):
        starts = [left + offset for offset in _sentence_starts(text[left:right])]
        spans = (_trim(text, start, end) for start, end in pairwise([*starts, right]))
        yield from ((start, end) for start, end in spans if start < end)


def _sentence_starts(block: str) -> Iterator[int]:
    yield 0
    for start, end in list(_tokenizer().span_tokenize(_masked_for_punkt(block)))[1:]:
        # A stray bracket or number belongs to the sentence before it.
        if any(map(str.isalpha, block[start:end])):
            yield start


def _masked_for_punkt(block: str) -> str:
    """Text of the same length, without what misleads Punkt."""
    if not block.isprintable():
        block = re.sub(r"[^\S ]", " ", block)
    block = _SYMBOL_AFTER_STOP.sub(lambda match: match[0].upper(), block)
    if _MAYBE_LETTER.search(block):
        block = _STOP_AFTER_LETTER.sub(r"\1\2!", block)
    if _MAYBE_NUMBERED.search(block):
        block = _NUMBERED.sub(lambda match: match[0] if match[1] == "NO" else f"{match[1]} ", block)
    return _CITATION.sub(lambda match: " " * len(match[0]), block) if _MAYBE_CITATION.search(block) else block


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())


@cache
def _tokenizer() -> "PunktSentenceTokenizer":
    from nupunkt import PunktParameters, PunktSentenceTokenizer

    # The bundled model was learnt from legal text, and takes "cancer", "arteritis" and "SS" for abbreviations.
    parameters = PunktParameters(abbrev_types=set(_ABBREVIATIONS.split()), sent_starters=set(SENTENCE_STARTERS))
    return PunktSentenceTokenizer(parameters, include_common_abbrevs=False)
