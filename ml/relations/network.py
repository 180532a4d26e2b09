"""The encoder and the head together: one encoder pass for a sentence, however many pairs it has."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ml.relations.batches import MAX_PAIRS
from ml.relations.classes import UNJUDGED
from ml.relations.encoders import Encoder
from ml.relations.finetuning import descend, steps_of
from ml.relations.head import PairHead
from ml.relations.progress import Progress
from ml.relations.reader import Reader
from ml.relations.settings import Settings
from ml.relations.tokens import Tokens
from ml.relations.views import views_of


class Lesson(NamedTuple):
    tokens: Tokens
    # The class of each pair.
    gold: np.ndarray


class PairNetwork(Reader):
    def __init__(self, encoder: Encoder, type_count: int, class_count: int) -> None:
        super().__init__(encoder, type_count)
        self.head = PairHead(self.width, type_count, class_count)

    def finetune(
        self, epochs: Sequence[Sequence[Lesson]], settings: Settings, progress: Progress, checkpoint: Path | None
    ) -> None:
        rng = np.random.default_rng(settings.seed)
        steps = steps_of(epochs, settings, rng)
        descend(self, steps, lambda batch: self._loss(batch, rng), settings, progress, checkpoint)

    def _loss(self, batch: Sequence[Lesson], rng: np.random.Generator) -> torch.Tensor:
        views, gold = [], []
        for lesson in batch:
            pairs = rng.permutation(np.flatnonzero(lesson.gold != UNJUDGED))[:MAX_PAIRS]
            views.append(views_of(lesson.tokens, pairs))
            gold.append(torch.from_numpy(lesson.gold[pairs]))
        logits = self.head(self.encode([lesson.tokens for lesson in batch]), views)
        return torch.nn.functional.cross_entropy(logits, torch.cat(gold).to(self.device))
