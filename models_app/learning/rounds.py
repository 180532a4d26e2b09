"""A round: train, evaluate, score the pool, and sample the next batch."""

import logging
import time
from dataclasses import asdict
from functools import partial

from django.core.files.storage import default_storage
from django.db.models import Max

from annotator.corpus.models import Split
from annotator.curation.batches import restart_count
from annotator.curation.models import Ranking
from annotator.curation.suggestions import publish_ranking, stage_ranking, sweep_rankings
from annotator.jobs.run import Run, Stopped
from annotator.projects.models import Project
from ml.errors import InputError
from ml.relations.encoders import load_encoder
from ml.relations.model import RelationModel
from ml.relations.settings import Settings
from ml.relations.training import train
from ml.sampling.strategies import rank
from models_app.learning import datasets
from models_app.learning.evaluating import score
from models_app.learning.models import ModelVersion
from models_app.learning.storage import load_model, store_model

logger = logging.getLogger(__name__)


def run_round(run: Run) -> int:
    # A worker may have died between publishing the version and closing the job.
    return (run.job.versions.first() or play_round(run, **run.job.arguments)).number


def play_round(run: Run, *, full: bool) -> ModelVersion:
    """Nothing that it makes is seen until its last step, so the old model serves until then, whatever happens."""
    began, project = time.monotonic(), run.project
    number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version = ModelVersion(project=project, job=run.job, number=number, requested_encoder=project.encoder)
    model = _train(run, version, full=full)
    version.test = score(project, model, progress=partial(run.progress, "Scoring the test sentences"))
    ranking = _rank(run, model, number)
    run.progress("Saving the model")
    version.file = store_model(project, model)
    version.seconds = time.monotonic() - began
    _publish(run, version, ranking)
    sweep_rankings(ranking)
    logger.info("%s: version %s is ready, on %s. %s", project.slug, number, version.encoder, version.encoder_note)
    return version


def _publish(run: Run, version: ModelVersion, ranking: Ranking) -> None:
    try:
        with run.writing():
            run.project.versions.filter(active=True).update(active=False)
            version.active = True
            version.save()
            publish_ranking(ranking)
    except Stopped:
        default_storage.delete(version.file)
        raise


def _train(run: Run, version: ModelVersion, *, full: bool) -> RelationModel:
    project = run.project
    run.progress("Gathering the labels")
    restart_count(project)
    training = datasets.labelled(project, Split.TRAINING).examples
    if not any(example.markup.relations for example in training):
        raise InputError("There is nothing to train on: no training sentence has a labelled pair yet.")
    version.data = datasets.fingerprints(training)
    run.progress("Loading the encoder")
    last = None if full else project.versions.filter(active=True, requested_encoder=project.encoder).first()
    new = {int(pk) for pk, mark in version.data.items() if not last or last.data.get(pk) != mark}
    # When most of the labels are new, there is little to go on from.
    start = _resume(project, last) if last and len(new) < len(training) / 2 else None
    version.continued_from = last if start else None
    settings = Settings(seed=version.number)
    model = train(
        training,
        datasets.labelled(project, Split.VALIDATION).examples,
        project.schema,
        start=start or load_encoder(project.encoder or None),
        new=new,
        settings=settings,
        progress=partial(run.progress, "Training"),
    )
    version.encoder, version.encoder_note, version.settings = model.encoder_name, model.encoder_note, asdict(settings)
    version.sentences, version.pairs = len(training), sum(len(example.markup.relations) for example in training)
    return model


def _resume(project: Project, last: ModelVersion) -> RelationModel | None:
    try:
        model = load_model(last)
    except InputError as error:
        logger.warning("%s: %s Training in full instead.", project.slug, error)
        return None
    return model if model.fits(project.schema) else None


def _rank(run: Run, model: RelationModel, number: int) -> Ranking:
    project = run.project
    pool = datasets.pool(project)
    scores = model.score(pool, partial(run.progress, "Scoring the pool"))
    run.progress("Picking the next batch")
    order = rank(pool, scores, strategy=project.strategy, batch_size=project.batch_size, seed=number)
    return stage_ranking(project, number, ((pool[index].id, scores.relations(index)) for index in order))
