"""Fitting a `Combination` on gold. Every figure is shrunk towards its default, so a few labels change little."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

from ml.markup import Example, Markup
from ml.relations.classes import UNJUDGED, Classes, gold_classes, target_mask
from ml.relations.combination import (
    DEFAULT_THRESHOLD,
    MODEL,
    UNCHANGED,
    Combination,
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
from ml.relations.scorer import Scorer, pairs_read, partial_scores
from ml.relations.scores import Scores, pair_offsets
from ml.relations.word_model import WordModel, vectorise

# The penalties on the squared distance from the defaults, in units of log loss.
CALIBRATION_PENALTY, WEIGHT_PENALTY, BIAS_PENALTY = 6, 15, 4
# How many gold pairs the sources' own rates, and the default threshold, count for.
PRIOR_PAIRS = 40
# A source is judged once this many of its gold pairs differ from the commonest answer.
MIN_MINORITY = 10
# The log odds, before any gold, that a source is better than chance.
BENEFIT_OF_DOUBT = 2
# Sentences of each source on which `_predictability` is measured.
SAMPLE = 600


class _Fit(NamedTuple):
    weights: Weights
    loss: float


def fit_combination(
    classes: Classes, scorers: Mapping[str, Scorer], training: Sequence[Example], validation: Sequence[Example]
) -> Combination:
    """The model is weighed on validation alone, since it knows its training sentences too well. Others use both.

    Training examples with no gold are useful too: they show how often the sources give each label.
    """
    if not scorers.keys() - {MODEL}:
        return Combination()
    examples = [*validation, *training]
    scores = {name: scorer.score(examples) for name, scorer in scorers.items() if name != MODEL}
    if MODEL in scorers:
        scores[MODEL] = _padded(in_classes(scorers[MODEL].score(validation), classes), examples)
    return fit_on_scores(examples, classes, scores)


def fit_on_scores(examples: Sequence[Example], classes: Classes, scores: Mapping[str, Scores]) -> Combination:
    """`scores` are each source's for the examples, and none may come from a model that was trained on them."""
    gold, doubted = gold_classes(examples, classes), _doubted(scores)
    target, *labels = questions_of(classes)
    pools = {target.name: _fit_pool(target, gold, scores, doubted)}
    # A source that cannot tell targets from the rest has to prove that it knows the labels.
    doubted = set(pools[target.name].ignored)
    pools |= {each.name: _fit_pool(each, gold, scores, doubted) for each in labels if each.answers}
    combination = Combination(pools)
    counted = {name: each for name, each in scores.items() if combination.counts(name)}
    return replace(combination, thresholds=_fit_thresholds(combination, classes, gold, counted))


def _padded(scores: Scores, examples: Sequence[Example]) -> Scores:
    """The scores of the first of the examples, as those of a scorer that has not read the rest."""
    after = (0, pair_offsets(examples)[-1] - len(scores.probabilities))
    probabilities, choices = np.pad(scores.probabilities, (after, (0, 0))), np.pad(scores.decided, after)
    return partial_scores(examples, scores.classes, probabilities, choices, np.pad(pairs_read(scores), after))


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
        features = question.features(scores[name], base)[rows]
        if rows.sum() - truth[rows].sum(axis=0).max() < MIN_MINORITY:
            ignored |= doubted & {name}
            continue
        fit = _fit_weights(question, features, base, truth[rows], UNCHANGED, CALIBRATION_PENALTY)
        chance = _fit_weights(question, features[..., :0], base, truth[rows], Weights(()), 0)
        if fit.loss > chance.loss + (-BENEFIT_OF_DOUBT if name in doubted else BENEFIT_OF_DOUBT):
            ignored.add(name)
        pool.calibrations[name] = fit.weights
    pool = replace(pool, ignored=frozenset(ignored))
    evidence = pool.evidence(question, scores)
    for group in _groups({name: pairs_read(scores[name]) for name in evidence}):
        rows = judged & _read_by_all(group, scores)
        if len(group) > 1 and rows.any():
            features = np.stack([evidence[name][rows] for name in group], axis=-1)
            fit = _fit_weights(question, features, base, truth[rows], default_weights(len(group)), WEIGHT_PENALTY)
            pool.weights[key_of(group)] = fit.weights
    return pool


