"""Several sources' scores as one: a logarithmic opinion pool (Genest and Zidek 1986).

A pair's class is three questions: whether it is a target, which target, and which other label. For each question, every
source's answer is calibrated alone, and then the sources that read the pair are pooled. combination_fitting.py fits
both steps. An empty `Combination` is the default, which applies before there is any gold.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec
import numpy as np

from ml.markup import Example
from ml.nn.progress import Progress
from ml.relations.classes import Classes, allowed_classes, classes_of, restricted, target_mask
from ml.relations.combined_attributes import with_sources_attributes
from ml.relations.scorer import PartialScores, Scorer, pairs_read, partial_scores
from ml.relations.scores import Scores
from ml.schema import Schema

# The project's own model. Its training has calibrated it, so it is used as it is.
MODEL = "model"
TARGET, TARGET_LABEL, OTHER_LABEL = "target", "target label", "other label"
# How much two sources are assumed to repeat each other, until gold shows it.
CORRELATION = 0.5
# The model's default weight on which target a pair is. With little gold it mostly guesses the commonest.
MODEL_ON_LABELS = 0.3
DEFAULT_THRESHOLD = 0.3
# No source is taken to be surer than this of any answer, so that one alone cannot overrule all the others.
LEAST_PROBABILITY = 0.002

EVERY_PAIR = ""

Group = tuple[str, ...]


class Evidence(NamedTuple):
    """What a question's answer is predicted from."""

    # An entry for each pair, answer and feature.
    features: np.ndarray
    # The cases that have biases of their own, and whether each pair (a row) is each case (a column).
    cases: tuple[str, ...]
    membership: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> "Evidence":
        return cls(features, (EVERY_PAIR,), np.ones((len(features), 1)))


class Weights(msgspec.Struct, frozen=True):
    """A log-linear model of a question's answer."""

    features: tuple[float, ...]
    # By case, then by answer. Names, unlike positions, stay right when the schema changes.
    biases: dict[str, dict[str, float]] = {}

    def log_probabilities(self, evidence: Evidence, base: np.ndarray, answers: Sequence[str]) -> np.ndarray:
        biases = [[self.biases.get(case, {}).get(answer, 0) for answer in answers] for case in evidence.cases]
        return normalised(base + evidence.features @ self.features + evidence.membership @ biases)


UNCHANGED = Weights((1, 0))


