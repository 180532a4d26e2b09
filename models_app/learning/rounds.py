"""A round: train a model version, evaluate it, rank the pool with it, and publish all that at once.

The submission that finishes a batch queues a "round" job, through `request_round` in curation/queue/batches.py. The
training worker then calls `run_round`.
"""

import logging
import time
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db.models import Max

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import listed_entries
from annotator.curation.models import Revision
from annotator.curation.queue.batches import save_counters
from annotator.curation.queue_lock import lock_queue
from annotator.jobs.context import JobContext, JobStopped
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Example
from ml.nn.encoders import load_encoder
from ml.pipeline import Pipeline
from ml.relations.comparison import clearly_worse, prediction_kappa
from ml.relations.model import RelationModel
from ml.relations.pairs import example_pairs
from ml.relations.set_aside_scores import SetAsideScores
from ml.relations.training import MAX_VALIDATION, MAX_WEAK, train
from ml.text.tagger.cases import Case
from ml.unit_sizes import as_sentences, for_unit
from models_app.learning import datasets, storage
from models_app.learning.datasets import sentences_since_round
from models_app.learning.evaluation import MAX_TEST, evaluate_pipeline, held_out_gold
from models_app.learning.models import ModelVersion
from models_app.learning.pool_suggestions import WeighedSources
from models_app.learning.ranking import StagedRanking, rank_pool, rank_without_model
from models_app.learning.sources import fit_scorer, weak_examples
from models_app.learning.tagger_training import train_tagger
from models_app.learning.tuning import training_settings

logger = logging.getLogger(__name__)

# With fewer validation sentences than this, two versions are compared on pool sentences too.
MIN_COMPARED = 100


class _Labels(NamedTuple):
    cases: list[Case]
    # The gold of the relation model, or else of the tagger.
    training: list[Example]
    # Suggested labels, for sentences with no gold.
    weak: list[Example]

    @property
    def has_relations(self) -> bool:
        return any(example.markup.relations for example in (*self.training, *self.weak))


def run_round(context: JobContext) -> int:
    """Returns the new version's number, or 0 if there was nothing to train on."""
    # A worker may have died between publishing the version and closing the job.
    version = context.job.versions.first() or train_round(context, **context.job.arguments)
    return version.number if version else 0


def run_idle_round(context: JobContext) -> int:
    """A full training in idle time. Nobody asked for it, so it does not reset the curators' batch count."""
    if version := context.job.versions.first():
        return version.number
    labels = _gather_labels(context)
    return _train_version(context, labels, full=True, counted=0).number if labels else 0


def train_round(context: JobContext, *, full: bool) -> ModelVersion | None:
    """With nothing to train on, this only ranks the pool from what there is."""
    counted = sentences_since_round(context.project)
    if labels := _gather_labels(context):
        return _train_version(context, labels, full=full, counted=counted)
    rank_without_model(context)
    return None


def _train_version(context: JobContext, labels: _Labels, *, full: bool, counted: int) -> ModelVersion:
    """Nothing is visible until `_publish`, so the old version keeps serving if the round fails or is cancelled.

    `counted` is how many of the batch's sentences this round accounts for. Publishing subtracts them from the count.
    """
    began, project = time.monotonic(), context.project
    number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version = ModelVersion(project=project, job=context.job, number=number, requested_encoder=project.encoder)
    version.schema_json = project.schema_json
    context.progress("Loading the encoder")
    in_use = project.versions.filter(active=True).first()
    last = in_use if in_use and in_use.requested_encoder == project.encoder else None
    # The new version is compared with `old`. In a quick round it also starts from it.
    old = _load_previous(context, last) if last else None
    new = _plan_training(version, labels, last if old and not full else None)
    start = old if version.continued_from else None
    relations = _train_relations(context, version, labels, new, start, old) if labels.has_relations else None
    pipeline = Pipeline(
        project.schema, listed_entries(project), relations, set_aside=start.set_aside if start else None
    )
    if relations and relations.set_aside_scores:
        pipeline.set_aside = SetAsideScores.of(relations.set_aside_scores)
    if labels.cases:
        train_tagger(context, version, pipeline, labels.cases, new=new, start=start, old=old)
    context.progress("Weighing the sources")
    scorer = fit_scorer(project, pipeline) if relations else None
    test, progress = (
        held_out_gold(project, limit=for_unit(MAX_TEST, project.schema)),
        partial(context.progress, f"Scoring the test {project.noun}s"),
    )
    version.test = evaluate_pipeline(project, pipeline, scorer, test, progress)
    if last and old and version.held_back:
        staged = rank_pool(context, old, last.number)
    else:
        staged = rank_pool(context, pipeline, number, WeighedSources(scorer, version.test) if scorer else None)
    context.progress("Saving the model")
    version.file = storage.store_pipeline(project, pipeline)
    version.seconds = time.monotonic() - began
    _publish(context, version, staged, in_use, counted)
    staged.finish()
    storage.prune(project)
    outcome = "is held back, as it is worse on validation" if version.held_back else "is ready"
    logger.info("%s: version %s, on %s, %s. %s", project.slug, number, version.encoder, outcome, version.encoder_note)
    return version


