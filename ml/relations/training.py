"""Full trainings from a pretrained encoder, and quick rounds that go on from the last model."""

from collections.abc import Collection, Sequence
from copy import deepcopy

import numpy as np
import torch
from msgspec.structs import replace
from transformers import get_linear_schedule_with_warmup

from ml.errors import InputError
from ml.markup import Example
from ml.relations.batches import MAX_PAIRS, batched
from ml.relations.calibration import fit_threshold
from ml.relations.classes import UNJUDGED, classes_of, gold_classes
from ml.relations.encoders import Encoder
from ml.relations.model import RelationModel
from ml.relations.outcomes import outcomes_of
from ml.relations.scores import Progress
from ml.relations.settings import Settings
from ml.relations.tokens import Tokens, paths_of
from ml.schema import Schema

DEFAULTS = Settings()


def train(
    training: Sequence[Example],
    validation: Sequence[Example],
    schema: Schema,
    *,
    start: Encoder | RelationModel,
    new: Collection[int] = (),
    settings: Settings = DEFAULTS,
    progress: Progress | None = None,
) -> RelationModel:
    """`start` is left as it was. From a model, only the examples whose id is in `new` and a replay are seen."""
    classes = classes_of(schema)
    training = [example for example in training if (gold_classes([example], classes) != UNJUDGED).any()]
    if not training:
        raise InputError("There is nothing to train on: no training sentence has a labelled pair yet.")
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)
    if isinstance(start, Encoder):
        model, epochs, pace = RelationModel.untrained(deepcopy(start), schema), settings.epochs, 1.0
    elif start.fits(schema):
        model, epochs, pace = deepcopy(start), 2, 0.3
        old = [example for example in training if example.id not in new]
        training = [example for example in training if example.id in new]
        training += [old[index] for index in rng.permutation(len(old))[: settings.replay]]
    else:
        raise InputError("The labels or mention types have changed since this model was trained: train in full.")
    sentences = model.tokenize(training)
    gold = [gold_classes([example], classes) for example in training]
    steps = [batch for _ in range(epochs) for batch in _epoch(sentences, settings.batch_size, rng)]
    network = model.network.train()
    network.transformer.get_input_embeddings().requires_grad_(False)
    groups = [
        {"params": network.transformer.parameters(), "lr": pace * settings.learning_rate},
        {"params": network.head.parameters(), "lr": pace * settings.head_learning_rate},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
    report = progress or (lambda done, total: None)
    for done, batch in enumerate(steps, 1):
        pairs = [rng.permutation(np.flatnonzero(gold[index] != UNJUDGED))[:MAX_PAIRS] for index in batch]
        paths = [paths_of(sentences[index], some) for index, some in zip(batch, pairs, strict=True)]
        wanted = np.concatenate([gold[index][some] for index, some in zip(batch, pairs, strict=True)])
        logits = network.head(network.encode([sentences[index] for index in batch]), paths)
        torch.nn.functional.cross_entropy(logits, torch.from_numpy(wanted).to(network.device)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        report(done, len(steps))
    scores = model.score(validation, lambda *_: report(len(steps), len(steps)))
    model.card = replace(model.card, threshold=fit_threshold(outcomes_of(validation, scores, schema)))
    return model


def _epoch(sentences: Sequence[Tokens], size: int, rng: np.random.Generator) -> list[list[int]]:
    # Noise on the lengths gives different batches in each epoch, at little cost in padding.
    order = np.argsort([len(tokens.ids) for tokens in sentences] * rng.uniform(0.9, 1.1, len(sentences)))
    batches = list(batched(order, sentences, size))
    return [batches[index] for index in rng.permutation(len(batches))]
