"""The word model: ridge regression on a pair's hashed word features, for target against the rest.

It errs differently from the encoder, so the two together beat either. It is refitted on all the labels in about
a second, which steadies quick rounds, and it is cheap enough to screen a large pool.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import Ridge

from ml.markup import Example
from ml.nn.type_aliases import TypeAliases
from ml.relations.classes import Classes, gold_classes, target_mask
from ml.relations.scores import pair_offsets
from ml.relations.word_features import pair_features

BUCKETS = 2**18
# Squared loss forgives a doubtful label more readily than logistic loss does.
PENALTY = 8
# From the regression's scale to log odds.
SLOPE, MIDPOINT = 8, 0.45


def vectorise(examples: Sequence[Example], aliases: TypeAliases | None = None) -> csr_matrix:
    """A row for each pair."""
    if not pair_offsets(examples)[-1]:
        return csr_matrix((0, BUCKETS), dtype=np.float32)
    hasher = FeatureHasher(BUCKETS, input_type="pair", dtype=np.float32)
    return hasher.transform(features for example in examples for features in pair_features(example, aliases))


@dataclass(frozen=True)
class WordModel:
    # One for each bucket, then the intercept.
    weights: np.ndarray
    # For `vectorise`: the names of mention types are hashed into the features.
    aliases: TypeAliases | None = None

    @classmethod
    def fit(cls, examples: Sequence[Example], classes: Classes, vectors: csr_matrix | None = None) -> Self:
        """`vectors` are those of the examples, if the caller has them."""
        labels = gold_classes(examples, classes)[:, None] == np.arange(len(classes))
        return cls.fit_labels(examples, labels, classes, vectors)

    @classmethod
    def fit_labels(
        cls, examples: Sequence[Example], labels: np.ndarray, classes: Classes, vectors: csr_matrix | None = None
    ) -> Self:
        """`labels` has a row for each pair, as in `Supervised`."""
        counts, judged = np.diff(pair_offsets(examples)), labels.any(axis=1)
        weights = np.zeros(BUCKETS + 1, dtype=np.float32)
        if judged.any():
            rows = (vectorise(examples) if vectors is None else vectors)[judged]
            used, trust = np.unique(rows.indices), labels[judged].sum(axis=1)
            # The many pairs of one sentence largely repeat each other.
            shares = np.repeat(counts, counts)[judged] ** -0.5
            target = labels[judged][:, target_mask(classes)].sum(axis=1) / trust
            ridge = Ridge(PENALTY).fit(rows[:, used], target, trust * shares / shares.mean())
            weights[used], weights[-1] = ridge.coef_, ridge.intercept_
        return cls(weights)

    def log_odds(self, vectors: csr_matrix) -> np.ndarray:
        return SLOPE * (vectors @ self.weights[:-1] + self.weights[-1] - MIDPOINT)
