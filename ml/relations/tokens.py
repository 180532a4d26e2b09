"""Sentences as tokens, and each pair as a path through those tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from tokenizers import Encoding, Tokenizer

from ml.markup import Example, in_text_order

# Tokens that the encoder reads before the first mention and after the last, and that a path keeps round its pair.
CONTEXT = 20
# A longer path loses its middle, which bounds the cost of a pair whatever the sentence.
MAX_PATH = 96
DISTANCES = np.array([1, 2, 3, 5, 8, 12, 18, 27, 40])
MAX_BETWEEN = 5


class Role(IntEnum):
    BEFORE = 0
    FIRST = 1
    BETWEEN = 2
    SECOND = 3
    AFTER = 4


@dataclass(frozen=True)
class Tokens:
    ids: np.ndarray
    # A row for each mention, in text order: which tokens it covers.
    covers: np.ndarray
    # For each mention; 0 is a type that the model does not know.
    types: np.ndarray

    @property
    def pair_count(self) -> int:
        return len(self.types) * (len(self.types) - 1) // 2


@dataclass(frozen=True)
class Paths:
    """A row for each pair. The first three have a column for each step, and mean nothing past the row's length."""

    positions: np.ndarray
    roles: np.ndarray
    in_mention: np.ndarray
    lengths: np.ndarray
    # Distance, mentions between, and the two types, numbered within one table of `count_traits` rows.
    traits: np.ndarray


def count_traits(type_count: int) -> int:
    return len(DISTANCES) + 1 + MAX_BETWEEN + 1 + 2 * (type_count + 1)


def tokenize(examples: Sequence[Example], tokenizer: Tokenizer, types: Sequence[str]) -> list[Tokens]:
    """Each example must have a mention."""
    numbers = {name: number for number, name in enumerate(types, 1)}
    return [_tokens(example, tokenizer.encode(example.text), numbers) for example in examples]


def _tokens(example: Example, encoding: Encoding, type_numbers: dict[str, int]) -> Tokens:
    # A text that the tokenizer drops whole keeps its closing special token, so that mentions have one to stand on.
    inner = slice(1, max(2, len(encoding) - 1))
    starts, ends = np.array(encoding.offsets[inner]).T
    mentions = in_text_order(example.markup.mentions)
    covers = np.zeros((len(mentions), len(starts)), dtype=bool)
    for cover, mention in zip(covers, mentions, strict=True):
        for start, end in mention.spans:
            first = min(ends.searchsorted(start, side="right"), len(starts) - 1)
            cover[first : max(first + 1, starts.searchsorted(end))] = True
    covered = np.flatnonzero(covers.any(axis=0))
    kept = slice(max(0, covered[0] - CONTEXT), covered[-1] + 1 + CONTEXT)
    types = np.array([type_numbers.get(mention.type, 0) for mention in mentions])
    return Tokens(np.array(encoding.ids[inner])[kept], covers[:, kept], types)


def paths_of(tokens: Tokens, pairs: np.ndarray) -> Paths:
    """`pairs` are numbered as `pairs_of` lists them."""
    first, second = (side[pairs] for side in np.triu_indices(len(tokens.types), 1))
    size = len(tokens.ids)
    starts, ends = tokens.covers.argmax(axis=1), size - tokens.covers[:, ::-1].argmax(axis=1)
    low, high = starts[first], np.maximum(ends[first], ends[second])
    begin, stop = np.maximum(low - CONTEXT, 0), np.minimum(high + CONTEXT, size)
    lengths = np.minimum(stop - begin, MAX_PATH)
    steps = np.arange(lengths.max())
    skipped = (stop - begin - lengths)[:, None] * (steps >= MAX_PATH // 2)
    positions = np.minimum(begin[:, None] + steps + skipped, size - 1)
    roles = np.select(
        [
            tokens.covers[second[:, None], positions],
            tokens.covers[first[:, None], positions],
            positions < low[:, None],
            positions >= high[:, None],
        ],
        [Role.SECOND, Role.FIRST, Role.BEFORE, Role.AFTER],
        Role.BETWEEN,
    )
    distance = DISTANCES.searchsorted(starts[second] - ends[first], side="right")
    between = len(DISTANCES) + 1 + np.minimum(second - first - 1, MAX_BETWEEN)
    types = len(DISTANCES) + MAX_BETWEEN + 2 + 2 * tokens.types
    traits = np.stack([distance, between, types[first], types[second] + 1], axis=1)
    return Paths(positions, roles, tokens.covers.any(axis=0)[positions], lengths, traits)
