"""Fitting a `Combination` on gold. Every figure is shrunk towards its default, so a few labels change little."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize

from ml.markup import Example
from ml.relations.classes import UNJUDGED, allowed_classes, classes_of, gold_classes, target_mask
from ml.relations.combination import (
    DEFAULT_THRESHOLD,
    MODEL,
    OTHER_LABEL,
    UNCHANGED,
    Combination,
    Evidence,
    Group,
    OpinionPool,
    Question,
    Weights,
    default_weights,
    expected_credit,
    groups_of,
    in_classes,
    key_of,
    likeliest_class,
    normalised,
    questions_of,
)
from ml.relations.predictability import random_looking
from ml.relations.scorer import Scorer, pairs_read, partial_scores
from ml.relations.scores import Scores
from ml.relations.set_aside_scores import SetAsideScores
from ml.schema import Schema

# The penalties on the squared distance from the defaults, in units of log loss: for a weight, and for a bias.
CALIBRATION_PENALTIES, POOLING_PENALTIES = (8, 4), (40, 40)
# How many gold pairs the sources' own rates, and the default threshold, count for.
PRIOR_PAIRS = 40
# A source is judged once this many of its gold pairs differ from the commonest answer.
MIN_MINORITY = 10
# The log odds, before any gold, that a source is better than chance.
BENEFIT_OF_DOUBT = 2
# The log odds, before any gold, against the default weights being far out.
FAR_OUT = 5

Penalties = tuple[float, float]


class _Fit(NamedTuple):
    weights: Weights
    loss: float


def fit_combination(
    schema: Schema,
    scorers: Mapping[str, Scorer],
    training: Sequence[Example],
    validation: Sequence[Example],
    set_aside: SetAsideScores | None = None,
) -> Combination:
    """The model knows its training sentences too well, so of those it is weighed only on the ones in `set_aside`.

    Training examples with no gold are useful too: they show how often the sources give each label.
    """
    if not scorers.keys() - {MODEL}:
        return Combination()
    examples = [*validation, *training]
    scores = {name: scorer.score(examples) for name, scorer in scorers.items() if name != MODEL}
    if MODEL in scorers:
        unseen = in_classes(scorers[MODEL].score(validation), schema)
        scores[MODEL] = _joined(unseen, (set_aside or SetAsideScores()).on(training, schema))
    return fit_on_scores(examples, schema, scores)


def fit_on_scores(examples: Sequence[Example], schema: Schema, scores: Mapping[str, Scores]) -> Combination:
    """`scores` are each source's for the examples, and none may come from a model that was trained on them."""
    classes = classes_of(schema)
    gold, questions = gold_classes(examples, schema), [each for each in questions_of(classes) if each.answers]
    curated = partial_scores(examples, schema, np.eye(len(classes))[gold], gold, gold != UNJUDGED)
    doubted = random_looking({name: each for name, each in scores.items() if name != MODEL}, curated)
    pools = {each.name: _fit_pool(each, gold, scores, doubted) for each in questions}
    # A source that has failed on the targets, or on their labels, has to prove itself on the other questions.
    main = (pool for name, pool in pools.items() if name != OTHER_LABEL)
    if failed := {name for pool in main for name in pool.ignored if name in pool.calibrations} - doubted:
        pools = {each.name: _fit_pool(each, gold, scores, doubted | failed) for each in questions}
    combination = Combination(pools)
    counted = {name: each for name, each in scores.items() if combination.counts(name)}
    return replace(combination, thresholds=_fit_thresholds(combination, curated, counted))


def _joined(first: Scores, second: Scores) -> Scores:
    parts = [(each.probabilities, each.decided, pairs_read(each)) for each in (first, second)]
    columns = map(np.concatenate, zip(*parts, strict=True))
    return partial_scores([*first.examples, *second.examples], first.schema, *columns)


