"""Sentences as the encoder's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding, Tokenizer

from ml.markup import Example, in_text_order
from ml.relations.schema_changes import TypeAliases

# How many tokens the encoder reads before the first mention, and after the last.
CONTEXT = 16


@dataclass(frozen=True)
class Tokens:
    ids: np.ndarray
    # A row for each mention, in text order: which tokens it covers.
    covers: np.ndarray
    # For each mention, from 2. A type that the model does not know is 1.
    types: np.ndarray

    @property
    def pair_count(self) -> int:
        return len(self.types) * (len(self.types) - 1) // 2

    @property
    def marks(self) -> np.ndarray:
        """For each token, the type of a mention that covers it, or 0."""
        return (self.covers * self.types[:, None]).max(axis=0)


def tokenize(
    examples: Sequence[Example], tokenizer: Tokenizer, types: Sequence[str], aliases: TypeAliases | None = None
) -> list[Tokens]:
    """Each example must have a mention."""
    numbers = {name: number for number, name in enumerate(types, 2)}
    numbers |= {alias: numbers[name] for alias, name in (aliases or {}).items()}
    return [_tokens(example, tokenizer.encode(example.text), numbers) for example in examples]


def inner_tokens(encoding: Encoding) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids, starts and ends of the tokens between the two special ones."""
    # A text that the tokenizer drops whole keeps its closing special token, so that mentions have one to stand on.
    inner = slice(1, max(2, len(encoding) - 1))
    starts, ends = np.array(encoding.offsets[inner]).T
    return np.array(encoding.ids[inner]), starts, ends


def _tokens(example: Example, encoding: Encoding, type_numbers: dict[str, int]) -> Tokens:
    ids, starts, ends = inner_tokens(encoding)
    mentions = in_text_order(example.markup.mentions)
    covers = np.zeros((len(mentions), len(starts)), dtype=bool)
    for cover, mention in zip(covers, mentions, strict=True):
        for start, end in mention.spans:
            first = min(int(ends.searchsorted(start, side="right")), len(starts) - 1)
            cover[first : max(first + 1, int(starts.searchsorted(end)))] = True
    covered = np.flatnonzero(covers.any(axis=0))
    kept = slice(max(0, covered[0] - CONTEXT), covered[-1] + 1 + CONTEXT)
    types = np.array([type_numbers.get(mention.type, 1) for mention in mentions])
    return Tokens(ids[kept], covers[:, kept], types)
