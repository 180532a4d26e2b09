"""The word model: a conditional random field on words, their spelling, the vocabulary and what curators marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from ml.nn.progress import Progress
from ml.text.tagger.crf import forward_backward

# All chosen on validation.
EPOCHS = 8
MIN_STEPS = 60
BATCH = 16
RATE = 0.05
DROPOUT = 0.3
# AdaGrad's sum of squares starts here, so that one small error does not move a rare feature by a whole step.
DAMPING = 0.1


def _matrix(columns: np.ndarray, values: np.ndarray, width: int) -> csr_matrix:
    offsets = np.arange(0, columns.size + 1, columns.shape[1])
    return csr_matrix((values.ravel(), columns.ravel(), offsets), shape=(len(columns), width), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class WordTagger:
    # The hashes of its features, sorted, and for each a row with a weight for each tag.
    keys: np.ndarray
    weights: np.ndarray
    # Transition weights. The names of these fields are the keys in saved files.
    steps: np.ndarray
    # AdaGrad's sums, kept so that a quick round moves well-known features least.
    weight_squares: np.ndarray
    step_squares: np.ndarray

    @classmethod
    def untrained(cls, tag_count: int) -> Self:
        rows, steps = np.zeros((1, tag_count), dtype=np.float32), np.zeros((tag_count, tag_count), dtype=np.float32)
        return cls(np.zeros(1, dtype=np.uint64), rows, steps, rows.copy(), steps.copy())

    def scores(self, features: np.ndarray) -> np.ndarray:
        columns = self.keys.searchsorted(features).clip(max=len(self.keys) - 1)
        return _matrix(columns, self.keys[columns] == features, len(self.keys)) @ self.weights

    def partial_fit(self, features: np.ndarray, tags: Sequence[np.ndarray], *, seed: int, progress: Progress) -> Self:
        """A copy, trained further on the features of some sentences and the gold tags of each."""
        keys, places = np.unique(np.concatenate([self.keys, features.ravel()]), return_inverse=True)
        weights, squares = np.zeros((2, len(keys), len(self.steps)), dtype=np.float32)
        weights[places[: len(self.keys)]], squares[places[: len(self.keys)]] = self.weights, self.weight_squares
        model = type(self)(keys, weights, self.steps.copy(), squares, self.step_squares.copy())
        lengths = np.array([len(each) for each in tags])
        columns = np.split(places[len(self.keys) :].reshape(features.shape), lengths.cumsum()[:-1])
        rng = np.random.default_rng(seed)
        batches: list[np.ndarray] = []
        while len(batches) * BATCH < max(EPOCHS * len(tags), MIN_STEPS * BATCH):
            # Sentences of similar length go together, since a pass takes as long as the longest.
            order = np.argsort(lengths * rng.uniform(0.8, 1.2, len(tags)))
            batches += [order[at : at + BATCH] for at in rng.permutation(range(0, len(order), BATCH))]
        for done, batch in enumerate(batches, 1):
            model._step(np.concatenate([columns[index] for index in batch]), [tags[index] for index in batch], rng)
            progress(done, len(batches))
        return model

    def _step(self, columns: np.ndarray, tags: Sequence[np.ndarray], rng: np.random.Generator) -> None:
        used, places = np.unique(columns, return_inverse=True)
        kept = (rng.random(columns.shape, dtype=np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
        matrix, gold = _matrix(places.reshape(columns.shape), kept, len(used)), np.concatenate(tags)
        by_word, by_transition = forward_backward(matrix @ self.weights[used], self.steps, [len(each) for each in tags])
        by_word[np.arange(len(gold)), gold] -= 1
        np.subtract.at(by_transition, (np.concatenate([np.append(0, each[:-1]) for each in tags]), gold), 1)
        _adagrad_update(self.weights, self.weight_squares, used, matrix.T @ by_word.astype(np.float32))
        _adagrad_update(self.steps, self.step_squares, np.arange(len(self.steps)), by_transition)


def _adagrad_update(weights: np.ndarray, squares: np.ndarray, rows: np.ndarray, gradient: np.ndarray) -> None:
    squares[rows] = sums = squares[rows] + gradient**2
    weights[rows] -= RATE * gradient / np.sqrt(sums + DAMPING)
