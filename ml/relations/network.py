"""The encoder and the head together: one encoder pass for a sentence, however many pairs it has."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor, nn

from ml.relations.encoders import Encoder
from ml.relations.head import PairHead
from ml.relations.tokens import Tokens

# Attention costs the square of this. A longer sentence is read in windows, which the head's paths cross freely.
MAX_WINDOW = 256


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision(device: torch.device) -> AbstractContextManager:
    return torch.autocast("cuda", torch.bfloat16) if _has_bf16(device) else torch.autocast("cpu", enabled=False)


def _has_bf16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


class PairNetwork(nn.Module):
    def __init__(self, encoder: Encoder, type_count: int, class_count: int) -> None:
        super().__init__()
        config = encoder.transformer.config
        self.transformer = encoder.transformer
        self.head = PairHead(config.hidden_size, type_count, class_count)
        self.opening, self.closing = encoder.tokenizer.encode("").ids
        self.padding = config.pad_token_id or 0
        # Two special tokens, and RoBERTa's positions start at 2.
        self.window = min(MAX_WINDOW, config.max_position_embeddings) - 4

    @property
    def device(self) -> torch.device:
        return self.transformer.device

    def windows(self, tokens: Tokens) -> list[np.ndarray]:
        parts = np.array_split(tokens.ids, -(-len(tokens.ids) // self.window))
        return [np.concatenate([[self.opening], part, [self.closing]]) for part in parts]

    def encode(self, sentences: Sequence[Tokens]) -> list[Tensor]:
        """For each sentence, a row for each token."""
        windows = [torch.from_numpy(window) for tokens in sentences for window in self.windows(tokens)]
        ids = nn.utils.rnn.pad_sequence(windows, batch_first=True, padding_value=self.padding).to(self.device)
        lengths = torch.tensor([len(window) for window in windows], device=self.device)[:, None]
        places = torch.arange(ids.shape[1], device=self.device)
        with mixed_precision(self.device):
            states = self.transformer(input_ids=ids, attention_mask=(places < lengths).long()).last_hidden_state
        inner = states[(places > 0) & (places < lengths - 1)].float()
        return list(inner.split([len(tokens.ids) for tokens in sentences]))
