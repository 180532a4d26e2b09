"""Hiding some tokens in training, so that the network cannot lean on one name or one word."""

from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer

from ml.nn.tokens import Tokens

# The chance that a mention is hidden, whole, and that any other token is.
MENTION_DROPOUT, WORD_DROPOUT = 0.15, 0.1


def with_masks(tokens: Tokens, tokenizer: Tokenizer, rng: np.random.Generator) -> Tokens:
    """Unchanged if the encoder has no mask token."""
    mask = tokenizer.token_to_id("[MASK]") or tokenizer.token_to_id("<mask>")
    if mask is None:
        return tokens
    names = tokens.covers[rng.random(len(tokens.covers)) < MENTION_DROPOUT].any(axis=0)
    words = ~tokens.covers.any(axis=0) & (rng.random(len(tokens.ids)) < WORD_DROPOUT)
    return replace(tokens, ids=np.where(names | words, mask, tokens.ids))
