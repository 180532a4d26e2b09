"""Full trainings from a pretrained encoder, and quick rounds that go on from the last model."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from pathlib import Path

import msgspec
import numpy as np
import torch

from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import Encoder
from ml.nn.progress import Progress, stage_progress
from ml.nn.settings import DEFAULT_SETTINGS, TrainingSettings
from ml.relations.calibration import Calibration, calibrate
from ml.relations.classes import UNJUDGED, classes_of, gold_classes
from ml.relations.model import RelationModel
from ml.relations.network import PairInstance
from ml.relations.outcomes import outcomes_of
from ml.relations.word_model import WordModel
from ml.schema import Schema

# Three numbers are fitted on validation, and more sentences than this would only slow a round.
MAX_VALIDATION = 300


def train(
    training: Sequence[Example],
    validation: Sequence[Example],
    schema: Schema,
    *,
    start: Encoder | RelationModel,
    new: Collection[int] = (),
    settings: TrainingSettings = DEFAULT_SETTINGS,
    progress: Progress | None = None,
    checkpoint: Path | None = None,
) -> RelationModel:
    """A full training from an encoder, or a quick round from a model. `start` is not changed.

    In a quick round the network sees only the examples with ids in `new`, and a sample of the others.
    """
    classes = classes_of(schema)
    training = [example for example in training if (gold_classes([example], classes) != UNJUDGED).any()]
    if not training:
        raise InputError("There is nothing to train on: no training sentence has a labelled pair yet.")
    torch.manual_seed(settings.seed)
    if isinstance(start, Encoder):
        model = RelationModel.untrained(deepcopy(start), schema)
        epochs = [_instances(model, training)] * settings.epochs
    elif start.fits(schema):
        model = deepcopy(start)
        epochs, settings = _quick_round(model, training, set(new), settings)
    else:
        raise InputError("The labels or mention types have changed since this model was trained: train in full.")
    model.network.finetune(epochs, settings, stage_progress(progress, 0, 0.9), checkpoint)
    model.words = WordModel.fit(training, classes)
    _calibrate(model, _sample(validation, MAX_VALIDATION, seed=0), schema, stage_progress(progress, 0.9, 1))
    return model


def _instances(model: RelationModel, examples: Sequence[Example]) -> list[PairInstance]:
    golds = (gold_classes([example], model.card.classes) for example in examples)
    return list(map(PairInstance, model.tokenize(examples), golds))


def _sample(examples: Sequence[Example], size: int, seed: int) -> list[Example]:
    return [examples[index] for index in np.random.default_rng(seed).permutation(len(examples))[:size]]


def _quick_round(
    model: RelationModel, training: Sequence[Example], new: set[int], settings: TrainingSettings
) -> tuple[list[list[PairInstance]], TrainingSettings]:
    fresh = _instances(model, [example for example in training if example.id in new])
    old = [example for example in training if example.id not in new]
    replay = _instances(model, _sample(old, settings.replay, settings.seed))
    return [fresh + replay[::2], fresh + replay[1::2]], settings.for_quick_round(len(fresh) / len(training))


def _calibrate(model: RelationModel, validation: Sequence[Example], schema: Schema, progress: Progress) -> None:
    model.card = msgspec.structs.replace(model.card, calibration=Calibration())
    outcomes = outcomes_of(validation, model.score(validation, progress), schema)
    model.card = msgspec.structs.replace(model.card, calibration=calibrate(outcomes))
