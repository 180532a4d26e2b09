"""Finding likely label errors by cross-validation: each label is scored by a model that never saw its document."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold

from ml.errors import InputError
from ml.markup import Example, Relation, pairs_of
from ml.nn.progress import Progress
from ml.sampling.learners import Learner
from ml.schema import Schema

FOLDS = 5


class SuspectLabel(NamedTuple):
    example: Example
    relation: Relation
    # The model's probability that the pair is on the other side: a target if its label is not one, and the reverse.
    strength: float


def suspect_labels(
    examples: Sequence[Example],
    schema: Schema,
    new_learner: Callable[[int], Learner],
    progress: Progress | None = None,
) -> list[SuspectLabel]:
    """Every label, the most suspect first. A slip between two targets, or two other labels, is not looked for."""
    examples = [example for example in examples if example.markup.relations]
    documents = [example.document or example.text for example in examples]
    if len(set(documents)) < FOLDS:
        raise InputError(f"Looking for wrong labels needs gold pairs from at least {FOLDS} documents.")
    if len({each.label in schema.targets for example in examples for each in example.markup.relations}) < 2:
        raise InputError("Looking for wrong labels needs both pairs with a target label and pairs without.")
    found = []
    for fold, (seen, unseen) in enumerate(GroupKFold(FOLDS).split(documents, groups=documents)):
        if progress:
            progress(fold, FOLDS)
        held_out = [examples[index] for index in unseen]
        scores = new_learner(fold)([examples[index] for index in seen])(held_out)
        for example, probabilities in zip(held_out, np.split(scores.target, scores.offsets[1:-1]), strict=True):
            pairs = (frozenset((first.id, second.id)) for first, second in pairs_of(example.markup.mentions))
            probability_of = dict(zip(pairs, probabilities.tolist(), strict=True))
            for each in example.markup.relations:
                probability = probability_of[frozenset((each.head, each.tail))]
                found.append(
                    SuspectLabel(example, each, 1 - probability if each.label in schema.targets else probability)
                )
    return sorted(found, key=lambda suspect: -suspect.strength)
