"""The one interface in front of whatever scores pairs, and the scorer over a source's stored suggestions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ml.markup import Example, Markup, Relation, pairs_of
from ml.nn.progress import Progress
from ml.relations.classes import UNJUDGED, Classes, classes_of, gold_classes, target_mask
from ml.relations.scores import Scores
from ml.schema import NO_RELATION, Schema
from ml.suggestions import NOT_JUDGED, align

# Assumed for a relation that a source lists without a confidence.
UNSTATED_CONFIDENCE = 0.7


class Scorer(Protocol):
    """The project's model, a language model, an imported file, or their combination."""

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> Scores:
        """A row for each pair of the examples' mentions. The examples' own relations are never looked at."""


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
    examples: Sequence[Example], classes: Classes, probabilities: np.ndarray, choices: np.ndarray, read: np.ndarray
) -> PartialScores:
    unrelated = np.array([each.label == NO_RELATION for each in classes])
    probabilities = np.where(read[:, None], probabilities, unrelated)
    choices = np.where(read, choices, unrelated.argmax())
    return PartialScores(examples, classes, probabilities, read=read, choices=choices)


def suggestions_in(scores: Scores) -> dict[int, Markup]:
    """The scores as suggestions to store, by the examples' ids. An example with no pair that was read has none."""
    read, suggestions = np.split(pairs_read(scores), scores.offsets[1:-1]), {}
    for index, example in enumerate(scores.examples):
        if read[index].any():
            pairs = zip(pairs_of(example.markup.mentions), read[index], strict=True)
            unread = (Relation(first.id, second.id, NOT_JUDGED) for (first, second), known in pairs if not known)
            suggestions[example.id] = Markup(example.markup.mentions, (*scores.relations(index), *unread))
    return suggestions


@dataclass(frozen=True)
class SuggestionScorer:
    """Scores from what a source has suggested. It decides on exactly the labels that the source gave."""

    schema: Schema
    # By the examples' ids.
    suggestions: Mapping[int, Markup]
    # Whether a confidence is the probability of its label, as the project's model's is. If not, it only orders pairs.
    calibrated: bool = False

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> PartialScores:
        classes, suggested, stated = classes_of(self.schema), [], []
        for example in examples:
            mentions = example.markup.mentions
            relations = align(self.suggestions[example.id], mentions) if example.id in self.suggestions else ()
            suggested.append(Example(example.text, Markup(mentions, relations)))
            confidences = {frozenset((each.head, each.tail)): _confidence(each) for each in relations}
            stated += [confidences.get(frozenset((first.id, second.id)), 0) for first, second in pairs_of(mentions)]
        choices = gold_classes(suggested, classes)
        probabilities = self._probabilities(classes, choices, np.array(stated, dtype=float).clip(0, 1))
        if progress:
            progress(len(examples), len(examples))
        return partial_scores(examples, classes, probabilities, choices, choices != UNJUDGED)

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
