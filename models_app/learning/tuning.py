"""Searching for a project's best learning rate and number of epochs, and giving them to later trainings."""

from dataclasses import replace
from functools import partial
from typing import Any

from annotator.corpus.models import Split
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.errors import InputError
from ml.nn.encoders import load_encoder
from ml.nn.settings import DEFAULT_SETTINGS, TrainingSettings
from models_app.learning import datasets
from models_app.learning.models import Tuning

TRIALS = 8


def latest_tuning(project: Project) -> Tuning | None:
    """Only for the project's current encoder, as the best settings differ between encoders."""
    return project.tunings.filter(requested_encoder=project.encoder).order_by("pk").last()


def training_settings(project: Project, *, seed: int = 0) -> TrainingSettings:
    if tuning := latest_tuning(project):
        return TrainingSettings(
            seed=seed, learning_rate=tuning.trials[0]["learning_rate"], epochs=tuning.trials[0]["epochs"]
        )
    return replace(DEFAULT_SETTINGS, seed=seed)


def check_tunable(project: Project) -> None:
    if not project.schema.labels:
        raise InputError(
            f"Tuning searches the settings of the relation model, and {project.slug} has mentions only. "
            "The mention tagger's settings are fixed."
        )


def run_tuning(context: JobContext, trials: int = TRIALS) -> list[dict[str, Any]]:
    check_tunable(context.project)
    from ml.relations.tuning import tune

    project = context.project
    context.progress("Loading the encoder")
    tried = tune(
        datasets.relation_dataset(project, Split.TRAINING).examples,
        datasets.relation_dataset(project, Split.VALIDATION).examples,
        project.schema,
        encoder=load_encoder(project.encoder or None),
        trials=trials,
        settings=training_settings(project),
        progress=partial(context.progress, "Trying settings"),
    )
    results = [
        {
            "learning_rate": trial.settings.learning_rate,
            "epochs": trial.settings.epochs,
            "average_precision": trial.average_precision,
        }
        for trial in tried
    ]
    with context.writing():
        project.tunings.create(requested_encoder=project.encoder, trials=results)
    return results
