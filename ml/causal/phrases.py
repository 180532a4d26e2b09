"""From a tagged phrase to the things that it names: the entities that it overlaps, or else its own words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ml.markup import Span

_SEPARATOR = re.compile(
    r"(?:[,;:()\[\]]|(?<=[a-z]{4})/(?=[a-z]{4})|\b(?:and/or|and|n?or|but|as well as|such as|including|mainly"
    r"|particularly|especially|notably|namely)(?![\w-]))"
)
# What follows one of these is where or in whom the thing happens, and not the thing.
_SETTING = re.compile(
    r"(?<![\w-])(?:among|during|despite|that|which|who|when|while|by|via|through|(?<!increase )(?<!decrease )"
    r"(?<!reduction )(?<!changes )(?<!mutations )(?<!defects )(?<!alterations )in|(?<!infection )(?<!treatment )"
    r"(?<!therapy )with(?:out)?)(?![\w-])"
)
_ADJECTIVE = re.compile(r"\b[a-z]{2,}(?:al|ary|ic|ous|ive|ar|ate|ed|ory)\s*$")
_FILLER = (
    r"(?:the|an?|this|these|those|that|their|its|his|her|our|both|either|neither|no|not|any|some|such|other|of|to|in"
    r"|by|with|for|from|on|as|is|are|was|were|be|also|it|they|we|which)"
)
_CORE = re.compile(rf"(?:\W|{_FILLER}\s)*(\w.*?)(?:\s{_FILLER}|[^\w%+])*", re.IGNORECASE | re.DOTALL)
# These name nothing outside their sentence.
_EMPTY = re.compile(
    rf"{_FILLER}|[\d\W]+|.|(?:patient|case|subject|result|finding|stud|factor|condition|disease|disorder|symptom"
    r"|change|effect|process|mechanism|manifestation|complication|cause|risk|feature)(?:s|es|y|ies)?",
    re.IGNORECASE,
)
LONGEST = 8


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def apart(spans: Iterable[Span]) -> list[Span]:
    """In text order. Of two that overlap, the first given stays."""
    kept: list[Span] = []
    for span in spans:
        if not any(overlap(span, other) for other in kept):
            kept.append(span)
    return sorted(kept)


def normalised(text: str, phrase: Span, entities: Sequence[Span]) -> list[Span]:
    """One or more spans for each item of the phrase."""
    spans = []
    for start, end in _items(text, phrase, entities):
        end = next((cut.start() for cut in _outside(_SETTING, text, (start + 3, end), entities)), end)
        spans += [each for each in entities if overlap(each, (start, end))] or _own_words(text, start, end)
    return apart(spans)


def _outside(pattern: re.Pattern[str], text: str, span: Span, entities: Sequence[Span]) -> Iterator[re.Match[str]]:
    return (cut for cut in pattern.finditer(text, *span) if not any(overlap(cut.span(), each) for each in entities))


def _items(text: str, phrase: Span, entities: Sequence[Span]) -> Iterator[Span]:
    start = phrase[0]
    cuts = list(_outside(_SEPARATOR, text, phrase, entities))
    for cut, stop in zip(cuts, [*(each.start() for each in cuts[1:]), phrase[1]], strict=False):
        before, named = text[start : cut.start()], any(overlap((cut.end(), stop), each) for each in entities)
        # "Salivary and lacrimal glands" and "dryness of the eyes and mouth" are one item each.
        if cut[0] in ("and", "or", "and/or", ",") and (_ADJECTIVE.search(before) or (" of " in before and not named)):
            continue
        yield start, cut.start()
        start = cut.end()
    yield start, phrase[1]


def _own_words(text: str, start: int, end: int) -> list[Span]:
    core = _CORE.fullmatch(text, start, end)
    return [core.span(1)] if core and not _EMPTY.fullmatch(core[1]) and len(core[1].split()) <= LONGEST else []


def runs_of(roles: np.ndarray) -> list[tuple[int, int]]:
    """Each stretch of words with one role, as its first word and the one after its last."""
    edges = np.flatnonzero(np.diff(roles, prepend=0, append=0)).tolist()
    return [(first, stop) for first, stop in pairwise(edges) if roles[first]]
