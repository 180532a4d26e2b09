"""A sentence as the encoder's tokens, with the mentions that the encoder is shown."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding


@dataclass(frozen=True)
class Tokens:
    ids: np.ndarray
    # A row for each mention, in text order: which tokens it covers.
    covers: np.ndarray
    # The number of each mention's type. Known types start at 2, and 1 stands for any other.
    types: np.ndarray

    @property
    def pair_count(self) -> int:
        return len(self.types) * (len(self.types) - 1) // 2

    @property
    def marks(self) -> np.ndarray:
        """For each token, the type of a mention that covers it, or 0."""
        return (self.covers * self.types[:, None]).max(axis=0)


def inner_tokens(encoding: Encoding) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ids, starts and ends of the tokens between the two special ones."""
    # A text that the tokenizer drops whole keeps its closing special token, so that mentions have a token to cover.
    inner = slice(1, max(2, len(encoding) - 1))
    starts, ends = np.array(encoding.offsets[inner]).T
    return np.array(encoding.ids[inner]), starts, ends
