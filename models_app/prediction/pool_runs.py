"""Predicting over the unlabelled pool, so that the model's suggestions cover more than a round's shortlist.

A run is long and nobody waits for it, so it has the lowest priority: it pauses while a model trains, and gives up its
worker when a more urgent job is queued.
"""

from collections.abc import Iterator
from functools import cached_property
from time import monotonic, sleep
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, Split, State
from annotator.curation.queue_lock import lock_queue
from annotator.curation.suggestions.combined import recombine
from annotator.curation.suggestions.store import MODEL, save_suggestions
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.jobs.shards import ShardProgress, ShardTask, sharded
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Example, Markup, load_markup
from ml.relations.scorer import suggestion_in
from ml.unit_sizes import for_unit
from models_app.learning.models import ModelVersion
from models_app.learning.schema_changes import trained_schema
from models_app.learning.storage import active_version, cached_pipeline
from models_app.prediction.models import REQUEST_ARGUMENT, RUN_ARGUMENT, PredictionRun

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Sentences in a shard: a few seconds' work.
SHARD_SIZE = 500
# Sentences in one transaction, for which curators wait.
SAVED_AT_ONCE = 100
# How often a run checks whether it should pause or give up its worker.
POLL_SECONDS = 0.25


def predictable_sentences(project: Project) -> QuerySet[Sentence]:
    """Held-out sentences are left out, because whoever labels one must not have seen a prediction for it."""
    return Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)


def pool_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="prediction", arguments__has_key=RUN_ARGUMENT).order_by("pk")


@transaction.atomic
def request_pool_run(project: Project) -> Job:
    """Queues a run with the active version, or returns the job of the run that is already under way."""
    if not project.schema.labels:
        raise InputError("This project marks mentions only, so there are no relations to predict.")
    lock_queue(project)
    if under_way := pool_jobs(project).filter(state__in=ACTIVE).last():
        return under_way
    version = active_version(project)
    if not trained_schema(version, project.schema).labels:
        raise InputError(
            f"Version {version.number} was trained before this project had labels, so it predicts no relations. "
            "Label some pairs, then press Train now on the Model page."
        )
    return _enqueue(project.prediction_runs.create(model_version=version.number))


def _enqueue(run: PredictionRun) -> Job:
    title = f"Predicting over the pool with version {run.model_version}"
    return enqueue(run.project, "prediction", title, **{RUN_ARGUMENT: run.pk})


class _Preempted(Exception):
    """Raised to give up the worker to a job that somebody is waiting for, or to go on with another version."""


def run_pool_prediction(context: JobContext, run_id: int) -> dict[str, int] | None:
    """Saves the model's suggestions for the pool. If preempted, it queues a job to resume, and returns its id."""
    run = context.project.prediction_runs.filter(pk=run_id, published=False).first()
    if run is None:
        return None
    try:
        _predict_pool(context, run)
    except _Preempted:
        with context.writing():
            run.model_version = active_version(context.project).number
            run.save(update_fields=["model_version"])
            return {"continued_by": _enqueue(run).pk}
    with context.writing():
        PredictionRun.objects.filter(pk=run.pk).update(published=True)
    context.project.prediction_runs.filter(pk__lt=run.pk).delete()
    return {"sentences": run.sentences}


_TRAINING = Q(queue="training") & ~Q(kind="idle-round")


def _training_is_running() -> bool:
    return Job.objects.filter(_TRAINING, state=Job.State.RUNNING).exists()


class _YieldingProgress:
    """Reports progress, sleeps while a model trains, and raises _Preempted when a more urgent job is queued."""

    def __init__(self, context: JobContext, already_done: int, total: int) -> None:
        self.context, self.already_done, self.total = context, already_done, total
        self.next_poll = 0.0

    def __call__(self, shards: float) -> None:
        done = self.already_done + shards * for_unit(SHARD_SIZE, self.context.project.schema)
        if monotonic() >= self.next_poll:
            while self._must_pause():
                self.context.progress("Paused while a model trains", done, self.total)
                sleep(POLL_SECONDS)
            self.next_poll = monotonic() + POLL_SECONDS
        self.context.progress("Reading the pool", done, self.total)

    def _must_pause(self) -> bool:
        training = _training_is_running()
        text_request = Q(kind="prediction", arguments__has_key=REQUEST_ARGUMENT)
        # An earlier job that is still queued has no worker, so giving way to that one would repeat for ever.
        later = Job.objects.filter(state=Job.State.QUEUED, pk__gt=self.context.job.pk)
        if later.filter(text_request if training else text_request | _TRAINING).exists():
            raise _Preempted
        return training


class PredictionTask(ShardTask):
    version_id: int
    # How many the whole run has. The encoder is quantised or not by this number, so that every shard agrees.
    sentences: int

    @cached_property
    def pipeline(self) -> "Pipeline":
        version = ModelVersion.objects.defer("data").get(pk=self.version_id)
        return cached_pipeline(version.project, version)

    def load(self) -> "Pipeline":
        return self.pipeline

    def accepts_shard_workers(self) -> bool:
        return not _training_is_running()

    def compute(self, examples: list[Example], progress: ShardProgress) -> dict[int, Markup]:
        from ml.nn.inference import job_size

        assert self.pipeline.relations
        with job_size(self.sentences):
            scores = self.pipeline.relations.score(examples, lambda done, total: progress(done / (total or 1)))
        return {each.id: suggestion_in(scores, at) for at, each in enumerate(examples)}


def _predict_pool(context: JobContext, run: PredictionRun) -> None:
    total = run.sentences + predictable_sentences(context.project).filter(pk__gt=run.reached).count()
    progress = _YieldingProgress(context, run.sentences, total)
    progress(0)
    context.progress("Loading the model")
    task = PredictionTask(context.project.versions.only("pk", "project").get(number=run.model_version).pk, total)
    with sharded(context, task, _shards(context.project, run.reached), progress) as results:
        for found in results:
            _save(context, run, found)


def _shards(project: Project, reached: int) -> Iterator[list[Example]]:
    pool = predictable_sentences(project).order_by("pk").values_list("pk", "text", "start_json")
    while rows := list(pool.filter(pk__gt=reached)[: for_unit(SHARD_SIZE, project.schema)]):
        # The mentions are those that a curator would start from, so that a label confirms or refutes the same pair.
        yield [Example(text, project.schema.resolve(load_markup(stored)), pk) for pk, text, stored in rows]
        reached = rows[-1][0]


def _save(context: JobContext, run: PredictionRun, found: dict[int, Markup]) -> None:
    project = context.project
    for ids in chunks(sorted(found), for_unit(SAVED_AT_ONCE, project.schema)):
        with context.writing():
            lock_queue(project)
            if active_version(project).number != run.model_version:
                # A round or a roll-back has put another version in use, whose suggestions must not be overwritten.
                raise _Preempted
            save_suggestions(project, MODEL, {pk: found[pk] for pk in ids}, model_version=run.model_version)
            recombine(project, ids)
            run.reached, run.sentences = ids[-1], run.sentences + len(ids)
            run.save(update_fields=["reached", "sentences"])
