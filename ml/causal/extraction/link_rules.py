"""Corrects the pair model's links in constructions that its corpora seldom have: chains, comparators and settings."""

import re
from collections.abc import Mapping, Sequence

from ml.causal.wording import cues
from ml.markup import Span

Pair = tuple[Span, Span]

_RELATIVE_CLAUSE = re.compile(r"(?: \([^()]*\))?,? (?:which|that)\b(?P<rest>[^,;]*(?:, in turn,[^,;]*)?)")
_MODIFIES = re.compile(r"\)?[-‐‑–](?:associated|related|induced|mediated|derived|treated)\b")
_COMPARED = re.compile(
    r"(?:compar(?:ed|ison) (?:to|with)|(?<!rather )than|versus|vs\.?|conversely to)"
    r"(?: (?:that|those|in|of|the|patients|subjects|with))* $",
    re.IGNORECASE,
)
_AMONG = re.compile(r"\b(?:in|among) $", re.IGNORECASE)
_PEOPLE_WITH = re.compile(
    r"\b(?:patients?|subjects|individuals|people|women|men|those) with(?: \w+ (?:and|or))? $", re.IGNORECASE
)
_PEOPLE = re.compile(r"(?: \(\w+\))?[ -](?:patients?|subjects|group)\b")
# How many characters before a phrase are searched for a cue.
_MAX_CUE_LENGTH = 50


def apply_link_rules(text: str, pairs: Mapping[Pair, float], diseases: Sequence[Span]) -> dict[Pair, float]:
    """`pairs` and the result give the confidence of each (cause, effect)."""
    kept: dict[Pair, float] = {}
    for (cause, effect), confidence in pairs.items():
        if not _is_comparator_or_modifier(text, cause, effect):
            pair = _direct_cause(text, cause, effect, pairs), effect
            kept[pair] = max(confidence, kept.get(pair, 0))
    # In "A lessens B in patients with D", D is only the setting, unless it is A's surest link.
    phrases = {each for pair in kept for each in pair}
    settings = {each for each in phrases if _is_preceded_by(_PEOPLE_WITH, text, each) or _PEOPLE.match(text, each[1])}
    settings |= {each for each in diseases if _is_preceded_by(_AMONG, text, each)}
    others = {pair: confidence for pair, confidence in kept.items() if not set(pair) & {*settings, *diseases}}
    return {
        pair: confidence
        for pair, confidence in kept.items()
        if not set(pair) & settings or all(others[other] <= confidence for other in others if set(pair) & set(other))
    }


def _direct_cause(text: str, cause: Span, effect: Span, pairs: Mapping[Pair, float]) -> Span:
    """The cause of C in "A causes B, which causes C" is B."""
    for middle in sorted((other for one, other in pairs if one == cause and cause < other < effect), reverse=True):
        clause = _RELATIVE_CLAUSE.match(text, middle[1], effect[0])
        words = clause["rest"].lower().split() if clause else []
        if "by" not in words and (cues.CAUSAL_VERBS.keys() & words or cues.FORWARD.search(" ".join(words))):
            return middle
    return cause


def _is_comparator_or_modifier(text: str, cause: Span, effect: Span) -> bool:
    """True for A and B in "A, compared with B, reduces pain" and in "A reduces B-related pain"."""
    compared = _is_preceded_by(_COMPARED, text, cause) or _is_preceded_by(_COMPARED, text, effect)
    return compared or bool(_MODIFIES.match(text, max(cause, effect)[1]))


def _is_preceded_by(pattern: re.Pattern[str], text: str, phrase: Span) -> bool:
    return bool(pattern.search(text, max(phrase[0] - _MAX_CUE_LENGTH, 0), phrase[0]))
