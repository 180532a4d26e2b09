"""The training loop of every network: AdamW with warm-up, and checkpoints that a restarted job resumes from."""

import logging
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch import nn
from transformers import get_linear_schedule_with_warmup

from ml.nn.batches import batched
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.tokens import Tokens

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


class HasTokens(Protocol):
    @property
    def tokens(self) -> Tokens: ...


T = TypeVar("T", bound=HasTokens)


def training_batches(
    epochs: Sequence[Sequence[T]], settings: TrainingSettings, rng: np.random.Generator
) -> list[list[T]]:
    """The batch of each gradient step, epoch after epoch. A batch holds sentences of similar length."""
    steps = []
    for instances in epochs:
        sentences = [instance.tokens for instance in instances]
        # Noise on the lengths gives different batches in each epoch, at little cost in padding.
        order = np.argsort([len(tokens.ids) for tokens in sentences] * rng.uniform(0.9, 1.1, len(sentences)))
        batches = list(batched(order, sentences, settings.batch_size))
        steps += [[instances[index] for index in batches[number]] for number in rng.permutation(len(batches))]
    return steps


def fit(
    network: nn.Module,
    steps: Sequence[Sequence[T]],
    loss: Callable[[Sequence[T]], torch.Tensor],
    settings: TrainingSettings,
    progress: Progress,
    checkpoint: Path | None = None,
) -> None:
    """With a `checkpoint`, a second call with the same steps goes on from where the first was stopped."""
    pretrained: list[nn.Parameter] = []
    new: list[nn.Parameter] = []
    for name, weights in network.named_parameters():
        (pretrained if "transformer" in name.split(".") else new).append(weights)
    groups = [{"params": pretrained, "lr": settings.learning_rate}, {"params": new, "lr": settings.head_learning_rate}]
    optimizer = torch.optim.AdamW(groups, fused=new[0].device.type in ("cpu", "cuda"))
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
    parts = network, optimizer, schedule
    if checkpoint and checkpoint.exists():
        _resume(parts, checkpoint)
    network.train()
    saved = time.monotonic()
    for batch in steps[schedule.last_epoch :]:
        loss(batch).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            partial = checkpoint.with_suffix(".draft")
            torch.save([torch.get_rng_state(), *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
            saved = time.monotonic()
        progress(schedule.last_epoch, len(steps))


def _resume(parts: Sequence[Any], checkpoint: Path) -> None:
    try:
        # torch.load does not verify the checksums of its own zip files.
        with zipfile.ZipFile(checkpoint) as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} has a wrong checksum")
    except zipfile.BadZipFile as error:
        logger.warning("Starting this training afresh, since its checkpoint is damaged: %s", error)
        return
    random_state, *states = torch.load(checkpoint, map_location="cpu", weights_only=True)
    torch.set_rng_state(random_state)
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
