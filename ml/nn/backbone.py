"""The encoder as every network here uses it: one pass for a sentence, with an embedding that marks its mentions.

The names of a network's submodules, here and in each subclass, are the keys of saved weights and must not change.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ml.nn.encoders import Encoder
from ml.nn.tokens import Tokens

# Attention costs the square of this. A longer sentence is read in windows, and a pair may span them.
MAX_WINDOW = 256

# From windows of embeddings to windows of states.
EncodeWindows = Callable[[Sequence[Tensor]], list[Tensor]]


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


class Backbone(nn.Module):
    # Whether training uses bf16 on a CPU that has it, which halves the time of a long text. A GPU always uses it.
    trains_in_bf16 = False

    def __init__(self, encoder: Encoder, type_count: int) -> None:
        super().__init__()
        # cuDNN's attention plans afresh for each new shape of batch, which makes training on a GPU 3 times as slow.
        torch.backends.cuda.enable_cudnn_sdp(False)
        config = encoder.transformer.config
        self.transformer = encoder.transformer
        # Added to the word embeddings, so the encoder sees the mentions without any marker tokens.
        self.marks = nn.Embedding(type_count + 2, self.word_embeddings.weight.shape[1], padding_idx=0)
        nn.init.zeros_(self.marks.weight)
        self.tokenizer, self.width = encoder.tokenizer, config.hidden_size
        self.start_token, self.end_token = encoder.tokenizer.encode("").ids
        # Two special tokens, and RoBERTa's positions start at 2.
        self.window = min(MAX_WINDOW, config.max_position_embeddings) - 4
        # Frozen: a small training set would move only its own words' embeddings, away from all the others.
        self.word_embeddings.requires_grad_(False)
        for name, module in self.transformer.named_modules():
            # Dropout on attention weights rules out torch's fused attention on a CPU.
            if isinstance(module, nn.Dropout) and name.endswith(("attention.self.dropout", "attention.dropout")):
                module.p = 0

    @property
    def device(self) -> torch.device:
        return self.transformer.device

    @property
    def word_embeddings(self) -> nn.Embedding:
        words = self.transformer.get_input_embeddings()
        assert isinstance(words, nn.Embedding)
        return words

    def windows(self, sentences: Sequence[Tokens]) -> list[Tensor]:
        """The encoder's input: embeddings, with a special token at each end of each window."""
        parts = []
        for tokens in sentences:
            rows = torch.tensor([tokens.ids.tolist(), tokens.marks.tolist()])
            for part in rows.tensor_split(-(-len(tokens.ids) // self.window), dim=1):
                parts.append(padded := nn.functional.pad(part, (1, 1)))
                padded[0, 0], padded[0, -1] = self.start_token, self.end_token
        ids, marks = torch.cat(parts, dim=1).to(self.device)
        return list((self.word_embeddings(ids) + self.marks(marks)).split([part.shape[1] for part in parts]))

    def encode_windows(self, windows: Sequence[Tensor]) -> list[Tensor]:
        inputs = pad_sequence(list(windows), batch_first=True)
        mask = pad_sequence([window.new_ones(len(window), dtype=torch.long) for window in windows], batch_first=True)
        kind = self.device.type
        bf16 = (kind != "cpu" or (self.training and self.trains_in_bf16)) and _has_bf16(self.device)
        with torch.autocast(kind, torch.bfloat16) if bf16 else torch.autocast("cpu", enabled=False):
            states = self.transformer(inputs_embeds=inputs, attention_mask=mask).last_hidden_state
        return [rows[: len(window)] for rows, window in zip(states.float(), windows, strict=True)]

    def encode(self, sentences: Sequence[Tokens], encode_windows: EncodeWindows | None = None) -> Sequence[Tensor]:
        """For each sentence, a state for each token. `encode_windows` replaces the transformer, as int8 does."""
        states = torch.cat([rows[1:-1] for rows in (encode_windows or self.encode_windows)(self.windows(sentences))])
        return states.split([len(tokens.ids) for tokens in sentences])
