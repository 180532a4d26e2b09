"""The word model: ridge regression on a pair's hashed word features, for target against the rest, and by class.

It errs differently from the encoder, so the two together beat either. It is refitted on all the labels in
seconds, which steadies quick rounds, and it is cheap enough to screen a large pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import Ridge

from ml.markup import Example
from ml.nn.type_aliases import TypeAliases
from ml.relations.classes import Classes, classes_of, gold_classes, target_mask
from ml.relations.pairs import example_pairs, pair_offsets
from ml.relations.supervision import Supervised
from ml.relations.word_features import pair_features
from ml.schema import Schema

BUCKETS = 2**18
# Squared loss forgives a doubtful label more readily than logistic loss does.
PENALTY, CLASS_PENALTY = 8, 3
# From the regression's scale to log odds.
SLOPE, MIDPOINT = 8, 0.45


def vectorise(examples: Sequence[Example], schema: Schema, aliases: TypeAliases | None = None) -> csr_matrix:
    """A row for each pair."""
    if not any(example_pairs(each, schema) for each in examples):
        return csr_matrix((0, BUCKETS), dtype=np.float32)
    hasher = FeatureHasher(BUCKETS, input_type="pair", dtype=np.float32)
    return hasher.transform(features for example in examples for features in pair_features(example, schema, aliases))


class _Regression(NamedTuple):
    """The judged pairs, and only the buckets that they use."""

    buckets: np.ndarray
    rows: csr_matrix
    distributions: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(
        cls, examples: Sequence[Example], schema: Schema, labels: np.ndarray, vectors: csr_matrix | None = None
    ) -> Self:
        counts, judged = np.diff(pair_offsets(examples, schema)), labels.any(axis=1)
        rows = (vectorise(examples, schema) if vectors is None else vectors)[judged]
        buckets, trust = np.unique(rows.indices), labels[judged].sum(axis=1)
        # The many pairs of one sentence largely repeat each other.
        shares = np.repeat(counts, counts)[judged] ** -0.5
        return cls(buckets, rows[:, buckets], labels[judged] / trust[:, None], trust * shares / shares.mean())

    def target_weights(self, classes: Classes) -> np.ndarray:
        ridge = Ridge(PENALTY).fit(self.rows, self.distributions[:, target_mask(classes)].sum(axis=1), self.shares)
        weights = np.zeros(BUCKETS + 1, dtype=np.float32)
        weights[self.buckets], weights[-1] = ridge.coef_, ridge.intercept_
        return weights

    def class_weights(self, among: np.ndarray) -> np.ndarray:
        """Fitted on the pairs that have one of the classes which `among` marks, or on all if none has."""
        rows = self.distributions[:, among].any(axis=1)
        rows |= not rows.any()
        ridge = Ridge(CLASS_PENALTY).fit(self.rows[rows], self.distributions[rows], self.shares[rows])
        return np.ascontiguousarray(np.vstack([np.atleast_2d(ridge.coef_).T, ridge.intercept_]), dtype=np.float32)


@dataclass(frozen=True)
class WordModel:
    # One for each bucket, then the intercept.
    weights: np.ndarray
    # For `vectorise`: the names of mention types are hashed into the features.
    aliases: TypeAliases | None = None
    # The buckets that training met. Each has a row of `class_weights`, whose last row is the intercepts.
    buckets: np.ndarray | None = None
    class_weights: np.ndarray | None = None

    @classmethod
    def fit(cls, examples: Sequence[Example], schema: Schema, vectors: csr_matrix | None = None) -> Self:
        """For target against the rest alone. `vectors` are those of the examples, if the caller has them."""
        classes = classes_of(schema)
        labels = gold_classes(examples, schema)[:, None] == np.arange(len(classes))
        if not labels.any():
            return cls(np.zeros(BUCKETS + 1, dtype=np.float32))
        return cls(_Regression.of(examples, schema, labels, vectors).target_weights(classes))

    @classmethod
    def fit_with_classes(cls, supervised: Sequence[Supervised], schema: Schema) -> Self:
        examples, labels = zip(*supervised, strict=True)
        regression = _Regression.of(examples, schema, np.concatenate(labels))
        classes = classes_of(schema)
        targets = target_mask(classes)
        # Most of an abstract's many pairs are unrelated, and say nothing about which target label a pair should get.
        among = targets if schema.whole_documents and (~targets).sum() == 1 else np.ones_like(targets)
        return cls(regression.target_weights(classes), None, regression.buckets, regression.class_weights(among))

    def log_odds(self, vectors: csr_matrix) -> np.ndarray:
        return SLOPE * (vectors @ self.weights[:-1] + self.weights[-1] - MIDPOINT)

    def class_scores(self, vectors: csr_matrix) -> np.ndarray | float:
        """On the scale of logits. A model that was fitted without classes prefers none."""
        if self.class_weights is None:
            return 0
        return SLOPE * (vectors[:, self.buckets] @ self.class_weights[:-1] + self.class_weights[-1])

    def save(self, file: Path) -> None:
        save_file({name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}, file)

    @classmethod
    def load(cls, file: Path) -> Self:
        arrays = load_file(file)
        return cls(arrays["weights"], None, arrays.get("buckets"), arrays.get("class_weights"))
