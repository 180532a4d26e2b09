"""A whole sentence as the encoder's subword tokens, aligned with its words."""

from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ml.nn.tokens import Tokens, inner_tokens
from ml.text.tagger.tags import Words


class Subwords(NamedTuple):
    tokens: Tokens
    # For each word, the token that it starts in.
    firsts: np.ndarray


def subwords_of(tokenizer: Tokenizer, text: str, words: Words, marks: np.ndarray | None = None) -> Subwords:
    """`marks` has a number for each word, which the encoder is shown. The sentence must have a word."""
    ids, starts, ends = inner_tokens(tokenizer.encode(text))
    marks = np.zeros(len(words.forms), dtype=int) if marks is None else marks
    by_token = marks[words.ends.searchsorted(starts, side="right").clip(max=len(marks) - 1)]
    firsts = ends.searchsorted(words.starts, side="right").clip(max=len(ends) - 1)
    return Subwords(Tokens(ids, by_token[None], np.ones(1, dtype=int)), firsts)
