"""Classifies pairs from the encoder's states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ml.relations.pooling import POOLED_VECTORS, PairPooling, trait_count

WIDTH = 256
DROPOUT = 0.2


class PairHead(nn.Module):
    def __init__(self, hidden_size: int, type_count: int, class_count: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(POOLED_VECTORS * hidden_size, WIDTH))
        self.traits = nn.EmbeddingBag(trait_count(type_count), WIDTH, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.1)
        self.classify = nn.Sequential(nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, class_count))

    def forward(self, states: Sequence[Tensor], poolings: Sequence[PairPooling]) -> Tensor:
        """For each sentence, its tokens' states and the pooling of some of its pairs. Gives logits, a row a pair."""
        device = states[0].device
        means = [torch.from_numpy(each.weights).to(device) @ rows for each, rows in zip(poolings, states, strict=True)]
        traits = torch.from_numpy(np.concatenate([each.traits for each in poolings])).to(device)
        return self.classify(self.read(torch.cat(means).flatten(1)) + self.traits(traits))
