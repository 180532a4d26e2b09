"""Which tokens speak for a pair: each view is a weighted mean of its sentence's token states."""

from typing import NamedTuple

import numpy as np

from ml.nn.tokens import Tokens

POOLED_VECTORS = 6
# The weight of a word near a mention falls by a factor of e in this many tokens.
DECAY_TOKENS = 3
DISTANCES = np.array([1, 2, 3, 5, 8, 12, 18, 27, 40])
MAX_BETWEEN = 5


class PairPooling(NamedTuple):
    # Pairs × VIEWS × tokens.
    weights: np.ndarray
    # For each pair its distance, the mentions between and its two types, as rows of one table of `count_traits`.
    traits: np.ndarray


def trait_count(type_count: int) -> int:
    return len(DISTANCES) + MAX_BETWEEN + 2 + 2 * (type_count + 2)


def pair_pooling(tokens: Tokens, pairs: np.ndarray) -> PairPooling:
    """The two mentions; then of the words in no mention, those near each, those between, and all.

    `pairs` are numbered as `pairs_of` lists them. Distances skip mentions, so the items of a list look alike.
    """
    first, second = (side[pairs] for side in np.triu_indices(len(tokens.types), 1))
    free = ~tokens.covers.any(axis=0)
    words_so_far = free.cumsum()
    place = words_so_far[tokens.covers.argmax(axis=1)]
    near = free * np.exp(-np.abs(words_so_far - place[:, None] - 0.5).clip(max=20 * DECAY_TOKENS) / DECAY_TOKENS)
    between = free & (words_so_far > place[first, None]) & (words_so_far <= place[second, None])
    everywhere = np.broadcast_to(free, between.shape)
    views = [tokens.covers[first], tokens.covers[second], near[first], near[second], between, everywhere]
    weights = np.stack(views, axis=1, dtype=np.float32)
    weights /= weights.sum(axis=2, keepdims=True).clip(min=1)

    distance = DISTANCES.searchsorted(place[second] - place[first], side="right")
    others = len(DISTANCES) + 1 + np.minimum(second - first - 1, MAX_BETWEEN)
    types = len(DISTANCES) + MAX_BETWEEN + 2 + 2 * tokens.types
    return PairPooling(weights, np.stack([distance, others, types[first], types[second] + 1], axis=1))
