"""Predicted evidence: the model reads the unlabelled pool, and gives way to whatever people are waiting for."""

from collections.abc import Iterator
from functools import cached_property
from time import monotonic, sleep
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.core.chunks import delete_in_chunks
from annotator.corpus.models import Sentence, Split, State
from annotator.curation.queue_lock import lock_queue
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue
from annotator.jobs.shards import ShardProgress, ShardTask, sharded
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Example, Markup, load_markup
from ml.schema import NO_RELATION
from models_app.learning.models import ModelVersion
from models_app.learning.schema_changes import trained_schema
from models_app.learning.storage import active_version, cached_pipeline
from models_app.prediction.inference import PredictedSentence, PredictionInput, predict
from models_app.prediction.models import Prediction, Survey

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Sentences in a shard: a few seconds' work.
SHARD_SIZE = 500
# How often it looks for something to give way to.
POLL_SECONDS = 0.25


def predictable_sentences(project: Project) -> QuerySet[Sentence]:
    """Never a held-out sentence: whoever labels one must not have seen the model's view of it."""
    return Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)


def published_run(project: Project) -> Survey | None:
    return project.surveys.filter(published=True).order_by("pk").last()


def pool_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="prediction", arguments__has_key="survey").order_by("pk")


@transaction.atomic
def request_pool_run(project: Project) -> Job:
    """The one that is under way, if there is one."""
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
    return _enqueue(project.surveys.create(model_version=version.number))


def _enqueue(survey: Survey) -> Job:
    title = f"Predicting over the pool with version {survey.model_version}"
    return enqueue(survey.project, "prediction", title, survey=survey.pk)


class _Outranked(Exception):
    """A job that somebody is waiting for may need this worker."""


def run_pool_prediction(run: JobContext, survey_id: int) -> dict[str, int] | None:
    """If it has to give up the worker, the result names the job that goes on from where it stopped."""
    survey = run.project.surveys.filter(pk=survey_id, published=False).first()
    if survey is None:
        return None
    try:
        _read_pool(run, survey)
    except _Outranked:
        with run.writing():
            return {"continued_by": _enqueue(survey).pk}
    with run.writing():
        Survey.objects.filter(pk=survey.pk).update(published=True)
    older = run.project.surveys.filter(pk__lt=survey.pk)
    delete_in_chunks(Prediction.objects.filter(survey__in=older))
    older.delete()
    return {"sentences": survey.sentences}


_TRAINING = Q(queue="training") & ~Q(kind="idle-round")


def _round_runs() -> bool:
    return Job.objects.filter(_TRAINING, state=Job.State.RUNNING).exists()


class _Pace:
    """A progress callback that sleeps through rounds, and raises _Outranked."""

    def __init__(self, run: JobContext, before: int, total: int) -> None:
        self.run, self.before, self.total = run, before, total
        self.due = 0.0

    def __call__(self, shards: float) -> None:
        done = self.before + shards * SHARD_SIZE
        if monotonic() >= self.due:
            while self._training_runs():
                self.run.progress("Paused while a model trains", done, self.total)
                sleep(POLL_SECONDS)
            self.due = monotonic() + POLL_SECONDS
        self.run.progress("Reading the pool", done, self.total)

    def _training_runs(self) -> bool:
        runs = _round_runs()
        inquiry = Q(kind="prediction", arguments__has_key="inquiry")
        # Only to later jobs: an earlier one that still waits has no worker, and giving way to it would never end.
        later = Job.objects.filter(state=Job.State.QUEUED, pk__gt=self.run.job.pk)
        if later.filter(inquiry if runs else inquiry | _TRAINING).exists():
            raise _Outranked
        return runs


class PredictionTask(ShardTask):
    version_id: int
    # Of the whole survey.
    sentences: int

    @cached_property
    def pipeline(self) -> "Pipeline":
        version = ModelVersion.objects.defer("data").get(pk=self.version_id)
        return cached_pipeline(version.project, version)

    def load(self) -> "Pipeline":
        return self.pipeline

    def wants_help(self) -> bool:
        return not _round_runs()

    def do(self, given: list[Example], progress: ShardProgress) -> dict[int, Markup]:
        from ml.nn.inference import job_size

        inputs = [PredictionInput(example, True) for example in given]
        with job_size(self.sentences):
            found = predict(self.pipeline, inputs, lambda done, total: progress(done / (total or 1)))
            return {example.id: _related(sentence) for example, sentence in zip(given, found, strict=True)}


def _read_pool(run: JobContext, survey: Survey) -> None:
    total = survey.sentences + predictable_sentences(run.project).filter(pk__gt=survey.reached).count()
    pace = _Pace(run, survey.sentences, total)
    pace(0)
    run.progress("Loading the model")
    work = PredictionTask(run.project.versions.only("pk", "project").get(number=survey.model_version).pk, total)
    with sharded(run, work, _shards(run.project, survey.reached), pace) as results:
        for found in results:
            _save(run, survey, found)


def _shards(project: Project, reached: int) -> Iterator[list[Example]]:
    pool = predictable_sentences(project).order_by("pk").values_list("pk", "text", "start_json")
    while rows := list(pool.filter(pk__gt=reached)[:SHARD_SIZE]):
        # The mentions are those that a curator would start from, so that a label confirms or refutes the same pair.
        yield [Example(text, project.schema.resolve(load_markup(marks)), pk) for pk, text, marks in rows]
        reached = rows[-1][0]


def _related(sentence: PredictedSentence) -> Markup:
    return Markup(sentence.mentions, tuple(each for each in sentence.relations if each.label != NO_RELATION))


def _save(run: JobContext, survey: Survey, found: dict[int, Markup]) -> None:
    with run.writing():
        # An import may have been undone meanwhile.
        there = Sentence.objects.filter(pk__in=[pk for pk, markup in found.items() if markup.relations])
        Prediction.objects.bulk_create(
            Prediction(survey=survey, sentence_id=pk, markup_json=found[pk].dumps())
            for pk in there.values_list("pk", flat=True)
        )
        survey.reached, survey.sentences = max(found), survey.sentences + len(found)
        survey.save(update_fields=["reached", "sentences"])
