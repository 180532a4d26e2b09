"""The encoder and the head together: one encoder pass for a sentence, however many pairs it has."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ml.nn.backbone import Backbone
from ml.nn.batches import MAX_PAIRS
from ml.nn.encoders import Encoder
from ml.nn.inference import states_by_batch
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.tokens import Tokens
from ml.nn.training_loop import fit, training_batches
from ml.relations.head import PairHead
from ml.relations.pooling import pair_pooling


class PairInstance(NamedTuple):
    """One training sentence."""

    tokens: Tokens
    # As in `Supervised`.
    labels: np.ndarray


class PairNetwork(Backbone):
    def __init__(self, encoder: Encoder, type_count: int, class_count: int) -> None:
        super().__init__(encoder, type_count)
        self.head = PairHead(self.width, type_count, class_count)

    def finetune(
        self,
        epochs: Sequence[Sequence[PairInstance]],
        settings: TrainingSettings,
        progress: Progress,
        checkpoint: Path | None,
    ) -> None:
        rng = np.random.default_rng(settings.seed)
        steps = training_batches(epochs, settings, rng)
        fit(self, steps, lambda batch: self._loss(batch, rng), settings, progress, checkpoint)

    def _loss(self, batch: Sequence[PairInstance], rng: np.random.Generator) -> torch.Tensor:
        poolings, labels = [], []
        for instance in batch:
            pairs = rng.permutation(np.flatnonzero(instance.labels.any(axis=1)))[:MAX_PAIRS]
            poolings.append(pair_pooling(instance.tokens, pairs))
            labels.append(torch.from_numpy(instance.labels[pairs]))
        logits = self.head(self.encode([instance.tokens for instance in batch]), poolings)
        return torch.nn.functional.cross_entropy(logits, torch.cat(labels).to(self.device))


@torch.no_grad()
def logits_by_batch(
    network: PairNetwork, sentences: Sequence[Tokens], *, quantised: bool | None
) -> Iterator[tuple[list[int], np.ndarray]]:
    """For each batch, the indexes of its sentences and the logits of all their pairs."""
    for indexes, states in states_by_batch(network, sentences, quantised=quantised):
        batch = [sentences[index] for index in indexes]
        # Only a sentence that is alone in its batch can have more than MAX_PAIRS pairs.
        chunks = [
            network.head(
                states, [pair_pooling(each, np.arange(each.pair_count)[at : at + MAX_PAIRS]) for each in batch]
            )
            for at in range(0, batch[0].pair_count, MAX_PAIRS)
        ]
        yield indexes, torch.cat(chunks).cpu().numpy()
