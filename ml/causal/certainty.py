"""How firmly a sentence states that one thing causes another."""

import re
from collections.abc import Sequence

from ml.causal.findings import Certainty
from ml.markup import Span

_CAUSAL = re.compile(r"\b(caus|induc|lead|led\b|due to|result|secondary to|trigger|because|reduc|increas|affect)", re.I)
_ASSOCIATIVE = re.compile(r"\b(associat|correlat|link|predict|risk factor)", re.I)
_NEGATION = re.compile(r"\b(not|no|never|neither|nor|cannot|failed to|unlikely)\b|n't", re.I)
_HEDGE = re.compile(r"\b(may|might|could|possibl|suggest|likely|suspect|whether)")


def certainty_of(text: str, cause: Span, effect: Span, others: Sequence[Span] = ()) -> Certainty:
    for start, end in (cause, effect, *others):
        text = text[:start] + " " * (end - start) + text[end:]
    if _NEGATION.search(text):
        return Certainty.NEGATED
    if _ASSOCIATIVE.search(text) or not _CAUSAL.search(text):
        return Certainty.ASSOCIATIVE
    return Certainty.HEDGED if _HEDGE.search(text) else Certainty.ASSERTED


def has_cue(text: str) -> bool:
    return bool(_CAUSAL.search(text) or _ASSOCIATIVE.search(text))
