"""Scores a tagger's or a vocabulary's mentions against the curators', as plain JSON. Importable without torch."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ml.markup import Mention, place_of
from ml.nn.evaluation import DRAWS, MIN_DROP, MIN_POSITIVES, interval, precision_recall_f1
from ml.text.tagger.cases import Case

# The sentences checked must hold this many mentions before they can show that a tagger beats the vocabulary.
MIN_MENTIONS = 10
MEASURES = ("precision", "recall", "f1")

MentionsPerCase = Sequence[Sequence[Mention]]


def corrections(marked: Sequence[Mention], gold: Sequence[Mention]) -> int:
    """The mentions that a curator must add, delete, resize or retype. A resize absorbs the mentions that it covers."""
    present, wanted = set(map(place_of, marked)), set(map(place_of, gold))
    missing = sorted(wanted - present)
    for spans, kind in missing:
        under = {each for each in present if each[0][0][0] < spans[-1][1] and spans[0][0] < each[0][-1][1]}
        if not under & wanted:
            present -= under
        present.add((spans, kind))
    return len(missing) + len(present - wanted)


def _metrics(found: int, predicted: int, support: int) -> dict[str, float | None]:
    return {**precision_recall_f1(found, predicted, support), "support": support}


def mention_metrics(cases: Sequence[Case], marks: MentionsPerCase) -> dict[str, Any]:
    """A mention is found if its spans and its type are exactly right."""
    found, predicted, support = Counter[str](), Counter[str](), Counter[str]()
    for case, marked in zip(cases, marks, strict=True):
        ours, gold = set(map(place_of, marked)), set(map(place_of, case.gold))
        for counter, places in ((found, ours & gold), (predicted, ours), (support, gold)):
            counter.update(kind for _, kind in places)
    return {
        **_metrics(found.total(), predicted.total(), support.total()),
        "corrections": sum(corrections(marked, case.gold) for case, marked in zip(cases, marks, strict=True)),
        "types": {kind: _metrics(found[kind], predicted[kind], support[kind]) for kind in sorted(predicted | support)},
    }


def _resampled_counts(cases: Sequence[Case], marks: MentionsPerCase) -> np.ndarray:
    """For each resample of the documents, the same on every call: correct, predicted and gold mentions."""
    documents: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for case, marked in zip(cases, marks, strict=True):
        ours, gold = set(map(place_of, marked)), set(map(place_of, case.gold))
        documents[case.document or case.text] += len(ours & gold), len(ours), len(gold)
    if (count := len(documents)) < 2:
        return np.zeros((0, 3))
    return np.random.default_rng(0).multinomial(count, [1 / count] * count, DRAWS) @ np.array([*documents.values()])


def _resampled_metrics(cases: Sequence[Case], marks: MentionsPerCase) -> list[dict[str, float | None]]:
    return [_metrics(*counts) for counts in _resampled_counts(cases, marks).tolist()]


def evaluate(cases: Sequence[Case], marks: MentionsPerCase) -> dict[str, Any]:
    draws = _resampled_metrics(cases, marks)
    vocabulary = mention_metrics(cases, [case.matches for case in cases])
    return {
        "intervals": {name: interval(draw[name] for draw in draws) for name in MEASURES},
        "tagger": mention_metrics(cases, marks),
        "vocabulary": vocabulary,
        "sentences": len(cases),
    }


def beats_vocabulary(figures: dict[str, Any]) -> bool:
    """From `evaluate`. F1 counts too, since marking nothing needs few corrections and helps nobody."""
    ours, theirs = figures["tagger"], figures["vocabulary"]
    return ours["support"] >= MIN_MENTIONS and ours["corrections"] < theirs["corrections"] and ours["f1"] > theirs["f1"]


def clearly_worse(validation: Sequence[Case], new: MentionsPerCase, old: MentionsPerCase) -> bool:
    """Whether F1 fell by two points or more, and by more than chance. Never on few mentions."""
    now, before = mention_metrics(validation, new), mention_metrics(validation, old)
    if now["support"] < MIN_POSITIVES or before["f1"] - now["f1"] < MIN_DROP:
        return False
    pairs = zip(_resampled_metrics(validation, new), _resampled_metrics(validation, old), strict=True)
    bounds = interval((theirs["f1"] or 0) - (ours["f1"] or 0) for ours, theirs in pairs)
    return bounds is not None and bounds[0] > 0
