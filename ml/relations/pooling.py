"""Pooling: a pair is represented by six weighted means of its sentence's token states."""

from typing import NamedTuple

import numpy as np

from ml.nn.tokens import Tokens

POOLED_VECTORS = 6
# The weight of a word near a mention falls by a factor of e in this many tokens.
DECAY_TOKENS = 3
DISTANCES = np.array([1, 2, 3, 5, 8, 12, 18, 27, 40])
MAX_BETWEEN = 5


class PairPooling(NamedTuple):
    # Pairs × POOLED_VECTORS × tokens.
    weights: np.ndarray
    # Categorical features, as rows of one embedding table: the distance, the mentions between, and the two types.
    traits: np.ndarray


def trait_count(type_count: int) -> int:
    return len(DISTANCES) + MAX_BETWEEN + 2 + 2 * (type_count + 2)


def pair_pooling(tokens: Tokens, pairs: np.ndarray) -> PairPooling:
    """Pools over each mention; then, of the words in no mention, those near each, those between, and all of them.

    `pairs` are rows of `pair_positions`. Distances skip mentions, so the items of a list look alike.
    """
    first, second = pairs.T
    unmarked = ~tokens.covers.any(axis=0)
    words_so_far = unmarked.cumsum()
    place = words_so_far[tokens.covers.argmax(axis=1)]
    near = unmarked * np.exp(-np.abs(words_so_far - place[:, None] - 0.5).clip(max=20 * DECAY_TOKENS) / DECAY_TOKENS)
    between = unmarked & (words_so_far > place[first, None]) & (words_so_far <= place[second, None])
    everywhere = np.broadcast_to(unmarked, between.shape)
    pools = [tokens.covers[first], tokens.covers[second], near[first], near[second], between, everywhere]
    weights = np.stack(pools, axis=1, dtype=np.float32)
    weights /= weights.sum(axis=2, keepdims=True).clip(min=1)

    distance = DISTANCES.searchsorted(place[second] - place[first], side="right")
    others = len(DISTANCES) + 1 + np.minimum(second - first - 1, MAX_BETWEEN)
    types = len(DISTANCES) + MAX_BETWEEN + 2 + 2 * tokens.types
    return PairPooling(weights, np.stack([distance, others, types[first], types[second] + 1], axis=1))