def _fit_pool(question: Question, gold: np.ndarray, scores: Mapping[str, Scores], doubted: set[str]) -> OpinionPool:
    outside = [name for name in scores if name != MODEL]
    if len(question.answers) == 1:
        return OpinionPool(ignored=frozenset(outside))
    truth = question.membership[gold] * (gold != UNJUDGED)[:, None]
    trusted = [scores[name] for name in scores if name not in doubted]
    said = sum(question.membership[each.decided[pairs_read(each)]].sum(axis=0) for each in trusted)
    said = said + np.ones(len(question.answers))
    if (truth.sum(axis=0) > 0).sum() < 2:
        # Files that list only their relations give gold with one answer throughout, which shows nothing.
        truth = np.zeros_like(truth)
    counts = truth.sum(axis=0) + PRIOR_PAIRS * said / said.sum()
    pool = OpinionPool(dict(zip(question.answers, (counts / counts.sum()).tolist(), strict=True)))
    base, judged = pool.base(question), truth.any(axis=1)
    ignored = set()
    for name in outside:
        rows = judged & pairs_read(scores[name])
        if rows.sum() - truth[rows].sum(axis=0).max() < MIN_MINORITY:
            ignored |= doubted & {name}
            continue
        evidence = question.evidence(scores[name], base)
        evidence = Evidence(evidence.features[rows], evidence.cases, evidence.membership[rows])
        fit = partial(_fit_weights, question, base, truth[rows])
        pool.calibrations[name] = _tight_or_loose(partial(fit, evidence, UNCHANGED), CALIBRATION_PENALTIES)
        # With no bias for each of its labels, a source that is wrong cannot be inverted, and so is ignored.
        at_its_word = fit(Evidence.of(evidence.features), UNCHANGED, CALIBRATION_PENALTIES)
        chance = fit(Evidence.of(evidence.features[..., :0]), Weights(()), CALIBRATION_PENALTIES)
        if at_its_word.loss > chance.loss + (-BENEFIT_OF_DOUBT if name in doubted else BENEFIT_OF_DOUBT):
            ignored.add(name)
    pool = replace(pool, ignored=frozenset(ignored))
    opinions = pool.opinions(question, scores)
    for group in _groups({name: pairs_read(scores[name]) for name in opinions}):
        rows = judged & _read_by_all(group, scores)
        if len(group) > 1 and rows.any():
            evidence = Evidence.of(np.stack([opinions[name][rows] for name in group], axis=-1))
            fit = partial(_fit_weights, question, base, truth[rows], evidence, default_weights(question, group))
            pool.weights[key_of(group)] = _tight_or_loose(fit, POOLING_PENALTIES)
    return pool


def _groups(read: Mapping[str, np.ndarray]) -> list[Group]:
    """The sets of sources that may be all that have read a pair, smallest first. The model can read any pair."""
    seen = {group for group, _ in groups_of(read)} | {(name,) for name in read} | {tuple(sorted(read))}
    outside = {tuple(name for name in group if name != MODEL) for group in seen}
    with_model = {tuple(sorted((*group, MODEL))) for group in outside if MODEL in read}
    return sorted((outside | with_model) - {()}, key=len)


def _read_by_all(group: Group, scores: Mapping[str, Scores]) -> np.ndarray:
    return np.logical_and.reduce([pairs_read(scores[name]) for name in group])


def _tight_or_loose(fit: Callable[[Penalties], _Fit], penalties: Penalties) -> Weights:
    """A heavy-tailed prior: the weights stay near their defaults, unless gold shows that those are far out."""
    tight, loose = fit(penalties), fit((penalties[0] / 20, penalties[1]))
    return (loose if loose.loss < tight.loss - FAR_OUT else tight).weights


def _fit_weights(
    question: Question,
    base: np.ndarray,
    truth: np.ndarray,
    evidence: Evidence,
    default: Weights,
    penalties: Penalties,
) -> _Fit:
    """Penalised logistic regression, in which no feature's weight is negative."""
    (features, cases, membership), count = evidence, len(default.features)
    start = np.concatenate([default.features, np.zeros(len(cases) * len(base))])
    penalty = np.repeat(penalties, [count, len(start) - count])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        predicted = normalised(base + features @ values[:count] + membership @ values[count:].reshape(len(cases), -1))
        error, moved = np.exp(predicted) - truth, values - start
        gradient = np.concatenate([np.einsum("paf,pa->f", features, error), (membership.T @ error).ravel()])
        return -(predicted * truth).sum() + penalty @ moved**2, gradient + 2 * penalty * moved

    best = minimize(loss, start, jac=True, bounds=[(0, None)] * count + [(None, None)] * (len(start) - count))
    rows = best.x[count:].reshape(len(cases), -1).round(3).tolist()
    biases = {case: dict(zip(question.answers, row, strict=True)) for case, row in zip(cases, rows, strict=True)}
    return _Fit(Weights(tuple(best.x[:count].tolist()), biases), best.fun)


def _fit_thresholds(combination: Combination, curated: Scores, scores: Mapping[str, Scores]) -> dict[str, float]:
    """For calibrated probabilities the best threshold is half the best F1 (Lipton et al. 2014)."""
    classes, gold = curated.classes, curated.decided
    allowed = allowed_classes(curated.examples, curated.schema, classes)
    thresholds: dict[str, float] = {}
    for group in _groups({name: pairs_read(each) for name, each in scores.items()}):
        rows = pairs_read(curated) & _read_by_all(group, scores)
        positive = target_mask(classes)[gold[rows]]
        # Sources together do at least as well as the best of them.
        default = max((thresholds[name] for name in group if name in thresholds), default=None)
        if group != (MODEL,) and min(positive.sum(), (~positive).sum()) >= MIN_MINORITY:
            probabilities = combination.probabilities(classes, {name: scores[name] for name in group}, allowed)[rows]
            exact = likeliest_class(probabilities, classes, np.ones_like(positive)) == gold[rows]
            order = np.argsort(-expected_credit(probabilities, classes), kind="stable")
            credit = (positive / 2 + exact / 2)[order].cumsum() + PRIOR_PAIRS * (default or DEFAULT_THRESHOLD)
            default = float((credit / (np.arange(1, len(order) + 1) + positive.sum() + PRIOR_PAIRS)).max())
        if default is not None:
            thresholds[key_of(group)] = default
    return thresholds
