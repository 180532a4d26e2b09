"""Finding likely label errors by cross-validation: each label is scored by a model that never saw its document."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.model_selection import GroupKFold

from ml.errors import InputError
from ml.markup import Example, Relation
from ml.nn.progress import Progress
from ml.relations.classes import allowed_classes, classes_of, restricted, target_mask
from ml.relations.combination import MODEL
from ml.relations.combination_fitting import fit_on_scores
from ml.relations.pairs import pair_keys, pair_offsets, without_disallowed
from ml.relations.scorer import Scorer
from ml.relations.scores import Scores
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
    sources: Mapping[str, Scorer] | None = None,
) -> list[SuspectLabel]:
    """Every label, the most suspect first. A slip between two targets, or two other labels, is not looked for.

    `sources` never saw these labels. They are combined with the learner, with weights fitted on the same labels.
    """
    examples = [replace(each, markup=without_disallowed(each.markup, schema)) for each in examples]
    examples = [example for example in examples if example.markup.relations]
    documents = [example.document or example.text for example in examples]
    if len(set(documents)) < FOLDS:
        raise InputError(f"Looking for wrong labels needs gold pairs from at least {FOLDS} documents.")
    if len({each.label in schema.targets for example in examples for each in example.markup.relations}) < 2:
        raise InputError("Looking for wrong labels needs both pairs with a target label and pairs without.")
    scores = _out_of_fold(examples, documents, schema, new_learner, progress)
    if sources:
        each_source = {MODEL: scores} | {name: scorer.score(examples) for name, scorer in sources.items()}
        scores = fit_on_scores(examples, schema, each_source).combine(examples, schema, each_source)
    found = []
    for example, probabilities in zip(examples, np.split(scores.target, scores.offsets[1:-1]), strict=True):
        probability_of = dict(zip(pair_keys(example, schema), probabilities.tolist(), strict=True))
        for each in example.markup.relations:
            probability = probability_of[frozenset((each.head, each.tail))]
            found.append(SuspectLabel(example, each, 1 - probability if each.label in schema.targets else probability))
    return sorted(found, key=lambda suspect: -suspect.strength)


def _out_of_fold(
    examples: Sequence[Example],
    documents: Sequence[str],
    schema: Schema,
    new_learner: Callable[[int], Learner],
    progress: Progress | None,
) -> Scores:
    """Only whether each pair is a target: the classes on either side share their probability evenly."""
    classes = classes_of(schema)
    offsets, targets = pair_offsets(examples, schema), target_mask(classes)
    target = np.zeros((offsets[-1], 1))
    for fold, (seen, unseen) in enumerate(GroupKFold(FOLDS).split(documents, groups=documents)):
        if progress:
            progress(fold, FOLDS)
        scores = new_learner(fold)([examples[index] for index in seen])([examples[index] for index in unseen])
        target[np.concatenate([np.arange(offsets[index], offsets[index + 1]) for index in unseen]), 0] = scores.target
    shared = np.where(targets, target / targets.sum(), (1 - target) / (~targets).sum())
    return Scores(examples, schema, classes, restricted(shared, allowed_classes(examples, schema, classes), classes))
