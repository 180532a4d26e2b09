"""F1 on three corpora, from 50 labelled sentences to all of them."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
from msgspec.structs import replace

from benchmarks.learner import cache
from benchmarks.learner.corpora import first, load, recorded_suggestions
from benchmarks.learner.corpus import FOLDS
from benchmarks.learner.report import pooled
from ml.nn.encoders import FALLBACK_ENCODER, load_encoder
from ml.relations.classes import classes_of
from ml.relations.outcomes import exact_metrics, target_metrics
from ml.relations.scores import Scores
from ml.relations.training import train

# None is all of the training sentences.
SIZES = {"sparc": (50, 200, None), "ddi": (50, 200, 1000, None), "semeval": (50, 200, 1000, None)}


def run(corpus: str, fold: int, size: int | None, weak: bool) -> dict[str, np.ndarray]:
    """In DDI-2013 and SemEval, `fold` only chooses the sample. `weak` adds SPARC's recorded suggestions."""
    schema, parts = load(corpus, fold)
    training = first(parts.training, size, seed=fold)
    # A project has one validation sentence to seven training sentences.
    validation = first(parts.validation, size and size // 7, seed=fold)
    suggested = [replace(each, markup=recorded_suggestions()[each.text]) for each in parts.training if weak]
    model = train(training, validation, schema, start=load_encoder(FALLBACK_ENCODER), weak=suggested)
    return {
        "validation": model.score(parts.validation, quantised=False).probabilities,
        "test": model.score(parts.test, quantised=False).probabilities,
        "threshold": np.array(model.threshold),
        "training_ids": np.array([each.id for each in training]),
        "validation_ids": np.array([each.id for each in validation]),
    }


def scores(corpus: str, fold: int, size: int | None, *, weak: bool = False) -> Mapping[str, np.ndarray]:
    name = f"ours/{corpus}/fold{fold}-{'all' if size is None else size}-{'weak' if weak else 'plain'}"
    return cache.arrays(name, partial(run, corpus, fold, size, weak))


def _show(corpus: str, size: int | None, *, weak: bool = False) -> None:
    schema, parts = load(corpus)[0], []
    for fold in range(FOLDS if corpus == "sparc" else 1 if size is None else 2):
        kept = scores(corpus, fold, size, weak=weak)
        parts.append(
            Scores(load(corpus, fold)[1].test, schema, classes_of(schema), kept["test"], float(kept["threshold"]))
        )
    outcomes = pooled(parts, schema)[1]
    target, exact = (100 * (metrics(outcomes)["f1"] or 0) for metrics in (target_metrics, exact_metrics))
    name = f"{corpus}, {'all' if size is None else size} labelled{', with suggestions' * weak}"
    print(f"{name:42} target F1 {target:.1f}  exact F1 {exact:.1f}", flush=True)


def learning_curves(corpora: Iterable[str]) -> None:
    for corpus in corpora:
        for size in SIZES[corpus]:
            _show(corpus, size)


def weak_labels() -> None:
    for size in (0, 50, 200):
        _show("sparc", size, weak=True)
