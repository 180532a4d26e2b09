"""The encoder and the head together: one encoder pass for a sentence or abstract, however many pairs it has."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ml.nn.backbone import Backbone, EncodeWindows
from ml.nn.batches import MAX_PAIRS
from ml.nn.encoders import Encoder
from ml.nn.frozen_layers import with_frozen_layers
from ml.nn.inference import states_by_batch
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.tokens import Tokens
from ml.nn.training_loop import fit, training_batches
from ml.relations.augmentation import with_masks
from ml.relations.head import PairHead
from ml.relations.pooling import Pooler

# Label smoothing keeps the logits on one scale however long the training is, so that one prior suits every blend.
SMOOTHING = 0.1


class PairInstance(NamedTuple):
    """One training sentence or abstract."""

    tokens: Tokens
    pool: Pooler
    # As in `Supervised`.
    labels: np.ndarray


class PairNetwork(Backbone):
    def __init__(self, encoder: Encoder, type_count: int, class_count: int, *, whole_documents: bool) -> None:
        super().__init__(encoder, type_count)
        self.head = PairHead(self.width, type_count, class_count, whole_documents=whole_documents)
        self.trains_in_bf16 = whole_documents

    def finetune(
        self,
        epochs: Sequence[Sequence[PairInstance]],
        settings: TrainingSettings,
        progress: Progress,
        checkpoint: Path | None = None,
        *,
        frozen: bool = False,
        after_epoch: Callable[[int], None] = lambda done: None,
    ) -> None:
        """`frozen` leaves the encoder's lower layers as they are. `after_epoch` may score with the network."""
        rng = np.random.default_rng(settings.seed)
        batches = [training_batches([instances], settings, rng) for instances in epochs]
        ends = list(accumulate(map(len, batches)))
        encode_windows = with_frozen_layers(self) if frozen else None

        def after_step(done: int, total: int) -> None:
            progress(done, total)
            if done in ends:
                after_epoch(ends.index(done) + 1)
                self.train()

        fit(self, list(chain(*batches)), partial(self._loss, rng, encode_windows), settings, after_step, checkpoint)

    def _loss(
        self, rng: np.random.Generator, encode_windows: EncodeWindows | None, batch: Sequence[PairInstance]
    ) -> torch.Tensor:
        poolings, labels = [], []
        for instance in batch:
            pairs = rng.permutation(np.flatnonzero(instance.labels.any(axis=1)))[:MAX_PAIRS]
            poolings.append(instance.pool(pairs))
            labels.append(torch.from_numpy(instance.labels[pairs]))
        # Masks would keep the frozen layers' states from being reused.
        sentences = [each.tokens if encode_windows else with_masks(each.tokens, self.tokenizer, rng) for each in batch]
        logits = self.head(self.encode(sentences, encode_windows), poolings)
        return torch.nn.functional.cross_entropy(logits, torch.cat(labels).to(self.device), label_smoothing=SMOOTHING)


@torch.no_grad()
def logits_by_batch(
    network: PairNetwork,
    texts: Sequence[Tokens],
    pair_counts: np.ndarray,
    pooler: Callable[[int], Pooler],
    *,
    quantised: bool | None,
) -> Iterator[tuple[list[int], np.ndarray]]:
    """For each batch, the indexes of its texts and the logits of their pairs, of which each must have one."""
    for indexes, states in states_by_batch(network, texts, quantised=quantised, keep_states=True):
        poolers, rows = [pooler(index) for index in indexes], [np.arange(pair_counts[index]) for index in indexes]
        if max(map(len, rows)) <= MAX_PAIRS:
            chunks = [network.head(states, [pool(each) for pool, each in zip(poolers, rows, strict=True)])]
        else:
            chunks = [
                network.head([own], [pool(each[at : at + MAX_PAIRS])])
                for own, pool, each in zip(states, poolers, rows, strict=True)
                for at in range(0, len(each), MAX_PAIRS)
            ]
        yield indexes, torch.cat(chunks).cpu().numpy()
