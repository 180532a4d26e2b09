"""A round: train, evaluate, mark and score the pool, and sample the next batch."""

import logging
import time
from dataclasses import asdict
from functools import partial
from math import comb

from django.core.files.storage import default_storage
from django.db.models import Max

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import entries_of
from annotator.curation.models import Revision
from annotator.curation.queue.batches import save_counters
from annotator.curation.queue.ranking import delete_older_rankings, publish_ranking
from annotator.curation.queue_lock import lock_queue
from annotator.jobs.context import JobContext, JobStopped
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import load_encoder
from ml.pipeline import Pipeline
from ml.relations.comparison import clearly_worse, prediction_kappa
from ml.relations.model import RelationModel
from ml.relations.training import MAX_VALIDATION, train
from ml.text.tagger.cases import Case
from models_app.learning import datasets, storage
from models_app.learning.evaluation import evaluate_pipeline, held_out_gold
from models_app.learning.models import ModelVersion
from models_app.learning.ranking import StagedRanking, rank_pool
from models_app.learning.tagger_training import train_tagger
from models_app.learning.triggers import sentences_since_round
from models_app.learning.tuning import training_settings

logger = logging.getLogger(__name__)

# More would slow each round of a large project. `evaluate` scores them all.
MAX_TEST = 500
# With fewer validation sentences than this, two versions are compared on pool sentences too.
MIN_COMPARED = 100


def run_round(run: JobContext) -> int:
    # A worker may have died between publishing the version and closing the job.
    return (run.job.versions.first() or train_round(run, **run.job.arguments)).number


def run_idle_round(run: JobContext) -> int:
    """A full training that nobody asked for, and so leaves the count of the curators' batch alone."""
    return (run.job.versions.first() or _play(run, full=True, counted=0)).number


def train_round(run: JobContext, *, full: bool) -> ModelVersion:
    return _play(run, full=full, counted=sentences_since_round(run.project))


def _play(run: JobContext, *, full: bool, counted: int) -> ModelVersion:
    """Nothing that it makes is seen until its last step, so the old model serves until then, whatever happens.

    That step also takes the `counted` sentences off the curators' batch, so a round that stops early leaves the count.
    """
    began, project = time.monotonic(), run.project
    number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version = ModelVersion(project=project, job=run.job, number=number, requested_encoder=project.encoder)
    version.schema_json = project.schema_json
    run.progress("Gathering the labels")
    cases = datasets.mention_dataset(project, Split.TRAINING).cases
    training = _training(project, cases)
    run.progress("Loading the encoder")
    in_use = project.versions.filter(active=True).first()
    last = in_use if in_use and in_use.requested_encoder == project.encoder else None
    old = _resume(run, last) if last else None
    new = _plan(version, training, last if old and not full else None)
    start = old if version.continued_from else None
    relations = _train_relations(run, version, training, new, start, old) if project.schema.labels else None
    pipeline = Pipeline(project.schema, entries_of(project), relations)
    if cases:
        train_tagger(run, version, pipeline, cases, new=new, start=start, old=old)
    test = held_out_gold(project, limit=MAX_TEST)
    version.test = evaluate_pipeline(project, pipeline, test, partial(run.progress, "Scoring the test sentences"))
    serving = (old, last.number) if last and old and version.held_back else (pipeline, number)
    staged = rank_pool(run, *serving)
    run.progress("Saving the model")
    version.file = storage.store_pipeline(project, pipeline)
    version.seconds = time.monotonic() - began
    _publish(run, version, staged, in_use, counted)
    delete_older_rankings(staged.ranking)
    storage.prune(project)
    outcome = "is held back, as it is worse on validation" if version.held_back else "is ready"
    logger.info("%s: version %s, on %s, %s. %s", project.slug, number, version.encoder, outcome, version.encoder_note)
    return version


