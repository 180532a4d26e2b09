"""Batches of sentences of similar length, so that little work goes on padding and memory has a bound."""

from collections.abc import Iterable, Iterator, Sequence

from ml.nn.tokens import Tokens

MAX_TOKENS = 1024
MAX_PAIRS = 256


def batched(order: Iterable[int], sentences: Sequence[Tokens], size: int) -> Iterator[list[int]]:
    """Cuts `order` into batches of at most `size`. A sentence that is over a limit by itself goes alone."""
    batch: list[int] = []
    longest = pairs = 0
    for index in order:
        tokens = sentences[index]
        longest, pairs = max(longest, len(tokens.ids)), pairs + tokens.pair_count
        if batch and (len(batch) == size or longest * (len(batch) + 1) > MAX_TOKENS or pairs > MAX_PAIRS):
            yield batch
            batch, longest, pairs = [], len(tokens.ids), tokens.pair_count
        batch.append(index)
    if batch:
        yield batch
