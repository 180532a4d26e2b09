"""Training the installation's causal model. The command and the job share this."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import msgspec
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.jobs.context import JobContext, JobStopped
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Member
from ml.causal.corpora.catalogue import ORIGIN
from ml.causal.corpora.downloader import download
from ml.causal.model.card import Classifier, StageProgress
from ml.errors import InputError
from models_app.causal.models import TrainedModel
from models_app.causal.storage import prune_models, store_model
from models_app.causal.training_gold import TrainingGold, collect_gold, training_projects
from models_app.causal.training_locks import KIND, saving_lock, training_folder

MIRROR = "AXONOTE_CORPORA_URL"
FOR_ADMINISTRATORS = "The causal model serves every project, so only a site administrator trains it."


def check_data(data: Path | None) -> None:
    if data is None:
        _origin()
    elif not os.path.isdir(data):  # noqa: PTH112  Unlike Path's, it never raises.
        raise InputError(f"{data} is not a folder. Give the folder that holds the corpora, or none to download them.")


def _origin() -> str:
    origin = os.environ.get(MIRROR, "").strip() or ORIGIN
    if not origin.startswith(("http://", "https://")):
        raise InputError(f"{MIRROR} must have the form https://HOST[:PORT][/PATH].")
    return origin


def may_train(member: Member) -> bool:
    """Only a site administrator, as training affects every project and can read folders on the server."""
    return member.leads and bool(member.user and member.user.is_superuser)


def request_training(member: Member, slugs: Sequence[str], *, data: str = "", encoder: str = "") -> Job:
    if not may_train(member):
        raise PermissionDenied(FOR_ADMINISTRATORS)
    if "\0" in "".join([data, encoder, *slugs]):
        raise InputError("A name cannot hold a null character.")
    # Absolute, since the worker may have another working directory.
    folder = Path(os.path.expanduser(data)).absolute() if data else None  # noqa: PTH111  Path's raises for ~nobody.
    check_data(folder)
    chosen = [project.slug for project in training_projects(slugs)]
    title = "Training the causal model"
    return enqueue_once(member.project, KIND, title, projects=chosen, data_folder=str(folder or ""), encoder=encoder)


def run_training(context: JobContext) -> dict[str, int]:
    arguments = context.job.arguments
    # A worker may have died between saving the model and closing the job.
    trained = TrainedModel.objects.filter(job=context.job).first()
    if trained is None:
        context.progress("Gathering the projects' gold")
        gold = collect_gold(training_projects(arguments["projects"]))
        data = Path(arguments["data_folder"]) if arguments["data_folder"] else None
        trained = train_model(
            data, gold, arguments["encoder"], context.progress, job=context.job, writing=context.writing
        )
    return {"model": trained.pk}


def train_model(
    data: Path | None,
    gold: TrainingGold,
    encoder: str,
    report: StageProgress,
    *,
    classifier: Classifier = Classifier.ENCODER,
    job: Job | None = None,
    writing: Callable[[], AbstractContextManager[None]] = transaction.atomic,
) -> TrainedModel:
    """Downloads the corpora if `data` is None. A stopped training resumes from its checkpoints."""
    with training_folder(report) as folder:
        if data is None:
            data = folder / "corpora"
            download(data, partial(report, "Downloading the corpora"), origin=_origin())
        report("Loading the libraries", 0, 0)
        from ml.causal.training.pipeline import train

        work = folder / "checkpoints"
        model = train(
            data,
            work,
            encoder=encoder or None,
            classifier=classifier,
            gold=gold.pairs,
            factor_gold=gold.factors,
            report=report,
        )
        report("Saving the model", 0, 0)
        # Through JSON, which makes an undefined figure null.
        card = msgspec.json.decode(msgspec.json.encode(model.card))
        with saving_lock(report):
            file = store_model(model)
            try:
                with writing():
                    trained = TrainedModel.objects.create(job=job, card=card, gold=gold.counts, file=file)
            except JobStopped:
                default_storage.delete(file)
                raise
            prune_models()
        shutil.rmtree(work, ignore_errors=True)
    return trained
