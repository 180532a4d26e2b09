"""Runs the network over many sentences, shortest first."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ml.relations.batches import MAX_PAIRS, batched
from ml.relations.network import PairNetwork, Reader
from ml.relations.tokens import Tokens
from ml.relations.views import views_of

BATCH = 32


@torch.no_grad()
def logits_by_batch(
    network: PairNetwork, sentences: Sequence[Tokens], *, quantised: bool
) -> Iterator[tuple[list[int], np.ndarray]]:
    """The indexes of some sentences, and the logits of all their pairs."""
    network.eval()
    read = _quantise(network, sentences[:4]) if quantised and sentences else None
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].ids))
    for indexes in batched(order, sentences, BATCH):
        batch = [sentences[index] for index in indexes]
        states = network.encode(batch, read)
        # Only a sentence that is alone in its batch has pairs enough for a second turn.
        turns = [
            network.head(states, [views_of(each, np.arange(each.pair_count)[at : at + MAX_PAIRS]) for each in batch])
            for at in range(0, batch[0].pair_count, MAX_PAIRS)
        ]
        yield indexes, torch.cat(turns).cpu().numpy()


def _quantise(network: PairNetwork, probe: Sequence[Tokens]) -> Reader | None:
    if network.device.type != "cpu":
        return None
    from ml.relations.int8 import int8_reader

    return int8_reader(network, network.windows(probe)[:4])
