"""The encoder with a tag head. It reads as the relation network does, with the vocabulary's matches as its marks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, get_linear_schedule_with_warmup

from ml.relations.batches import batched
from ml.relations.encoders import Encoder
from ml.relations.model import WORTH_QUANTISING
from ml.relations.network import PairNetwork, Reader, best_device
from ml.relations.progress import Progress
from ml.relations.scoring import BATCH
from ml.relations.settings import Settings
from ml.relations.tokens import Tokens
from ml.text.tagger.tags import Words


class Pieces(NamedTuple):
    tokens: Tokens
    # For each word, the token that it starts in.
    firsts: np.ndarray


class TagNetwork(nn.Module):
    def __init__(self, encoder: Encoder, tag_count: int) -> None:
        super().__init__()
        self.tokenizer = encoder.tokenizer
        self.reader = PairNetwork(encoder, tag_count, 1)
        del self.reader.head
        self.head = nn.Linear(encoder.transformer.config.hidden_size, tag_count)
        self.to(best_device())

    def save(self, folder: Path) -> None:
        self.reader.transformer.config.to_json_file(folder / "config.json")
        self.tokenizer.save(str(folder / "tokenizer.json"))
        save_model(self, str(folder / "weights.safetensors"))

    @classmethod
    def load(cls, folder: Path, tag_count: int) -> Self:
        config = AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        network = cls(Encoder("", tokenizer, AutoModel.from_config(config, trust_remote_code=False)), tag_count)
        load_model(network, folder / "weights.safetensors")
        return network

    def pieces(self, text: str, words: Words, matched: np.ndarray) -> Pieces:
        """`matched` has the tag that the vocabulary gives each word."""
        encoding = self.tokenizer.encode(text)
        inner = slice(1, max(2, len(encoding) - 1))
        starts, ends = np.array(encoding.offsets[inner]).T
        marks = matched[words.ends.searchsorted(starts, side="right").clip(max=len(matched) - 1)]
        firsts = ends.searchsorted(words.starts, side="right").clip(max=len(ends) - 1)
        return Pieces(Tokens(np.array(encoding.ids[inner]), marks[None], np.ones(1, dtype=int)), firsts)

    def forward(self, batch: Sequence[Pieces], read: Reader | None = None) -> Tensor:
        """The logits of each word, sentence after sentence."""
        states = self.reader.encode([each.tokens for each in batch], read)
        return self.head(torch.cat([rows[each.firsts] for rows, each in zip(states, batch, strict=True)]))

    @torch.no_grad()
    def log_probabilities(self, sentences: Sequence[Pieces], progress: Progress) -> list[np.ndarray]:
        """For each sentence, a row for each word and a column for each tag."""
        self.eval()
        tokens, read = [each.tokens for each in sentences], None
        if len(tokens) >= WORTH_QUANTISING and self.reader.device.type == "cpu":
            from ml.relations.int8 import int8_reader

            read = int8_reader(self.reader, self.reader.windows(tokens[:4])[:4])
        results: dict[int, np.ndarray] = {}
        for batch in batched(sorted(range(len(tokens)), key=lambda index: len(tokens[index].ids)), tokens, BATCH):
            rows = self([sentences[index] for index in batch], read).log_softmax(dim=1).cpu()
            parts = rows.split([len(sentences[index].firsts) for index in batch])
            results |= {index: part.numpy() for index, part in zip(batch, parts, strict=True)}
            progress(len(results), len(tokens))
        return [results[index] for index in range(len(tokens))]

    def finetune(
        self,
        sentences: Sequence[Pieces],
        tags: Sequence[np.ndarray],
        epochs: Sequence[Sequence[int]],
        settings: Settings,
        progress: Progress,
    ) -> None:
        """Each epoch lists the indexes of its sentences."""
        rng, tokens = np.random.default_rng(settings.seed), [each.tokens for each in sentences]
        steps = []
        for epoch in epochs:
            order = sorted(epoch, key=lambda index: len(tokens[index].ids) * rng.uniform(0.9, 1.1))
            batches = list(batched(order, tokens, settings.batch_size))
            steps += [batches[number] for number in rng.permutation(len(batches))]
        new = [*self.head.parameters(), *self.reader.marks.parameters()]
        groups = [
            {"params": self.reader.transformer.parameters(), "lr": settings.learning_rate},
            {"params": new, "lr": settings.head_learning_rate},
        ]
        optimizer = torch.optim.AdamW(groups, fused=self.reader.device.type in ("cpu", "cuda"))
        schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
        self.train()
        for done, batch in enumerate(steps, 1):
            gold = torch.from_numpy(np.concatenate([tags[index] for index in batch])).to(self.reader.device)
            nn.functional.cross_entropy(self([sentences[index] for index in batch]), gold).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            progress(done, len(steps))
