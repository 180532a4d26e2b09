"""Tokenising a sentence for the relation model, which reads only the stretch around its mentions."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Encoding, Tokenizer

from ml.markup import Example, in_text_order
from ml.nn.tokens import Tokens, inner_tokens
from ml.nn.type_aliases import TypeAliases

# How many tokens the encoder reads before the first mention, and after the last.
CONTEXT = 16


def tokenize(
    examples: Sequence[Example], tokenizer: Tokenizer, types: Sequence[str], aliases: TypeAliases | None = None
) -> list[Tokens]:
    """Each example must have a mention."""
    numbers = {name: number for number, name in enumerate(types, 2)}
    numbers |= {alias: numbers[name] for alias, name in (aliases or {}).items()}
    return [_tokens(example, tokenizer.encode(example.text), numbers) for example in examples]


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
