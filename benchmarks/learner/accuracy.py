"""Accuracy on held-out documents: against the baseline, in int8, and after quick rounds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.learner import cache, learning_curves
from benchmarks.learner.baseline import Baseline, all_pairs, judged_pairs
from benchmarks.learner.corpora import first
from benchmarks.learner.corpus import SCHEMA, Fold, fold
from benchmarks.learner.report import show
from ml.markup import Example
from ml.nn.encoders import FALLBACK_ENCODER
from ml.nn.settings import TrainingSettings
from ml.relations.classes import PairClass, classes_of
from ml.relations.outcomes import outcomes_of, threshold_counts
from ml.relations.scores import Scores
from ml.relations.training import train
from ml.schema import NO_RELATION

ROUNDS, BATCH = 10, 25
TWO_SIDES = (PairClass("anatomical", 0, target=True), PairClass(NO_RELATION, 0, target=False))


def _train_baseline(parts: Fold) -> dict[str, np.ndarray]:
    baseline = Baseline(FALLBACK_ENCODER)
    for _ in baseline.steps(judged_pairs(parts.training), pieces=3):
        pass
    return {"validation": baseline.score(all_pairs(parts.validation)), "test": baseline.score(all_pairs(parts.test))}


def _as_scores(examples: Sequence[Example], chances: np.ndarray) -> Scores:
    return Scores(examples, SCHEMA, TWO_SIDES, np.column_stack([chances, 1 - chances]))


def _baseline(number: int) -> tuple[Scores, Scores]:
    """At the paper's threshold of 0.5, and at the best one on validation."""
    parts = fold(number)
    chances = cache.arrays(f"baseline-fold{number}", partial(_train_baseline, parts))
    outcomes = outcomes_of(parts.validation, _as_scores(parts.validation, chances["validation"]), SCHEMA)
    thresholds, hits, calls = threshold_counts(outcomes)
    scores = _as_scores(parts.test, chances["test"])
    return scores, replace(scores, threshold=thresholds[(hits / (calls + outcomes.positive.sum())).argmax()])


def _ours(number: int) -> Scores:
    kept = learning_curves.scores("sparc", number, None)
    return _restored(number, kept["test"], kept["threshold"])


def _kept(scores: Scores) -> dict[str, np.ndarray]:
    return {"probabilities": scores.probabilities, "threshold": np.array(scores.threshold)}


def _restored(number: int, probabilities: np.ndarray, threshold: np.ndarray) -> Scores:
    return Scores(fold(number).test, SCHEMA, classes_of(SCHEMA), probabilities, float(threshold))


def against_baseline(folds: Sequence[int]) -> None:
    ours = [_ours(number) for number in folds]
    plain, fitted = zip(*map(_baseline, folds), strict=True)
    show("Axonote", ours)
    show("Baseline", plain)
    show("Baseline, threshold from validation", fitted)
    show("Axonote minus baseline", ours, minus=plain)
    show("Axonote minus that", ours, minus=fitted)


def int8(folds: Sequence[int]) -> None:
    models = {number: cache.trained(f"fold{number}", fold(number)) for number in folds}
    exact, quantised = (
        [model.score(fold(number).test, quantised=each) for number, model in models.items()] for each in (False, True)
    )
    show("Exact", exact)
    show("int8 minus exact", quantised, minus=exact)


def _play_rounds(number: int) -> dict[str, np.ndarray]:
    """Test scores after a full training without 250 of the sentences, and after ten rounds that bring them in."""
    parts = fold(number)
    training = first(parts.training, None, seed=number)
    known = len(training) - ROUNDS * BATCH
    models = [start := cache.trained(f"fold{number}-start", parts._replace(training=training[:known]))]
    for freeze in (True, False):
        model = start
        for seed, end in enumerate(range(known + BATCH, len(training) + 1, BATCH), 1):
            new = {example.id for example in training[end - BATCH : end]}
            # The blend is fitted afresh in each round, so only the last one's counts.
            validation = parts.validation if seed == ROUNDS else []
            settings = TrainingSettings(seed=seed, freeze=freeze)
            model = train(training[:end], validation, SCHEMA, start=model, new=new, settings=settings)
        models.append(model)
    kept = [_kept(model.score(parts.test)) for model in models]
    return {name: np.stack([each[name] for each in kept]) for name in kept[0]}


def quick_rounds(folds: Sequence[int]) -> None:
    played = {number: cache.arrays(f"ours/fold{number}-rounds", partial(_play_rounds, number)) for number in folds}
    start, frozen, whole = (
        [_restored(number, kept["probabilities"][at], kept["threshold"][at]) for number, kept in played.items()]
        for at in range(3)
    )
    show("Before the rounds", start)
    show("After ten quick rounds", frozen)
    show("  minus rounds that train every layer", frozen, minus=whole)
    show("  minus one full training", frozen, minus=[_ours(number) for number in folds])