def _groups(read: Mapping[str, np.ndarray]) -> list[Group]:
    """The sets of sources that may be all that have read a pair, smallest first. The model can read any pair."""
    seen = {group for group, _ in groups_of(read)} | {(name,) for name in read} | {tuple(sorted(read))}
    outside = {tuple(name for name in group if name != MODEL) for group in seen}
    with_model = {tuple(sorted((*group, MODEL))) for group in outside if MODEL in read}
    return sorted((outside | with_model) - {()}, key=len)


def _read_by_all(group: Group, scores: Mapping[str, Scores]) -> np.ndarray:
    return np.logical_and.reduce([pairs_read(scores[name]) for name in group])


def _fit_weights(
    question: Question, features: np.ndarray, base: np.ndarray, truth: np.ndarray, default: Weights, penalty: float
) -> _Fit:
    """Penalised logistic regression. No weight is negative, so a source that is wrong is ignored and not inverted."""
    count = len(default.features)
    start = np.concatenate([default.features, np.zeros(len(base))])
    penalties = np.repeat([penalty, BIAS_PENALTY], [count, len(base)])

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        predicted = normalised(base + features @ values[:count] + values[count:])
        error, moved = np.exp(predicted) - truth, values - start
        gradient = np.concatenate([np.einsum("paf,pa->f", features, error), error.sum(axis=0)])
        return -(predicted * truth).sum() + penalties @ moved**2, gradient + 2 * penalties * moved

    best = minimize(loss, start, jac=True, bounds=[(0, None)] * count + [(None, None)] * len(base))
    values = best.x.tolist()
    return _Fit(Weights(tuple(values[:count]), dict(zip(question.answers, values[count:], strict=True))), best.fun)


def _fit_thresholds(
    combination: Combination, classes: Classes, gold: np.ndarray, scores: Mapping[str, Scores]
) -> dict[str, float]:
    """For calibrated probabilities the best threshold is half the best F1 (Lipton et al. 2014)."""
    thresholds: dict[str, float] = {}
    for group in _groups({name: pairs_read(each) for name, each in scores.items()}):
        rows = (gold != UNJUDGED) & _read_by_all(group, scores)
        positive = target_mask(classes)[gold[rows]]
        # Sources together do at least as well as the best of them.
        default = max((thresholds[name] for name in group if name in thresholds), default=None)
        if group != (MODEL,) and min(positive.sum(), (~positive).sum()) >= MIN_MINORITY:
            probabilities = combination.probabilities(classes, {name: scores[name] for name in group}, len(gold))[rows]
            exact = likeliest_class(probabilities, classes, np.ones_like(positive)) == gold[rows]
            order = np.argsort(-expected_credit(probabilities, classes), kind="stable")
            credit = (positive / 2 + exact / 2)[order].cumsum() + PRIOR_PAIRS * (default or DEFAULT_THRESHOLD)
            default = float((credit / (np.arange(1, len(order) + 1) + positive.sum() + PRIOR_PAIRS)).max())
        if default is not None:
            thresholds[key_of(group)] = default
    return thresholds


def _doubted(scores: Mapping[str, Scores]) -> set[str]:
    """The sources whose labels, unlike another source's, have little to do with the words. This needs no gold."""
    outside = scores.keys() - {MODEL}
    if len(outside) < 2:
        return set()
    bounds = {name: _predictability(scores[name]) for name in outside}
    best = max(low for low, _ in bounds.values())
    return {name for name, (low, high) in bounds.items() if low <= 0 and high < best}


def _predictability(scores: Scores) -> tuple[float, float]:
    """How far above chance a word model ranks a source's targets in sentences that it was not trained on.

    The result is a 95% interval for the area under the ROC curve, less a half.
    """
    suggested = (
        Example(example.text, Markup(example.markup.mentions, scores.relations(index)))
        for index, example in enumerate(scores.examples)
    )
    read = [each for each in suggested if each.markup.relations][:SAMPLE]
    halves, said, predicted = (read[::2], read[1::2]), [], []
    vectors = [vectorise(half) for half in halves]
    for seen, unseen in ((0, 1), (1, 0)):
        labels = gold_classes(halves[unseen], scores.classes)
        words = WordModel.fit(halves[seen], scores.classes, vectors[seen])
        said += target_mask(scores.classes)[labels[labels != UNJUDGED]].tolist()
        predicted += words.log_odds(vectors[unseen])[labels != UNJUDGED].tolist()
    positives, negatives = sum(said), len(said) - sum(said)
    if not positives or not negatives:
        return -0.5, 0.5
    skill, error = roc_auc_score(said, predicted) - 0.5, np.sqrt(len(said) / (12 * positives * negatives))
    return skill - 2 * error, skill + 2 * error
