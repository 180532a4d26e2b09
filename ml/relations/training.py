"""Full trainings from a pretrained encoder, and quick rounds that go on from the last model."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
import torch

from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import Encoder
from ml.nn.evaluation import MIN_POSITIVES
from ml.nn.progress import Progress, stage_progress
from ml.nn.settings import DEFAULT_SETTINGS, TrainingSettings
from ml.relations.attribute_model import AttributeModel
from ml.relations.blend import PartScores, fit_blend, prior_blend
from ml.relations.calibration import Calibration, fit_threshold
from ml.relations.held_out import count_positives, set_aside
from ml.relations.model import RelationModel
from ml.relations.network import PairInstance
from ml.relations.outcomes import outcomes_of
from ml.relations.pairs import example_pairs
from ml.relations.supervision import Supervised, from_gold, from_suggestions
from ml.relations.word_model import WordModel
from ml.schema import Schema
from ml.unit_sizes import as_sentences, for_unit

# A few numbers are fitted on validation, and more sentences than this would only slow a round.
MAX_VALIDATION = 300
# The share of the epochs that pass before the sentences that were set aside join the training.
ASIDE_EPOCHS = 0.6
# A caller need fetch no more suggested sentences than this.
MAX_WEAK = 2000
# How many of them the network sees in a full training, over all its epochs. This bounds their cost.
WEAK_PASSES = 2500

T = TypeVar("T")


def train(
    training: Sequence[Example],
    validation: Sequence[Example],
    schema: Schema,
    *,
    start: Encoder | RelationModel,
    new: Collection[int] = (),
    weak: Sequence[Example] = (),
    settings: TrainingSettings = DEFAULT_SETTINGS,
    progress: Progress | None = None,
    checkpoint: Path | None = None,
) -> RelationModel:
    """A full training from an encoder, or a quick round from a model. `start` is not changed.

    In a quick round the network sees only the examples with ids in `new`, and a sample of the others.
    `weak` holds suggested examples. Those whose text has no gold are learnt from too, the first MAX_WEAK of them.
    Sizes, here and in `settings`, are in sentences. Abstracts are taken in smaller numbers, by `for_unit`.
    """
    gold = from_gold(training, schema)
    known = {each.example.text for each in gold} | {each.text for each in validation}
    unknown = (each for each in weak if each.text not in known and example_pairs(each, schema))
    suggested = from_suggestions(list(islice(unknown, for_unit(MAX_WEAK, schema))), schema)
    if not gold and not suggested:
        raise InputError(f"There is nothing to train on: no training {schema.noun} has a labelled pair yet.")
    torch.manual_seed(settings.seed)
    validation = _sample(validation, for_unit(MAX_VALIDATION, schema), seed=0)
    settings = settings.for_sentences(as_sentences(len(gold), schema))
    settings = replace(
        settings, batch_size=for_unit(settings.batch_size, schema), replay=for_unit(settings.replay, schema)
    )
    training_progress = stage_progress(progress, 0, 0.9)
    aside: list[Example] = []
    parts: list[PartScores] = []
    if isinstance(start, Encoder):
        model = RelationModel.untrained(deepcopy(start), schema)
        model.card = msgspec.structs.replace(model.card, blend=prior_blend(schema))
        aside = set_aside([each.example for each in gold], validation, schema)
        parts = _full_training(model, gold, suggested, aside, settings, training_progress, checkpoint)
    elif start.fits(schema):
        model = deepcopy(start).under(schema)
        epochs, settings = _quick_round(model, gold, suggested, set(new), settings)
        model.network.finetune(epochs, settings, training_progress, checkpoint, frozen=settings.freeze)
    else:
        raise InputError("The labels or mention types have changed since this model was trained: train in full.")
    model.words = WordModel.fit_with_classes(gold + suggested, schema)
    model.card = msgspec.structs.replace(
        model.card, attributes=AttributeModel.fit([each.example for each in gold], schema)
    )
    # A training that was resumed from a late checkpoint has not scored the sentences that it set aside.
    held_out = aside + validation if parts else validation
    if count_positives(held_out, schema) >= MIN_POSITIVES:
        parts.append(model.part_scores(validation, stage_progress(progress, 0.9, 1)))
        _fit_decisions(model, held_out, PartScores(*map(np.concatenate, zip(*parts, strict=True))), schema)
        if len(held_out) > len(validation):
            model.set_aside_scores = model.scores_from(aside, parts[0])
    stage_progress(progress, 0, 1)(1, 1)
    return model


def _full_training(
    model: RelationModel,
    gold: list[Supervised],
    suggested: list[Supervised],
    aside: list[Example],
    settings: TrainingSettings,
    progress: Progress,
    checkpoint: Path | None,
) -> list[PartScores]:
    """The sentences in `aside` join the training late. Returns their scores from just before that, if any."""
    texts, parts = {each.text for each in aside}, []
    early = [each for each in gold if each.example.text not in texts]
    count = settings.epochs
    joins = max(1, round(ASIDE_EPOCHS * count)) if aside and count > 1 else 0

    def score_aside(epochs_done: int) -> None:
        if epochs_done == joins:
            model.words = WordModel.fit_with_classes(early + suggested, model.schema)
            parts.append(model.part_scores(aside))

    first, late, weak = (
        _instances(model, each) for each in (early, [each for each in gold if each.example.text in texts], suggested)
    )
    if measures := model.network.head.measures:
        measures.standardise(np.vstack([each.pool.measures for each in first + late + weak]))
    weak_count = for_unit(WEAK_PASSES // count, model.schema)
    # The late sentences come twice in an epoch, to catch up.
    epochs = [
        first + late * (0 if epoch < joins else 2) + _sample(weak, weak_count, settings.seed + epoch)
        for epoch in range(count)
    ]
    model.network.finetune(epochs, settings, progress, checkpoint, after_epoch=score_aside)
    return parts


def _instances(model: RelationModel, supervised: Sequence[Supervised]) -> list[PairInstance]:
    examples = [each.example for each in supervised]
    tokens = model.tokenize(examples)
    return list(map(PairInstance, tokens, map(model.pooler, examples, tokens), (each.labels for each in supervised)))


def _sample(items: Sequence[T], size: int, seed: int) -> list[T]:
    return [items[index] for index in np.random.default_rng(seed).permutation(len(items))[:size]]


def _quick_round(
    model: RelationModel, gold: list[Supervised], suggested: list[Supervised], new: set[int], settings: TrainingSettings
) -> tuple[list[list[PairInstance]], TrainingSettings]:
    fresh = _instances(model, [each for each in gold if each.example.id in new])
    old = [each for each in gold if each.example.id not in new]
    # Suggestions take a third of the replay, or all that the gold leaves, so they add nothing to a round's cost.
    weak = _sample(suggested, max(settings.replay // 3, settings.replay - len(old)), settings.seed)
    replay = _instances(model, weak + _sample(old, settings.replay - len(weak), settings.seed))
    return [fresh + replay[::2], fresh + replay[1::2]], settings.for_quick_round(len(fresh) / max(len(gold), 1))


def _fit_decisions(model: RelationModel, held_out: Sequence[Example], parts: PartScores, schema: Schema) -> None:
    blend = fit_blend(held_out, parts, schema)
    model.card = msgspec.structs.replace(model.card, blend=blend, calibration=Calibration())
    threshold = fit_threshold(outcomes_of(held_out, model.scores_from(held_out, parts), schema))
    model.card = msgspec.structs.replace(model.card, calibration=Calibration(threshold=threshold))
