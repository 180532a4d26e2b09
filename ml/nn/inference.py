"""Runs a backbone over many sentences, shortest first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import torch

from ml.nn.backbone import Backbone
from ml.nn.batches import batched
from ml.nn.frozen_layers import with_frozen_layers
from ml.nn.tokens import Tokens

BATCH = 32
INT8_MIN_SENTENCES = 400
# Keeping states pays between these sizes: fewer do not repay hashing the weights, and for more int8 is faster.
KEEP_MIN_SENTENCES, KEEP_MAX_SENTENCES = 20, 1000

_job_size = ContextVar("job_size", default=0)


@contextmanager
def job_size(sentences: int) -> Iterator[None]:
    """Within this block the size of the whole job decides whether to use int8, so all its shards are scored alike."""
    token = _job_size.set(sentences)
    try:
        yield
    finally:
        _job_size.reset(token)


@torch.no_grad()
def states_by_batch(
    backbone: Backbone, sentences: Sequence[Tokens], *, quantised: bool | None = None, keep_states: bool = False
) -> Iterator[tuple[list[int], Sequence[torch.Tensor]]]:
    """For each batch, the indexes of its sentences and their tokens' states.

    By default a CPU uses int8 when there are enough sentences to repay the seconds that quantising takes.
    With `keep_states`, the states of the frozen layers are otherwise kept for the next round, and reused.
    """
    backbone.eval()
    encode_windows = None
    if quantised is None:
        enough = KEEP_MAX_SENTENCES if keep_states else INT8_MIN_SENTENCES
        quantised = len(sentences) >= enough or _job_size.get() >= INT8_MIN_SENTENCES
    if quantised and sentences and backbone.device.type == "cpu":
        from ml.nn.int8 import int8_encoder

        encode_windows = int8_encoder(backbone)
    elif keep_states and len(sentences) >= KEEP_MIN_SENTENCES and backbone.device.type == "cpu":
        encode_windows = with_frozen_layers(backbone)
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].ids))
    for indexes in batched(order, sentences, BATCH):
        yield indexes, backbone.encode([sentences[index] for index in indexes], encode_windows)
