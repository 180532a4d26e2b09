"""The encoder with a tag head. The backbone is shown the vocabulary's matches as its mentions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ml.nn.backbone import Backbone, best_device
from ml.nn.encoders import Encoder
from ml.nn.inference import states_by_batch
from ml.nn.progress import Progress
from ml.nn.settings import TrainingSettings
from ml.nn.tokens import Tokens
from ml.nn.training_loop import fit, training_batches
from ml.text.tagger.subwords import Subwords


class TagInstance(NamedTuple):
    tokens: Tokens
    firsts: np.ndarray
    tags: np.ndarray


class TagNetwork(nn.Module):
    def __init__(self, encoder: Encoder, tag_count: int) -> None:
        super().__init__()
        # Saved weights are keyed by this name.
        self.reader = Backbone(encoder, tag_count)
        self.head = nn.Linear(self.reader.width, tag_count)
        self.to(best_device())

    def forward(self, states: Sequence[Tensor], batch: Sequence[Subwords | TagInstance]) -> Tensor:
        """The logits of each word, sentence after sentence."""
        return self.head(torch.cat([rows[each.firsts] for rows, each in zip(states, batch, strict=True)]))

    @torch.no_grad()
    def log_probabilities(self, sentences: Sequence[Subwords], progress: Progress) -> list[np.ndarray]:
        """For each sentence, a row for each word and a column for each tag."""
        results: dict[int, np.ndarray] = {}
        for indexes, states in states_by_batch(self.reader, [each.tokens for each in sentences]):
            batch = [sentences[index] for index in indexes]
            parts = self(states, batch).log_softmax(dim=1).cpu().split([len(each.firsts) for each in batch])
            results |= {index: part.numpy() for index, part in zip(indexes, parts, strict=True)}
            progress(len(results), len(sentences))
        return [results[index] for index in range(len(sentences))]

    def finetune(self, epochs: Sequence[Sequence[TagInstance]], settings: TrainingSettings, progress: Progress) -> None:
        fit(
            self,
            training_batches(epochs, settings, np.random.default_rng(settings.seed)),
            self._loss,
            settings,
            progress,
        )

    def _loss(self, batch: Sequence[TagInstance]) -> Tensor:
        gold = torch.from_numpy(np.concatenate([each.tags for each in batch])).to(self.reader.device)
        return nn.functional.cross_entropy(self(self.reader.encode([each.tokens for each in batch]), batch), gold)
