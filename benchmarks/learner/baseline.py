"""The recipe of Ozyurt et al. (2021) in plain transformers: one masked sequence a pair, target against the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from benchmarks.learner.corpus import SCHEMA
from ml.markup import Example, Mention, pairs_of

BATCH = 16
EPOCHS = 3
# The paper used "the default learning rate", and this is ELECTRA's.
LEARNING_RATE = 1e-4
MASK = "$STRUCTURE$"


def masked(text: str, first: Mention, second: Mention) -> str:
    return text[: first.start] + MASK + text[first.end : second.start] + MASK + text[max(first.end, second.end) :]


def all_pairs(examples: Sequence[Example]) -> list[str]:
    return [masked(example.text, *pair) for example in examples for pair in pairs_of(example.markup.mentions)]


def judged_pairs(examples: Sequence[Example]) -> list[tuple[str, int]]:
    rows = []
    for example in examples:
        labels = {frozenset((each.head, each.tail)): each.label for each in example.markup.relations}
        for first, second in pairs_of(example.markup.mentions):
            if label := labels.get(frozenset((first.id, second.id))):
                rows.append((masked(example.text, first, second), int(label in SCHEMA.targets)))
    return rows


def count_steps(rows: Sequence[tuple[str, int]]) -> int:
    return EPOCHS * -(-len(rows) // BATCH)


class Baseline:
    def __init__(self, encoder: str, seed: int = 0) -> None:
        torch.manual_seed(seed)
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.model = AutoModelForSequenceClassification.from_pretrained(encoder, num_labels=2)

    def _encode(self, texts: Sequence[str]) -> dict[str, torch.Tensor]:
        return dict(self.tokenizer(list(texts), padding=True, truncation=True, max_length=512, return_tensors="pt"))

    def steps(self, rows: Sequence[tuple[str, int]], *, pieces: int = 1) -> Iterator[None]:
        """Trains as it is iterated, so that a timing can stop early.

        Cutting a batch into `pieces` by length gives the same gradient with less padding. Timings do not use it.
        """
        optimizer = torch.optim.AdamW(self.model.parameters(), lr=LEARNING_RATE, fused=True)
        total = count_steps(rows)
        schedule = get_linear_schedule_with_warmup(optimizer, total // 10, total)
        self.model.train()
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(rows)).split(BATCH):
                by_length = sorted(batch.tolist(), key=lambda index: len(self.tokenizer.tokenize(rows[index][0])))
                for piece in torch.tensor(by_length).chunk(pieces):
                    texts, labels = zip(*(rows[index] for index in piece), strict=True)
                    loss = self.model(**self._encode(texts), labels=torch.tensor(labels)).loss
                    (loss * len(piece) / len(batch)).backward()
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                yield

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> np.ndarray:
        self.model.eval()
        logits = [self.model(**self._encode(texts[at : at + BATCH])).logits for at in range(0, len(texts), BATCH)]
        return torch.cat(logits).softmax(-1)[:, 1].numpy()
