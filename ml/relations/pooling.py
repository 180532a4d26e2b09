"""Pooling: a pair is represented by six weighted means of the token states of its sentence or abstract."""

from typing import NamedTuple

import numpy as np

from ml.markup import Example
from ml.nn.tokens import Tokens
from ml.nn.type_aliases import TypeAliases
from ml.relations.document_structure import DocumentStructure
from ml.relations.pairs import pair_positions
from ml.schema import Schema

POOLED_VECTORS = 6
# The weight of a word near a mention falls by a factor of e in this many tokens.
DECAY_TOKENS = 3
DISTANCES = np.array([1, 2, 3, 5, 8, 12, 18, 27, 40])
MAX_BETWEEN = 5
# A pair of an abstract is pooled in at most this many of the places where its entities meet.
POOLED_MEETINGS = 4


class PairPooling(NamedTuple):
    # Pairs × POOLED_VECTORS × tokens.
    weights: np.ndarray
    # Categorical features, as rows of one embedding table: the distance, the mentions between, and the two types.
    traits: np.ndarray
    # Pairs × `DocumentStructure.measures`. A sentence has none.
    measures: np.ndarray


def trait_count(type_count: int) -> int:
    return len(DISTANCES) + MAX_BETWEEN + 2 + 2 * (type_count + 2)


class Pooler:
    """Gives the pooling of some of a sentence's pairs, by their rows. That of all at once could fill the memory."""

    def __init__(self, tokens: Tokens, pairs: np.ndarray) -> None:
        self.tokens, self.pairs = tokens, pairs
        self.measures = np.zeros((len(pairs), 0), dtype=np.float32)

    def __call__(self, rows: np.ndarray) -> PairPooling:
        return PairPooling(*_mention_pooling(self.tokens, self.pairs[rows]), self.measures[rows])


class DocumentPooler(Pooler):
    """The mean of the poolings of a pair's mentions where they meet, but an entity is the mean of all its mentions."""

    def __init__(self, tokens: Tokens, structure: DocumentStructure) -> None:
        super().__init__(tokens, structure.pairs)
        _, self.measures = structure.measures()
        self.meetings = [
            meetings[:POOLED_MEETINGS] or [structure.nearest(*pair)]
            for meetings, pair in zip(structure.meetings, self.pairs.tolist(), strict=True)
        ]
        mentions = tokens.covers / tokens.covers.sum(axis=1, keepdims=True)
        self.entities = np.array([mentions[each].mean(axis=0) for each in structure.mentions], dtype=np.float32)

    def __call__(self, rows: np.ndarray) -> PairPooling:
        counts = np.array([len(self.meetings[row]) for row in rows])
        starts = counts.cumsum() - counts
        weights, traits = _mention_pooling(self.tokens, np.concatenate([self.meetings[row] for row in rows]))
        weights = np.add.reduceat(weights, starts) / counts[:, None, None].astype(np.float32)
        weights[:, :2] = self.entities[self.pairs[rows]]
        return PairPooling(weights, traits[starts], self.measures[rows])


def pooler(example: Example, tokens: Tokens, schema: Schema, aliases: TypeAliases | None) -> Pooler:
    """The example must have a pair."""
    pairs = pair_positions(example, schema)
    if schema.whole_documents:
        return DocumentPooler(tokens, DocumentStructure(example, schema, pairs, aliases or {}))
    return Pooler(tokens, pairs)


def _mention_pooling(tokens: Tokens, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pools over each mention; then, of the words in no mention, those near each, those between, and all of them.

    `pairs` are mentions' positions in text order. Distances skip mentions, so the items of a list look alike.
    """
    (first, second), (earlier, later) = pairs.T, np.sort(pairs).T
    unmarked = ~tokens.covers.any(axis=0)
    words_so_far = unmarked.cumsum()
    place = words_so_far[tokens.covers.argmax(axis=1)]
    near = unmarked * np.exp(-np.abs(words_so_far - place[:, None] - 0.5).clip(max=20 * DECAY_TOKENS) / DECAY_TOKENS)
    between = unmarked & (words_so_far > place[earlier, None]) & (words_so_far <= place[later, None])
    everywhere = np.broadcast_to(unmarked, between.shape)
    pools = [tokens.covers[first], tokens.covers[second], near[first], near[second], between, everywhere]
    weights = np.stack(pools, axis=1, dtype=np.float32)
    weights /= weights.sum(axis=2, keepdims=True).clip(min=1)

    distance = DISTANCES.searchsorted(place[later] - place[earlier], side="right")
    others = len(DISTANCES) + 1 + (later - earlier - 1).clip(0, MAX_BETWEEN)
    types = len(DISTANCES) + MAX_BETWEEN + 2 + 2 * tokens.types
    return weights, np.stack([distance, others, types[first], types[second] + 1], axis=1)
