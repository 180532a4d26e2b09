"""How good some mentions are, beside the curators', as plain JSON. Importable without torch."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ml.agreement.consensus import place_of
from ml.markup import Mention
from ml.relations.bootstrap import DRAWS, interval
from ml.relations.comparison import MIN_DROP
from ml.relations.outcomes import MIN_POSITIVES
from ml.text.tagger.cases import Case

# Validation must hold this many mentions before it can show that a tagger beats the vocabulary.
MIN_MENTIONS = 10
MEASURES = ("precision", "recall", "f1")

MentionsPerCase = Sequence[Sequence[Mention]]


def corrections(marked: Sequence[Mention], gold: Sequence[Mention]) -> int:
    """The mentions that a curator must add, delete, resize or retype. A resize swallows the mentions under it."""
    there, wanted = set(map(place_of, marked)), set(map(place_of, gold))
    missing = sorted(wanted - there)
    for spans, kind in missing:
        under = {each for each in there if each[0][0][0] < spans[-1][1] and spans[0][0] < each[0][-1][1]}
        if not under & wanted:
            there -= under
        there.add((spans, kind))
    return len(missing) + len(there - wanted)


def _figures(found: int, called: int, support: int) -> dict[str, float | None]:
    return {
        "precision": found / called if called else None,
        "recall": found / support if support else None,
        "f1": 2 * found / (called + support) if called + support else None,
        "support": support,
    }


def mention_metrics(cases: Sequence[Case], marks: MentionsPerCase) -> dict[str, Any]:
    """A mention is found if its spans and its type are exactly right."""
    found, called, support = Counter[str](), Counter[str](), Counter[str]()
    for case, marked in zip(cases, marks, strict=True):
        ours, gold = set(map(place_of, marked)), set(map(place_of, case.gold))
        for counter, places in ((found, ours & gold), (called, ours), (support, gold)):
            counter.update(kind for _, kind in places)
    return {
        **_figures(found.total(), called.total(), support.total()),
        "corrections": sum(corrections(marked, case.gold) for case, marked in zip(cases, marks, strict=True)),
        "types": {kind: _figures(found[kind], called[kind], support[kind]) for kind in sorted(called | support)},
    }


def _counts(cases: Sequence[Case], marks: MentionsPerCase) -> np.ndarray:
    """For each resample of the documents, the same on every call: mentions found, called and in the gold."""
    documents: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for case, marked in zip(cases, marks, strict=True):
        ours, gold = set(map(place_of, marked)), set(map(place_of, case.gold))
        documents[case.document or case.text] += len(ours & gold), len(ours), len(gold)
    if (count := len(documents)) < 2:
        return np.zeros((0, 3))
    return np.random.default_rng(0).multinomial(count, [1 / count] * count, DRAWS) @ np.array([*documents.values()])


def _draws(cases: Sequence[Case], marks: MentionsPerCase) -> list[dict[str, float | None]]:
    return [_figures(*counts) for counts in _counts(cases, marks).tolist()]


def evaluate(cases: Sequence[Case], marks: MentionsPerCase) -> dict[str, Any]:
    draws = _draws(cases, marks)
    vocabulary = mention_metrics(cases, [case.matches for case in cases])
    return {
        "intervals": {name: interval(draw[name] for draw in draws) for name in MEASURES},
        "tagger": mention_metrics(cases, marks),
        "vocabulary": vocabulary,
        "sentences": len(cases),
    }


def beats_vocabulary(figures: dict[str, Any]) -> bool:
    """From `evaluate` on validation. F1 counts too, since marking nothing needs few corrections and helps nobody."""
    ours, theirs = figures["tagger"], figures["vocabulary"]
    return ours["support"] >= MIN_MENTIONS and ours["corrections"] < theirs["corrections"] and ours["f1"] > theirs["f1"]


def clearly_worse(validation: Sequence[Case], new: MentionsPerCase, old: MentionsPerCase) -> bool:
    """Whether F1 fell by two points or more, and by more than chance. Never on few mentions."""
    now, before = mention_metrics(validation, new), mention_metrics(validation, old)
    if now["support"] < MIN_POSITIVES or before["f1"] - now["f1"] < MIN_DROP:
        return False
    pairs = zip(_draws(validation, new), _draws(validation, old), strict=True)
    bounds = interval((theirs["f1"] or 0) - (ours["f1"] or 0) for ours, theirs in pairs)
    return bounds is not None and bounds[0] > 0
