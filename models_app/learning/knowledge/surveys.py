"""Predicted evidence: the model reads the unlabelled pool, and gives way to whatever people are waiting for."""

from time import monotonic, sleep

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.corpus.chunks import delete_in_chunks
from annotator.corpus.models import Sentence, Split, State
from annotator.curation.batches import lock_queue
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.run import Run
from annotator.projects.models import Project
from ml.errors import InputError
from ml.markup import Example, Markup, load_markup
from ml.schema import NO_RELATION
from models_app.learning.knowledge.models import Prediction, Survey
from models_app.learning.knowledge.predicting import AT_ONCE, Input, Predicted, predict
from models_app.learning.storage import active_version, pipeline_of

# How often it looks for something to give way to.
GLANCE_SECONDS = 0.25


def surveyed(project: Project) -> QuerySet[Sentence]:
    """Never a held-out sentence: whoever labels one must not have seen the model's view of it."""
    return Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)


def published_survey(project: Project) -> Survey | None:
    return project.surveys.filter(published=True).order_by("pk").last()


def survey_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="prediction", arguments__has_key="survey").order_by("pk")


@transaction.atomic
def request_survey(project: Project) -> Job:
    """The one that is under way, if there is one."""
    if not project.schema.labels:
        raise InputError("This project marks mentions only, so there are no relations to predict.")
    lock_queue(project)
    under_way = survey_jobs(project).filter(state__in=ACTIVE).last()
    return under_way or _enqueue(project.surveys.create(model_version=active_version(project).number))


def _enqueue(survey: Survey) -> Job:
    title = f"Predicting over the pool with version {survey.model_version}"
    return enqueue(survey.project, "prediction", title, survey=survey.pk)


class _Outranked(Exception):
    """A job that somebody is waiting for may need this worker."""


def run_survey(run: Run, survey_id: int) -> dict[str, int] | None:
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


class _Pace:
    """A progress callback that sleeps through rounds, and raises _Outranked."""

    def __init__(self, run: Run, survey: Survey, total: int) -> None:
        self.run, self.survey, self.total = run, survey, total
        self.due = 0.0

    def __call__(self, done: int, of: int) -> None:
        if monotonic() >= self.due:
            while self._training_runs():
                self.run.progress("Paused while a model trains", self.survey.sentences + done, self.total)
                sleep(GLANCE_SECONDS)
            self.due = monotonic() + GLANCE_SECONDS
        self.run.progress("Reading the pool", self.survey.sentences + done, self.total)

    def _training_runs(self) -> bool:
        training = Q(queue="training") & ~Q(kind="idle-round")
        runs = Job.objects.filter(training, state=Job.State.RUNNING).exists()
        inquiry = Q(kind="prediction", arguments__has_key="inquiry")
        # Only to later jobs: an earlier one that still waits has no worker, and giving way to it would never end.
        later = Job.objects.filter(state=Job.State.QUEUED, pk__gt=self.run.job.pk)
        if later.filter(inquiry if runs else inquiry | training).exists():
            raise _Outranked
        return runs


def _read_pool(run: Run, survey: Survey) -> None:
    project = run.project
    pool = surveyed(project).order_by("pk").values_list("pk", "text", "start_json")
    pace = _Pace(run, survey, survey.sentences + pool.filter(pk__gt=survey.reached).count())
    pace(0, 0)
    run.progress("Loading the model")
    pipeline = pipeline_of(project, project.versions.defer("data").get(number=survey.model_version))
    while rows := list(pool.filter(pk__gt=survey.reached)[:AT_ONCE]):
        # The mentions are those that a curator would start from, so that a label confirms or refutes the same pair.
        inputs = [Input(Example(text, project.schema.resolve(load_markup(marks))), True) for _, text, marks in rows]
        found = map(_related, predict(pipeline, inputs, pace))
        _save(run, survey, {pk: markup for (pk, _, _), markup in zip(rows, found, strict=True)})


def _related(sentence: Predicted) -> Markup:
    return Markup(sentence.mentions, tuple(each for each in sentence.relations if each.label != NO_RELATION))


def _save(run: Run, survey: Survey, found: dict[int, Markup]) -> None:
    with run.writing():
        # An import may have been undone meanwhile.
        there = Sentence.objects.filter(pk__in=[pk for pk, markup in found.items() if markup.relations])
        Prediction.objects.bulk_create(
            Prediction(survey=survey, sentence_id=pk, markup_json=found[pk].dumps())
            for pk in there.values_list("pk", flat=True)
        )
        survey.reached, survey.sentences = max(found), survey.sentences + len(found)
        survey.save(update_fields=["reached", "sentences"])
