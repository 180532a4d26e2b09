"""Classifies pairs from the encoder's states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ml.relations.document_structure import MEASURE_COUNT
from ml.relations.pooling import POOLED_VECTORS, PairPooling, trait_count

WIDTH = 256
DROPOUT = 0.2
# These keep a measure that hardly varied in training from swamping the others later.
LEAST_SPREAD, MAX_SPREADS = 0.05, 4


class Measures(nn.Module):
    """Reads an abstract's structure, once each measure is standardised."""

    def __init__(self) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(MEASURE_COUNT)), nn.Buffer(torch.ones(MEASURE_COUNT))
        self.read = nn.Linear(MEASURE_COUNT, WIDTH)

    def standardise(self, measures: np.ndarray) -> None:
        self.mean.copy_(torch.from_numpy(measures.mean(axis=0)))
        self.spread.copy_(torch.from_numpy(measures.std(axis=0) + LEAST_SPREAD))

    def forward(self, measures: Tensor) -> Tensor:
        return self.read(((measures - self.mean) / self.spread).clamp(-MAX_SPREADS, MAX_SPREADS))


class PairHead(nn.Module):
    def __init__(self, hidden_size: int, type_count: int, class_count: int, *, whole_documents: bool) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(POOLED_VECTORS * hidden_size, WIDTH))
        self.traits = nn.EmbeddingBag(trait_count(type_count), WIDTH, mode="sum")
        nn.init.normal_(self.traits.weight, std=0.1)
        self.classify = nn.Sequential(nn.GELU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, class_count))
        self.measures = Measures() if whole_documents else None

    def forward(self, states: Sequence[Tensor], poolings: Sequence[PairPooling]) -> Tensor:
        """For each example, its tokens' states and the pooling of some of its pairs. Gives logits, a row a pair."""
        device = states[0].device
        means = [torch.from_numpy(each.weights).to(device) @ rows for each, rows in zip(poolings, states, strict=True)]
        traits = torch.from_numpy(np.concatenate([each.traits for each in poolings])).to(device)
        hidden = self.read(torch.cat(means).flatten(1)) + self.traits(traits)
        if self.measures:
            measures = np.concatenate([each.measures for each in poolings])
            hidden = hidden + self.measures(torch.from_numpy(measures).to(device))
        return self.classify(hidden)
