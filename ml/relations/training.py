"""Full trainings from a pretrained encoder, and quick rounds that go on from the last model."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
import torch

from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import Encoder
from ml.nn.progress import Progress, stage_progress
from ml.nn.settings import DEFAULT_SETTINGS, TrainingSettings
from ml.relations.calibration import Calibration, calibrate
from ml.relations.classes import classes_of
from ml.relations.model import RelationModel
from ml.relations.network import PairInstance
from ml.relations.outcomes import outcomes_of
from ml.relations.supervision import Supervised, from_gold, from_suggestions
from ml.relations.word_model import WordModel
from ml.schema import Schema

# Three numbers are fitted on validation, and more sentences than this would only slow a round.
MAX_VALIDATION = 300
# These bound what suggestions add to the cost of a training. A caller need fetch no more than MAX_WEAK.
MAX_WEAK, WEAK_PER_EPOCH = 2000, 500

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
    """
    classes = classes_of(schema)
    gold = from_gold(training, classes)
    known = {each.example.text for each in gold} | {each.text for each in validation}
    unknown = (each for each in weak if each.text not in known and len(each.markup.mentions) > 1)
    suggested = from_suggestions(list(islice(unknown, MAX_WEAK)), classes)
    if not gold and not suggested:
        raise InputError("There is nothing to train on: no training sentence has a labelled pair yet.")
    torch.manual_seed(settings.seed)
    if isinstance(start, Encoder):
        model = RelationModel.untrained(deepcopy(start), schema)
        epochs = [
            _instances(model, gold + _sample(suggested, WEAK_PER_EPOCH, settings.seed + epoch))
            for epoch in range(settings.epochs)
        ]
    elif start.fits(schema):
        model = deepcopy(start)
        epochs, settings = _quick_round(model, gold, suggested, set(new), settings)
    else:
        raise InputError("The labels or mention types have changed since this model was trained: train in full.")
    model.network.finetune(epochs, settings, stage_progress(progress, 0, 0.9), checkpoint)
    examples, labels = zip(*gold, *suggested, strict=True)
    model.words = WordModel.fit_labels(examples, np.concatenate(labels), classes)
    _calibrate(model, _sample(validation, MAX_VALIDATION, seed=0), schema, stage_progress(progress, 0.9, 1))
    return model


def _instances(model: RelationModel, supervised: Sequence[Supervised]) -> list[PairInstance]:
    tokens = model.tokenize([each.example for each in supervised])
    return list(map(PairInstance, tokens, (each.labels for each in supervised)))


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


def _calibrate(model: RelationModel, validation: Sequence[Example], schema: Schema, progress: Progress) -> None:
    model.card = msgspec.structs.replace(model.card, calibration=Calibration())
    outcomes = outcomes_of(validation, model.score(validation, progress), schema)
    model.card = msgspec.structs.replace(model.card, calibration=calibrate(outcomes))