def _training(project: Project, cases: list[Case]) -> list[Example]:
    if not project.schema.labels:
        if not cases:
            raise InputError("There is nothing to train on: no training sentence has been annotated yet.")
        return [case.curated for case in cases]
    training = datasets.relation_dataset(project, Split.TRAINING).examples
    if not any(example.markup.relations for example in training):
        raise InputError("There is nothing to train on: no training sentence has a labelled pair yet.")
    if _lists_only_related_pairs(project, training):
        raise InputError(
            "Every labelled pair has a target label and the others are not judged, so a model would relate them all. "
            "If the imported files list every relation, undo the import and repeat it with the option --exhaustive."
        )
    return training


def _lists_only_related_pairs(project: Project, training: list[Example]) -> bool:
    """As corpora from other tools mostly do. Once curators are at work, unrelated pairs will come by themselves."""
    markups = [example.markup for example in training]
    return (
        all(relation.label in project.schema.targets for markup in markups for relation in markup.relations)
        and any(len(markup.relations) < comb(len(markup.mentions), 2) for markup in markups)
        and not Revision.objects.filter(member__project=project, source=None).exists()
    )


def _resume(run: JobContext, last: ModelVersion) -> Pipeline | None:
    try:
        pipeline = storage.load_pipeline(last)
    except InputError as error:
        logger.warning("%s: %s Training in full instead.", run.project.slug, error)
        return None
    return pipeline.under(run.project.schema) if pipeline.fits(run.project.schema) else None


def _plan(version: ModelVersion, training: list[Example], last: ModelVersion | None) -> set[int]:
    """Decides whether to go on from `last`, and gives the ids of the sentences that it has not seen as they are."""
    version.data = datasets.fingerprints(training)
    version.sentences, version.pairs = len(training), sum(len(example.markup.relations) for example in training)
    new = {int(pk) for pk, mark in version.data.items() if not last or last.data.get(pk) != mark}
    # When most of the labels are new, there is little to go on from.
    version.continued_from = last if len(new) < len(training) / 2 else None
    return new


def _train_relations(
    run: JobContext,
    version: ModelVersion,
    training: list[Example],
    new: set[int],
    start: Pipeline | None,
    old: Pipeline | None,
) -> RelationModel:
    project = run.project
    validation = datasets.relation_dataset(project, Split.VALIDATION, limit=MAX_VALIDATION).examples
    settings = training_settings(project, seed=version.number)
    model = train(
        training,
        validation,
        project.schema,
        start=(start and start.relations) or load_encoder(project.encoder or None),
        new=new,
        settings=settings,
        progress=partial(run.progress, "Training"),
    )
    version.encoder, version.encoder_note, version.settings = model.encoder_name, model.encoder_note, asdict(settings)
    if old and old.relations:
        _compare(run, version, validation, model, old.relations)
    return model


def _compare(
    run: JobContext, version: ModelVersion, validation: list[Example], new: RelationModel, old: RelationModel
) -> None:
    # Pool sentences have no labels, so they count for agreement alone.
    sample = validation + datasets.pool_examples(run.project, limit=max(0, MIN_COMPARED - len(validation)))
    progress = partial(run.progress, "Comparing with the last version")
    now, before = new.score(sample, progress), old.score(sample, progress)
    version.agreement = prediction_kappa(now, before)
    version.held_back = clearly_worse(sample, now, before, run.project.schema)


def _publish(
    run: JobContext, version: ModelVersion, staged: StagedRanking, began_with: ModelVersion | None, counted: int
) -> None:
    try:
        with run.writing():
            queue = lock_queue(run.project)
            if run.project.versions.only("project").filter(active=True).first() != began_with:
                # A roll-back cancels the running round, but can miss one that starts at that very moment.
                raise JobStopped
            version.save()
            if not version.held_back:
                version.activate()
            publish_ranking(*staged)
            queue.fresh = max(0, queue.fresh - counted)
            save_counters(queue)
    except JobStopped:
        default_storage.delete(version.file)
        raise