def normalised(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


class Question(NamedTuple):
    name: str
    answers: tuple[str, ...]
    # Whether each class (a row) gives each answer (a column). A class outside the question gives none.
    membership: np.ndarray

    def log_probabilities(self, scores: Scores) -> np.ndarray:
        mass = scores.probabilities @ self.membership + 1e-12
        return normalised(np.log((mass / mass.sum(axis=1, keepdims=True)).clip(LEAST_PROBABILITY)))

    def evidence(self, scores: Scores, base: np.ndarray) -> Evidence:
        """How far a source's probabilities are from the base rates, and which answer it chose.

        Each class that it may choose is a case, since a source may use a label in another sense than the curators do.
        """
        features = np.stack([self.log_probabilities(scores) - base, self.membership[scores.decided]], axis=-1)
        cases = np.column_stack([np.ones(len(features)), np.eye(len(scores.classes))[scores.decided]])
        return Evidence(features, (EVERY_PAIR, *_names(scores.classes)), cases)


def _names(classes: Classes) -> list[str]:
    return [f"{each.label}/{each.direction}" for each in classes]


def questions_of(classes: Classes) -> list[Question]:
    targets, each_class = target_mask(classes), np.eye(len(classes))
    names = np.array(_names(classes))
    return [
        Question(TARGET, ("no", "yes"), np.column_stack([~targets, targets]).astype(float)),
        Question(TARGET_LABEL, tuple(names[targets].tolist()), each_class[:, targets]),
        Question(OTHER_LABEL, tuple(names[~targets].tolist()), each_class[:, ~targets]),
    ]


def default_weights(question: Question, group: Group) -> Weights:
    """Equal weights, that add up to less the more sources there are to repeat each other."""
    if question.name == TARGET_LABEL and MODEL in group and len(group) > 1:
        shared = 1 / (1 + CORRELATION * (len(group) - 2))
        return Weights(tuple(MODEL_ON_LABELS if name == MODEL else shared for name in group))
    return Weights((1 / (1 + CORRELATION * (len(group) - 1)),) * len(group))


def key_of(group: Group) -> str:
    """A source's name is on one line."""
    return "\n".join(group)


def groups_of(read: Mapping[str, np.ndarray]) -> Iterator[tuple[Group, np.ndarray]]:
    """Each set of sources that are the only readers of some pairs, with those pairs."""
    names = sorted(read)
    if names:
        patterns, numbers = np.unique(np.column_stack([read[name] for name in names]), axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            if pattern.any():
                yield tuple(name for name, has in zip(names, pattern, strict=True) if has), numbers == number


class OpinionPool(msgspec.Struct, frozen=True):
    """How the sources answer one question together."""

    # How common each answer is.
    rates: dict[str, float] = {}
    calibrations: dict[str, Weights] = {}
    # The sources whose answers are no better than chance.
    ignored: frozenset[str] = frozenset()
    # By the key of the sources that read the pair.
    weights: dict[str, Weights] = {}

    def base(self, question: Question) -> np.ndarray:
        return normalised(np.log([self.rates.get(each, 1 / len(question.answers)) for each in question.answers]))

    def opinions(self, question: Question, scores: Mapping[str, Scores]) -> dict[str, np.ndarray]:
        """How far each source that counts moves the log probabilities from the base rates, once calibrated."""
        base = self.base(question)
        return {
            name: self.calibrations.get(name, UNCHANGED).log_probabilities(
                question.evidence(each, base), base, question.answers
            )
            - base
            for name, each in scores.items()
            if name not in self.ignored
        }

    def weights_of(self, question: Question, group: Group) -> Weights:
        return self.weights.get(key_of(group)) or default_weights(question, group)

    def probabilities(self, question: Question, scores: Mapping[str, Scores], pairs: int) -> np.ndarray:
        base, opinions = self.base(question), self.opinions(question, scores)
        pooled = np.tile(base, (pairs, 1))
        for group, rows in groups_of({name: pairs_read(scores[name]) for name in opinions}):
            evidence = Evidence.of(np.stack([opinions[name][rows] for name in group], axis=-1))
            pooled[rows] = self.weights_of(question, group).log_probabilities(evidence, base, question.answers)
        return np.exp(pooled)


def expected_credit(probabilities: np.ndarray, classes: Classes) -> np.ndarray:
    """What calling each pair its likeliest target is worth: half for being a target, and half for being that one."""
    as_target = probabilities * target_mask(classes)
    return (as_target.sum(axis=1) + as_target.max(axis=1)) / 2


def likeliest_class(probabilities: np.ndarray, classes: Classes, is_target: np.ndarray) -> np.ndarray:
    return np.where(target_mask(classes) == is_target[:, None], probabilities, -1).argmax(axis=1)


class Combination(msgspec.Struct, frozen=True):
    # By the question's name.
    pools: dict[str, OpinionPool] = {}
    # The least `expected_credit` of a suggested target, by the key of the sources that read the pair.
    thresholds: dict[str, float] = {}

    def pool(self, question: str) -> OpinionPool:
        return self.pools.get(question) or OpinionPool()

    def counts(self, source: str) -> bool:
        """Whether the source has any say in which pairs are targets, or in which target each one is."""
        return any(source not in self.pool(question).ignored for question in (TARGET, TARGET_LABEL))

    def probabilities(self, classes: Classes, scores: Mapping[str, Scores], allowed: np.ndarray) -> np.ndarray:
        """`allowed` is from `allowed_classes`."""
        combined, pairs = np.ones(allowed.shape), len(allowed)
        for question in questions_of(classes):
            if question.answers:
                answered = self.pool(question.name).probabilities(question, scores, pairs) @ question.membership.T
                combined *= np.where(question.membership.any(axis=1), answered, 1)
        return restricted(combined / combined.sum(axis=1, keepdims=True), allowed, classes)

    def combine(self, examples: Sequence[Example], schema: Schema, scores: Mapping[str, Scores]) -> PartialScores:
        """`scores` are each source's for these examples, by its name. A source that does not count has read nothing."""
        scores = {name: in_classes(each, schema) for name, each in scores.items() if self.counts(name)}
        classes = classes_of(schema)
        allowed = allowed_classes(examples, schema, classes)
        probabilities = self.probabilities(classes, scores, allowed)
        choices, read = np.zeros(len(allowed), dtype=int), np.zeros(len(allowed), dtype=bool)
        for group, rows in groups_of({name: pairs_read(each) for name, each in scores.items()}):
            read |= rows
            if group == (MODEL,):
                probabilities[rows] = scores[MODEL].probabilities[rows]
            if len(group) == 1 and key_of(group) not in self.thresholds:
                choices[rows] = scores[group[0]].decided[rows]
            else:
                threshold = self.thresholds.get(key_of(group), DEFAULT_THRESHOLD)
                is_target = expected_credit(probabilities[rows], classes) >= threshold
                choices[rows] = likeliest_class(probabilities[rows], classes, is_target)
        # The project's model comes first, so that its guesses give way to what another source has stated.
        sources = [scores[name] for name in sorted(scores, key=lambda name: (name != MODEL, name))]
        return with_sources_attributes(partial_scores(examples, schema, probabilities, choices, read), sources)


def in_classes(scores: Scores, schema: Schema) -> Scores:
    """A model that was trained before a label was added has no column for that label."""
    classes = classes_of(schema)
    if scores.classes == classes:
        return scores
    columns = np.array([classes.index(each) for each in scores.classes])
    probabilities = np.zeros((len(scores.probabilities), len(classes)))
    probabilities[:, columns] = scores.probabilities
    widened = partial_scores(scores.examples, schema, probabilities, columns[scores.decided], pairs_read(scores))
    return replace(widened, attributes=scores.attributes, mention_attributes=scores.mention_attributes)


@dataclass(frozen=True)
class CombinedScorer:
    schema: Schema
    scorers: Mapping[str, Scorer]
    combination: Combination

    def score_each(self, examples: Sequence[Example], progress: Progress | None = None) -> dict[str, Scores]:
        """Only the project's model takes long enough to report progress."""
        return {name: each.score(examples, progress if name == MODEL else None) for name, each in self.scorers.items()}

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> PartialScores:
        return self.combination.combine(examples, self.schema, self.score_each(examples, progress))
