"""A model's scores on training sentences from before it trained on them, which stand in for missing validation."""

import zlib
from collections.abc import Sequence
from typing import Self

import msgspec
import numpy as np

from ml.markup import Example
from ml.relations.classes import Classes, allowed_classes, classes_of, restricted
from ml.relations.pairs import example_pairs, pair_offsets
from ml.relations.scorer import PartialScores, partial_scores
from ml.relations.scores import Scores
from ml.schema import Schema


class SetAsideScores(msgspec.Struct, frozen=True):
    classes: Classes = ()
    # By a checksum of the sentence and its pairs, so that a model's file holds nobody's text or labels.
    probabilities: dict[int, list[list[float]]] = {}

    @classmethod
    def of(cls, scores: Scores) -> Self:
        rows = np.split(scores.probabilities.astype(float).round(4), scores.offsets[1:-1])
        keys = (_key(each, scores.schema) for each in scores.examples)
        return cls(scores.classes, {key: row.tolist() for key, row in zip(keys, rows, strict=True)})

    def on(self, examples: Sequence[Example], schema: Schema) -> PartialScores:
        """Every other sentence is unread. So is one whose pairs have changed since, and all are if the labels have."""
        offsets, classes = pair_offsets(examples, schema), classes_of(schema)
        probabilities = np.zeros((offsets[-1], len(classes)))
        for index, example in enumerate(examples if classes == self.classes else ()):
            if rows := self.probabilities.get(_key(example, schema)):
                probabilities[offsets[index] : offsets[index + 1]] = rows
        read = probabilities.any(axis=1)
        probabilities = restricted(probabilities, allowed_classes(examples, schema, classes), classes)
        return partial_scores(examples, schema, probabilities, probabilities.argmax(axis=1), read)


def _key(example: Example, schema: Schema) -> int:
    spans = [(first.spans, second.spans) for first, second in example_pairs(example, schema)]
    # The count rules out a collision between sentences with different numbers of pairs.
    return len(spans) << 32 | zlib.crc32(msgspec.json.encode((example.text, spans)))
