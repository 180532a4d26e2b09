"""How good some mentions are, beside the curators', as plain JSON. Importable without torch."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ml.agreement.consensus import place_of
from ml.markup import Mention
from ml.text.tagger.cases import Case

# Validation must hold this many mentions before it can show that a tagger beats the vocabulary.
MIN_MENTIONS = 10

Marks = Sequence[Sequence[Mention]]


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


def figures_of(cases: Sequence[Case], marks: Marks) -> dict[str, Any]:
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


def evaluate(cases: Sequence[Case], marks: Marks) -> dict[str, Any]:
    return {
        "tagger": figures_of(cases, marks),
        "vocabulary": figures_of(cases, [case.matches for case in cases]),
        "sentences": len(cases),
    }


def beats_vocabulary(figures: dict[str, Any]) -> bool:
    """From `evaluate` on validation. F1 counts too, since marking nothing needs few corrections and helps nobody."""
    ours, theirs = figures["tagger"], figures["vocabulary"]
    return ours["support"] >= MIN_MENTIONS and ours["corrections"] < theirs["corrections"] and ours["f1"] > theirs["f1"]
