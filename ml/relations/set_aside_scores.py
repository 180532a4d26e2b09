"""A model's scores on training sentences from before it trained on them, which stand in for missing validation."""

import zlib
from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from ml.markup import Example, in_text_order
from ml.relations.classes import Classes
from ml.relations.scorer import PartialScores, partial_scores
from ml.relations.scores import Scores, pair_offsets


class SetAsideScores(msgspec.Struct, frozen=True):
    classes: Classes = ()
    # By a checksum of the sentence and its mentions, so that a model's file holds nobody's text or labels.
    probabilities: dict[int, list[list[float]]] = {}

    @classmethod
    def of(cls, scores: Scores) -> Self:
        rows = np.split(scores.probabilities.astype(float).round(4), scores.offsets[1:-1])
        return cls(scores.classes, {_key(each): row.tolist() for each, row in zip(scores.examples, rows, strict=True)})

    def on(self, examples: Sequence[Example], classes: Classes) -> PartialScores:
        """Every other sentence is unread. So are all of them if the labels have changed since."""
        offsets = pair_offsets(examples)
        probabilities = np.zeros((offsets[-1], len(classes)))
        for index, example in enumerate(examples if classes == self.classes else ()):
            if rows := self.probabilities.get(_key(example)):
                probabilities[offsets[index] : offsets[index + 1]] = rows
        return partial_scores(examples, classes, probabilities, probabilities.argmax(axis=1), probabilities.any(axis=1))


def _key(example: Example) -> int:
    spans = [each.spans for each in in_text_order(example.markup.mentions)]
    # The count rules out a collision between sentences with different numbers of pairs.
    return len(spans) << 32 | zlib.crc32(msgspec.json.encode((example.text, spans)))
