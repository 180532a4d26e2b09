"""The encoder and the head together: one encoder pass for a sentence, however many pairs it has."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ml.nn.backbone import Backbone
from ml.nn.batches import MAX_PAIRS
from ml.nn.encoders import Encoder
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.tokens import Tokens
from ml.nn.training_loop import fit, training_batches
from ml.relations.classes import UNJUDGED
from ml.relations.head import PairHead
from ml.relations.pooling import pair_pooling


class PairInstance(NamedTuple):
    tokens: Tokens
    # The class of each pair.
    gold: np.ndarray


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
        views, gold = [], []
        for lesson in batch:
            pairs = rng.permutation(np.flatnonzero(lesson.gold != UNJUDGED))[:MAX_PAIRS]
            views.append(pair_pooling(lesson.tokens, pairs))
            gold.append(torch.from_numpy(lesson.gold[pairs]))
        logits = self.head(self.encode([lesson.tokens for lesson in batch]), views)
        return torch.nn.functional.cross_entropy(logits, torch.cat(gold).to(self.device))
