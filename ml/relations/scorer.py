"""The one interface in front of whatever scores pairs, and the scorer over a source's stored suggestions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Protocol

import numpy as np

from ml.markup import Example, Markup, Relation
from ml.nn.progress import Progress
from ml.relations.classes import UNJUDGED, Classes, allowed_classes, classes_of, gold_classes, restricted, target_mask
from ml.relations.pairs import example_pairs, pair_keys
from ml.relations.scores import Scores
from ml.schema import NO_RELATION, Schema
from ml.suggestions import align, mention_attributes, with_unjudged

# Assumed for a relation that a source lists without a confidence.
UNSTATED_CONFIDENCE = 0.7


class Scorer(Protocol):
    """The project's model, a language model, an imported file, or their combination."""

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> Scores:
        """A row for each allowed pair of the examples' entities. The examples' own relations are never looked at."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PartialScores(Scores):
    """The scores of a scorer that may not have read every pair. An unread pair's row is certain of no-relation."""

    read: np.ndarray
    # Each pair's class. Sources decide in different ways, so no one threshold gives these.
    choices: np.ndarray

    @cached_property
    def decided(self) -> np.ndarray:
        return self.choices

    def relations(self, index: int) -> tuple[Relation, ...]:
        read = self.read[self.offsets[index] : self.offsets[index + 1]]
        return tuple(each for each, known in zip(super().relations(index), read, strict=True) if known)


def pairs_read(scores: Scores) -> np.ndarray:
    return scores.read if isinstance(scores, PartialScores) else np.ones(len(scores.probabilities), dtype=bool)


def partial_scores(
    examples: Sequence[Example], schema: Schema, probabilities: np.ndarray, choices: np.ndarray, read: np.ndarray
) -> PartialScores:
    classes = classes_of(schema)
    unrelated = np.array([each.label == NO_RELATION for each in classes])
    probabilities = np.where(read[:, None], probabilities, unrelated)
    choices = np.where(read, choices, unrelated.argmax())
    return PartialScores(examples, schema, classes, probabilities, read=read, choices=choices)


def suggestion_in(scores: Scores, index: int) -> Markup:
    """One example's scores as a suggestion to store."""
    pairs = example_pairs(scores.examples[index], scores.schema)
    if isinstance(scores, PartialScores):
        pairs = list(compress(pairs, scores.read[scores.offsets[index] : scores.offsets[index + 1]]))
    return with_unjudged(Markup(scores.mentions(index), scores.relations(index)), pairs, scores.schema)


def suggestions_in(scores: Scores) -> dict[int, Markup]:
    """By the examples' ids. An example with no pair that was read has none."""
    read = np.split(pairs_read(scores), scores.offsets[1:-1])
    return {each.id: suggestion_in(scores, index) for index, each in enumerate(scores.examples) if read[index].any()}


@dataclass(frozen=True)
class SuggestionScorer:
    """Scores from what a source has suggested. It decides on exactly the labels that the source gave."""

    schema: Schema
    # By the examples' ids.
    suggestions: Mapping[int, Markup]
    # Whether a confidence is the probability of its label, as the project's model's is. If not, it only orders pairs.
    calibrated: bool = False

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> PartialScores:
        schema, classes = self.schema, classes_of(self.schema)
        suggested, on_mentions = [], {}
        stated: list[Relation | None] = []
        for index, example in enumerate(examples):
            mentions, relations = example.markup.mentions, {}
            if stored := self.suggestions.get(example.id):
                relations = {frozenset((each.head, each.tail)): each for each in align(stored, mentions, schema)}
                on_mentions[index] = mention_attributes(stored, mentions)
            suggested.append(Example(example.text, Markup(mentions, tuple(relations.values()))))
            stated += map(relations.get, pair_keys(example, schema))
        choices = gold_classes(suggested, schema)
        confidence = np.array([_confidence(each) if each else 0 for each in stated], dtype=float).clip(0, 1)
        allowed = allowed_classes(examples, schema, classes)
        probabilities = restricted(self._probabilities(classes, choices, confidence), allowed, classes)
        if progress:
            progress(len(examples), len(examples))
        scores = partial_scores(examples, schema, probabilities, choices, choices != UNJUDGED)
        on_pairs = {row: each.attributes for row, each in enumerate(stated) if each and each.attributes}
        return replace(scores, attributes=on_pairs, mention_attributes=on_mentions)

    def _probabilities(self, classes: Classes, choices: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        """Shares out what the chosen class leaves: first between targets and the rest, then evenly within each."""
        targets = target_mask(classes)
        chosen = np.arange(len(classes)) == choices[:, None]
        same_side = targets == targets[choices][:, None]
        if self.calibrated:
            side = 1 - 0.75 * (1 - confidence)
            label = confidence / side
        else:
            label = 0.5 + 0.45 * confidence
            # A source that doubts a label such as "structural" is seldom thinking of a target.
            side = np.where(targets[choices], label, 0.85 + 0.1 * confidence)
        rivals, others = same_side & ~chosen, ~same_side
        label = np.where(rivals.any(axis=1), label, 1)
        shares = ((chosen, side * label), (rivals, side * (1 - label)), (others, 1 - side))
        spread = np.sum([among * (share / among.sum(axis=1).clip(1))[:, None] for among, share in shares], axis=0)
        return spread / spread.sum(axis=1, keepdims=True)


def _confidence(relation: Relation) -> float:
    if relation.confidence is not None:
        return relation.confidence
    return 1 if relation.label == NO_RELATION else UNSTATED_CONFIDENCE
