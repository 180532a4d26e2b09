"""How good each source of suggestions is, for the Model page and the API."""

from typing import Any

import msgspec

from annotator.curation.suggestions.combined import load_weights
from annotator.curation.suggestions.store import MODEL, source_names
from annotator.projects.models import Project
from ml.relations.combination import TARGET, Combination
from models_app.learning.sample_size import shortfall

Measures = dict[str, float | None]
# The least share of the weight that each phrase stands for.
_WEIGHTS = ((0.995, "All of the say"), (0.6, "Most of the say"), (0.4, "About half"), (0.15, "Some"), (0, "Little"))


class SourceScore(msgspec.Struct):
    """A source's scores on the test sentences that it read. They are null until the source has been weighed."""

    name: str
    # For deleting it. Null for the project's model and for the combination.
    id: int | None = None
    # The test sentences that it read, and what those lack for the scores to mean something.
    sentences: int = 0
    shortfall: str = ""
    target: Measures | None = None
    exact: Measures | None = None
    f1_interval: list[float] | None = None
    # The combination's F1 on the same pairs.
    combined_f1: float | None = None
    # Its share in deciding which pairs are targets, from 0 to 1, and the same in words.
    weight: float | None = None
    weight_in_words: str = "Not weighed yet"


class SourceScores(msgspec.Struct):
    # Null if the project's model is the only source.
    combined: SourceScore | None
    sources: list[SourceScore]


def source_scores(project: Project) -> SourceScores:
    """As of the last round or ranking."""
    weights, outside = load_weights(project), project.sources.filter(name__in=set(source_names(project)) - {MODEL})
    ids = dict(outside.order_by("name").values_list("name", "pk"))
    test = weights.test
    if not ids or not test:
        return SourceScores(None, [SourceScore(name, pk) for name, pk in ids.items()])
    rows = []
    for name in [MODEL] * (MODEL in test["sources"]) + list(ids):
        row = SourceScore(name)
        if details := test["source_details"].get(name):
            row = _scored(name, test | details | test["sources"][name], details["f1_interval"], project.noun)
            row.combined_f1, row.weight = details["combined_f1"], details["weight"]
            row.weight_in_words = _in_words(weights.combination, name, details["weight"])
        row.id = ids.get(name)
        rows.append(row)
    combined = _scored("combined", test, test["intervals"]["f1"], project.noun)
    combined.weight_in_words = ""
    return SourceScores(combined, rows)


def _scored(name: str, figures: dict[str, Any], f1_interval: list[float] | None, noun: str) -> SourceScore:
    scores = figures["target"], figures["exact"], f1_interval
    return SourceScore(name, None, figures["sentences"], shortfall(figures, noun), *scores)


def _in_words(combination: Combination, name: str, share: float) -> str:
    pool = combination.pool(TARGET)
    on_gold = name in pool.calibrations
    if not combination.counts(name):
        return f"None: {'it is no better than chance on your gold' if on_gold else 'its labels look random'}"
    if name in pool.ignored:
        return "Only on which target label a pair has"
    words = next(phrase for least, phrase in _WEIGHTS if share >= least)
    return words if on_gold or name == MODEL else f"{words}, by default: too little gold to weigh it yet"