def _gather_labels(context: JobContext) -> _Labels | None:
    """None if there is nothing to train on. A project with labels but no labelled pair may still train its tagger."""
    project = context.project
    context.progress("Gathering the labels")
    cases = datasets.mention_dataset(project, Split.TRAINING).cases
    if project.schema.labels:
        training = datasets.relation_dataset(project, Split.TRAINING).examples
        labels = _Labels(cases, training, weak_examples(project, limit=for_unit(MAX_WEAK, project.schema)))
        if labels.has_relations:
            if not labels.weak and _lists_only_related_pairs(project, training):
                raise InputError(
                    "Every labelled pair has a target label and the others are not judged, so a model would relate "
                    "them all. If the imported files list every relation, undo the import and repeat it with the "
                    "option --exhaustive."
                )
            return labels
        if not any(case.gold for case in cases):
            cases = []
    if not cases and project.versions.exists():
        raise InputError(f"There is nothing to train on: no training {project.noun} has gold any more.")
    return _Labels(cases, [case.curated for case in cases], []) if cases else None


def _lists_only_related_pairs(project: Project, training: list[Example]) -> bool:
    """Corpora from other tools often do. If curators are labelling too, they will supply the unrelated pairs."""
    return (
        all(relation.label in project.schema.targets for each in training for relation in each.markup.relations)
        and any(len(each.markup.relations) < len(example_pairs(each, project.schema)) for each in training)
        and not Revision.objects.filter(member__project=project, source=None).exists()
    )


def _load_previous(context: JobContext, last: ModelVersion) -> Pipeline | None:
    """None if the version's file is damaged, or its labels no longer fit the schema."""
    try:
        pipeline = storage.load_pipeline(last)
    except InputError as error:
        logger.warning("%s: %s Training in full instead.", context.project.slug, error)
        return None
    return pipeline.under(context.project.schema) if pipeline.fits(context.project.schema) else None


def _plan_training(version: ModelVersion, labels: _Labels, last: ModelVersion | None) -> set[int]:
    """Sets `continued_from` for a quick round. Returns the ids of the sentences new or changed since `last`."""
    training, version.suggested_sentences = labels.training, len(labels.weak)
    version.data = datasets.fingerprints(training)
    version.sentences, version.pairs = len(training), sum(len(example.markup.relations) for example in training)
    new = {int(pk) for pk, checksum in version.data.items() if not last or last.data.get(pk) != checksum}
    # If half of the sentences or more are new, a quick round would gain little, so train in full.
    # Nor can it take in many new suggestions, as they are only a small part of what it replays.
    unseen = max(0, len(labels.weak) - last.suggested_sentences) if last else 0
    version.continued_from = last if len(new) + unseen < (len(training) + len(labels.weak)) / 2 else None
    return new


def _train_relations(
    context: JobContext,
    version: ModelVersion,
    labels: _Labels,
    new: set[int],
    start: Pipeline | None,
    old: Pipeline | None,
) -> RelationModel:
    project = context.project
    validation = datasets.relation_dataset(
        project, Split.VALIDATION, limit=for_unit(MAX_VALIDATION, project.schema)
    ).examples
    size = as_sentences(len(labels.training), project.schema)
    settings = training_settings(project, seed=version.number).for_sentences(size)
    model = train(
        labels.training,
        validation,
        project.schema,
        start=(start and start.relations) or load_encoder(project.encoder or None),
        new=new,
        weak=labels.weak,
        settings=settings,
        progress=partial(context.progress, "Training"),
    )
    version.encoder, version.encoder_note, version.settings = model.encoder_name, model.encoder_note, asdict(settings)
    if old and old.relations:
        _compare(context, version, validation, model, old.relations)
    return model


def _compare(
    context: JobContext, version: ModelVersion, validation: list[Example], new: RelationModel, old: RelationModel
) -> None:
    # Pool sentences have no labels, so they count for agreement alone.
    missing = max(0, for_unit(MIN_COMPARED, context.project.schema) - len(validation))
    sample = validation + datasets.pool_examples(context.project, limit=missing)
    progress = partial(context.progress, "Comparing with the last version")
    now, before = new.score(sample, progress), old.score(sample, progress)
    version.agreement = prediction_kappa(now, before)
    version.held_back = clearly_worse(sample, now, before, context.project.schema)


def _publish(
    context: JobContext, version: ModelVersion, staged: StagedRanking, began_with: ModelVersion | None, counted: int
) -> None:
    try:
        with context.writing():
            queue = lock_queue(context.project)
            if context.project.versions.only("project").filter(active=True).first() != began_with:
                # A roll-back cancels the running round, but can miss one that starts at that very moment.
                raise JobStopped
            version.save()
            if not version.held_back:
                version.activate()
            staged.publish()
            queue.fresh = max(0, queue.fresh - counted)
            save_counters(queue)
    except JobStopped:
        default_storage.delete(version.file)
        raise
