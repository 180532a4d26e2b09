"""The sentence classifier of VanSchaik et al. (2023), and its baseline without the Walsh-Hadamard transform."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from ml.causal.corpora.labelled_sentence import Causality
from ml.causal.model.sentence_network import SentenceInstance, causality_loss
from ml.nn.tokens import Tokens

HIDDEN = 128
DROPOUT = 0.3
BATCH_SIZE = 128


@cache
def _walsh_matrix(size: int) -> Tensor:
    """The orthonormal Walsh matrix, of the next power of two in size, with its rows in sequency order."""
    matrix = hadamard(1 << max(size - 1, 3).bit_length())
    matrix = matrix[np.argsort((np.diff(matrix) != 0).sum(axis=1))] / len(matrix) ** 0.5
    return torch.tensor(matrix[:, :size], dtype=torch.float32)


def walsh_hadamard(embeddings: Tensor) -> Tensor:
    """The transform of a sentence's matrix, padded with zeros, along its tokens and along its dimensions."""
    along_tokens, along_dimensions = (_walsh_matrix(size).to(embeddings.device) for size in embeddings.shape)
    return along_tokens @ embeddings @ along_dimensions.T


class BiLSTM(nn.Module):
    """Reads the encoder's word embeddings, frozen. The paper does not say which embeddings it used."""

    def __init__(self, words: nn.Embedding, *, transformed: bool) -> None:
        super().__init__()
        self.transformed = transformed
        self.words = nn.functional.layer_norm(words.weight.detach(), words.weight.shape[1:])
        self.dropout = nn.Dropout(DROPOUT)
        self.lstm = nn.LSTM(words.embedding_dim, HIDDEN, bidirectional=True)
        self.classify = nn.Linear(2 * HIDDEN, len(Causality))
        self.to(self.words.device)

    def forward(self, sentences: Sequence[Tokens]) -> Tensor:
        embeddings = [self.dropout(self.words[tokens.ids]) for tokens in sentences]
        _, (last, _) = self.lstm(pack_sequence(embeddings, enforce_sorted=False), self._initial_states(embeddings))
        return self.classify(self.dropout(torch.cat(list(last), dim=1)))

    def _initial_states(self, embeddings: Sequence[Tensor]) -> tuple[Tensor, Tensor] | None:
        """The transform's lowest coefficients become both directions' hidden and cell states, with no extra weights."""
        if not self.transformed:
            return None
        corners = torch.stack([walsh_hadamard(rows)[:4, :HIDDEN] for rows in embeddings], dim=1)
        states = nn.functional.pad(corners, (0, HIDDEN - corners.shape[2]))
        return states[:2].tanh(), states[2:].contiguous()

    def loss(self, batch: Sequence[SentenceInstance]) -> Tensor:
        return causality_loss(self([each.tokens for each in batch]), batch)

    @torch.no_grad()
    def predict(self, sentences: Sequence[Tokens]) -> np.ndarray:
        self.eval()
        batches = [
            self(sentences[at : at + BATCH_SIZE]).softmax(dim=1).cpu() for at in range(0, len(sentences), BATCH_SIZE)
        ]
        return torch.cat([torch.empty(0, len(Causality)), *batches]).numpy()
