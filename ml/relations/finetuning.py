"""The gradient steps of a training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from ml.relations.batches import MAX_PAIRS, batched
from ml.relations.classes import UNJUDGED
from ml.relations.network import PairNetwork
from ml.relations.progress import Progress
from ml.relations.settings import Settings
from ml.relations.tokens import Tokens
from ml.relations.views import views_of


class Lesson(NamedTuple):
    tokens: Tokens
    # The class of each pair.
    gold: np.ndarray


def finetune(network: PairNetwork, epochs: Sequence[Sequence[Lesson]], settings: Settings, progress: Progress) -> None:
    rng = np.random.default_rng(settings.seed)
    steps = [batch for lessons in epochs for batch in _batches(lessons, settings.batch_size, rng)]
    groups = [
        {"params": network.transformer.parameters(), "lr": settings.learning_rate},
        {"params": [*network.head.parameters(), *network.marks.parameters()], "lr": settings.head_learning_rate},
    ]
    optimizer = torch.optim.AdamW(groups, fused=network.device.type in ("cpu", "cuda"))
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
    network.train()
    for done, batch in enumerate(steps, 1):
        _loss(network, batch, rng).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress(done, len(steps))


def _batches(lessons: Sequence[Lesson], size: int, rng: np.random.Generator) -> list[list[Lesson]]:
    sentences = [lesson.tokens for lesson in lessons]
    # Noise on the lengths gives different batches in each epoch, at little cost in padding.
    order = np.argsort([len(tokens.ids) for tokens in sentences] * rng.uniform(0.9, 1.1, len(sentences)))
    batches = list(batched(order, sentences, size))
    return [[lessons[index] for index in batches[number]] for number in rng.permutation(len(batches))]


def _loss(network: PairNetwork, batch: Sequence[Lesson], rng: np.random.Generator) -> torch.Tensor:
    views, gold = [], []
    for lesson in batch:
        pairs = rng.permutation(np.flatnonzero(lesson.gold != UNJUDGED))[:MAX_PAIRS]
        views.append(views_of(lesson.tokens, pairs))
        gold.append(torch.from_numpy(lesson.gold[pairs]))
    logits = network.head(network.encode([lesson.tokens for lesson in batch]), views)
    return torch.nn.functional.cross_entropy(logits, torch.cat(gold).to(network.device))
