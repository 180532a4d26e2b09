"""Runs a network over many sentences, shortest first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch

from ml.nn.backbone import Backbone
from ml.nn.batches import MAX_PAIRS, batched
from ml.nn.tokens import Tokens
from ml.relations.network import PairNetwork
from ml.relations.pooling import pair_pooling

BATCH = 32
INT8_MIN_SENTENCES = 400

_job_size = ContextVar("job_size", default=0)


@contextmanager
def job_size(sentences: int) -> Iterator[None]:
    """Inside, the size of the whole job says whether to use int8, so that all its shards are scored alike."""
    token = _job_size.set(sentences)
    try:
        yield
    finally:
        _job_size.reset(token)


@torch.no_grad()
def states_by_batch(
    reader: Backbone, sentences: Sequence[Tokens], *, quantised: bool | None = None
) -> Iterator[tuple[list[int], Sequence[torch.Tensor]]]:
    """The indexes of some sentences, and their tokens' states.

    Unless told, a CPU uses int8 when there are sentences enough to repay the seconds of preparing it.
    """
    reader.eval()
    read = None
    if quantised is None:
        quantised = max(len(sentences), _job_size.get()) >= INT8_MIN_SENTENCES
    if quantised and sentences and reader.device.type == "cpu":
        from ml.nn.int8 import int8_encoder

        read = int8_encoder(reader)
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].ids))
    for indexes in batched(order, sentences, BATCH):
        yield indexes, reader.encode([sentences[index] for index in indexes], read)


@torch.no_grad()
def logits_by_batch(
    network: PairNetwork, sentences: Sequence[Tokens], *, quantised: bool | None
) -> Iterator[tuple[list[int], np.ndarray]]:
    """The indexes of some sentences, and the logits of all their pairs."""
    for indexes, states in states_by_batch(network, sentences, quantised=quantised):
        batch = [sentences[index] for index in indexes]
        # Only a sentence that is alone in its batch has pairs enough for a second turn.
        turns = [
            network.head(
                states, [pair_pooling(each, np.arange(each.pair_count)[at : at + MAX_PAIRS]) for each in batch]
            )
            for at in range(0, batch[0].pair_count, MAX_PAIRS)
        ]
        yield indexes, torch.cat(turns).cpu().numpy()
