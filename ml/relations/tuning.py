"""A search for the learning rate and the number of epochs, on held-out sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import optuna

from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import Encoder
from ml.nn.evaluation import MIN_POSITIVES
from ml.nn.progress import Progress, stage_progress
from ml.nn.settings import DEFAULT_SETTINGS, MAX_EPOCHS, TrainingSettings
from ml.relations.held_out import count_positives, set_aside
from ml.relations.outcomes import average_precision, outcomes_of
from ml.relations.training import train
from ml.schema import Schema
from ml.unit_sizes import as_sentences

# The ranges of Ozyurt et al. (2021), with more epochs for small projects.
LEARNING_RATES = (1e-5, 5e-4)
EPOCHS = (3, MAX_EPOCHS)


@dataclass(frozen=True)
class Trial:
    settings: TrainingSettings
    average_precision: float


def tune(
    training: Sequence[Example],
    validation: Sequence[Example],
    schema: Schema,
    *,
    encoder: Encoder,
    trials: int = 8,
    settings: TrainingSettings = DEFAULT_SETTINGS,
    progress: Progress | None = None,
) -> list[Trial]:
    """Best first. Each trial is a full training; the first tries `settings`, and wins any tie."""
    aside = set_aside(training, validation, schema)
    texts = {each.text for each in aside}
    training, validation = [each for each in training if each.text not in texts], [*validation, *aside]
    _check(validation, schema, trials)
    settings = settings.for_sentences(as_sentences(len(training), schema))
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=settings.seed, n_startup_trials=4)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    done: list[Trial] = []
    for number in range(trials):
        asked = study.ask() if number else None
        tried = _suggest(asked, settings) if asked else settings
        share = stage_progress(progress, number / trials, (number + 1) / trials)
        model = train(training, validation, schema, start=encoder, settings=tried, progress=share)
        precision = average_precision(outcomes_of(validation, model.score(validation), schema).exact()) or 0.0
        if asked:
            study.tell(asked, precision)
        done.append(Trial(tried, precision))
    return sorted(done, key=lambda trial: -trial.average_precision)


def _suggest(trial: optuna.Trial, settings: TrainingSettings) -> TrainingSettings:
    rate = trial.suggest_float("learning_rate", *LEARNING_RATES, log=True)
    return replace(settings, learning_rate=rate, epochs=trial.suggest_int("epochs", *EPOCHS))


def _check(validation: Sequence[Example], schema: Schema, trials: int) -> None:
    if trials < 1:
        raise InputError("Tuning needs at least one trial.")
    positives = count_positives(validation, schema)
    if positives < MIN_POSITIVES:
        raise InputError(
            f"Tuning needs {MIN_POSITIVES} pairs with a target label in the validation {schema.noun}s, "
            f"and there are {positives}. Label more first."
        )
