"""Classifies pairs from the encoder's states: a small BiLSTM reads each pair's path, told each token's role."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ml.relations.tokens import Paths, Role, count_traits

WIDTH = 128
MEMORY = 64
DROPOUT = 0.2


class PairHead(nn.Module):
    def __init__(self, hidden_size: int, type_count: int, class_count: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, WIDTH), nn.LayerNorm(WIDTH))
        self.roles = nn.Embedding(2 * len(Role), WIDTH)
        # Two one-way LSTMs: a two-way one needs packed input to ignore padding, and that is much slower on a CPU.
        self.onwards = nn.LSTM(WIDTH, MEMORY, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, MEMORY, batch_first=True)
        self.traits = nn.EmbeddingBag(count_traits(type_count), 16)
        self.classify = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(6 * MEMORY + 16, WIDTH), nn.GELU(), nn.Linear(WIDTH, class_count)
        )

    def forward(self, states: Sequence[Tensor], paths: Sequence[Paths]) -> Tensor:
        """For each sentence, its tokens' states and the paths of some of its pairs. Gives logits, a row a pair."""
        device = states[0].device
        bases = np.cumsum([0, *map(len, states)])
        positions = _stack([each.positions + base for each, base in zip(paths, bases, strict=False)]).to(device)
        roles = _stack([each.roles for each in paths]).to(device)
        in_mention = _stack([each.in_mention for each in paths]).to(device)
        lengths = torch.from_numpy(np.concatenate([each.lengths for each in paths])).to(device)[:, None]
        traits = torch.from_numpy(np.concatenate([each.traits for each in paths])).to(device)

        narrow = self.narrow(torch.cat(list(states)))
        read = self._read(nn.functional.embedding(positions, narrow) + self.roles(2 * roles + in_mention), lengths)
        real = torch.arange(read.shape[1], device=device) < lengths
        strongest = read.masked_fill(~real[..., None], -1).max(dim=1).values
        sides = (torch.stack([roles == Role.FIRST, roles == Role.SECOND], dim=1) & real[:, None]).to(read.dtype)
        mentions = sides / sides.sum(dim=2, keepdim=True).clamp(min=1) @ read
        return self.classify(torch.cat([strongest, mentions.flatten(1), self.traits(traits)], dim=1))

    def _read(self, steps: Tensor, lengths: Tensor) -> Tensor:
        count, width = steps.shape[:2]
        mirror = (lengths - 1 - torch.arange(width, device=steps.device)) % width
        mirror = (mirror + width * torch.arange(count, device=steps.device)[:, None]).flatten()

        def flip(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(count, width, -1)

        return torch.cat([self.onwards(steps)[0], flip(self.backwards(flip(steps))[0])], dim=2)


def _stack(blocks: Sequence[np.ndarray]) -> Tensor:
    stacked = np.zeros((sum(map(len, blocks)), max(block.shape[1] for block in blocks)), dtype=np.int64)
    row = 0
    for block in blocks:
        stacked[row : row + len(block), : block.shape[1]] = block
        row += len(block)
    return torch.from_numpy(stacked)
