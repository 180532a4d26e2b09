"""Learners for a simulation. Each function returns a factory of learners, which takes a seed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.sparse import csr_matrix, vstack
from scipy.special import expit

from ml.markup import Example
from ml.nn.encoders import Encoder
from ml.nn.settings import DEFAULT_SETTINGS, TrainingSettings
from ml.relations.calibration import FIXED_THRESHOLD
from ml.relations.classes import PairClass, allowed_classes, classes_of, target_mask
from ml.relations.scores import Scores
from ml.relations.word_model import WordModel, vectorise
from ml.schema import NO_RELATION, Schema

Scorer = Callable[[Sequence[Example]], Scores]
# A learner is given everything labelled so far. Each run has its own, which may keep state.
Learner = Callable[[Sequence[Example]], Scorer]


def word_learners(schema: Schema) -> Callable[[int], Learner]:
    """The word model alone: seconds for a run. It tells targets from the rest, and nothing of label or direction."""
    classes = classes_of(schema)
    target = next((each.label for each in classes if each.target), NO_RELATION)
    two_sides = (PairClass(target, 0, target=True), PairClass(NO_RELATION, 0, target=False))
    vectors_of = cache(lambda example: vectorise([example], schema))

    def vectors(examples: Sequence[Example]) -> csr_matrix:
        return vstack([vectors_of(example) for example in examples] or [vectorise([], schema)], format="csr")

    def score(model: WordModel, examples: Sequence[Example]) -> Scores:
        can_be_target = allowed_classes(examples, schema, classes)[:, target_mask(classes)].any(axis=1)
        probabilities = can_be_target * expit(model.log_odds(vectors(examples)))
        return Scores(examples, schema, two_sides, np.column_stack([probabilities, 1 - probabilities]), FIXED_THRESHOLD)

    def learn(labelled: Sequence[Example]) -> Scorer:
        return partial(score, WordModel.fit(labelled, schema, vectors(labelled)))

    return lambda seed: learn


def encoder_learners(
    schema: Schema, encoder: Encoder, settings: TrainingSettings = DEFAULT_SETTINGS
) -> Callable[[int], Learner]:
    """The whole model, with a full training and then quick rounds: minutes for a run."""
    from ml.relations.model import RelationModel
    from ml.relations.training import train

    def new_learner(seed: int) -> Learner:
        last: Encoder | RelationModel = encoder
        seen: set[int] = set()

        def learn(labelled: Sequence[Example]) -> Scorer:
            nonlocal last
            new = {example.id for example in labelled} - seen
            seen.update(new)
            last = train(labelled, [], schema, start=last, new=new, settings=replace(settings, seed=seed + len(seen)))
            return last.score

        return learn

    return new_learner
