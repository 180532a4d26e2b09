"""Counts submissions into batches, and requests a training round when a batch is finished."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from annotator.core.prepared_queries import Update, first, prepared, prepared_update
from annotator.corpus.models import Sentence, Split, State
from annotator.curation.models import Queue
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Project


@prepared
def _any_open_training_sentence(project: int) -> QuerySet[Sentence, int]:
    pool = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)
    # Ordered to use the index. For a plain `exists()`, PostgreSQL scans the table, whose first rows are labelled.
    return pool.order_by("rank").values_list("pk", flat=True)[:1]


@prepared_update
def _update_counters(project: int, served: int, fresh: int, batches: int) -> Update:
    return Queue.objects.filter(project=project), {"served": served, "fresh": fresh, "batches": batches}


def save_counters(queue: Queue) -> None:
    """The caller must have held the queue lock since it read `queue`."""
    _update_counters(queue.pk, queue.served, queue.fresh, queue.batches)


def count_first_submission(project: Project, queue: Queue) -> None:
    queue.fresh += 1
    # The last batch is short if the training sentences run out.
    finished = queue.fresh % project.batch_size == 0 or not _any_open_training_sentence(project.pk)
    queue.batches += finished
    save_counters(queue)
    if finished:
        # Inside the submission's transaction, so that a saved batch is never without its round.
        request_round(project)


def request_round(project: Project, *, full: bool = False) -> Job:
    """Queues a round for the training worker. `JOB_KINDS` in the settings names the function that runs it."""
    return enqueue_once(project, "round", "Full training" if full else "Round", full=full)


@prepared
def _counters(project: int) -> QuerySet[Project, Any]:
    # A running round comes before one that is queued behind it.
    rounds = Job.objects.filter(project=OuterRef("pk"), kind="round", state__in=ACTIVE).order_by("-state")
    found = Project.objects.filter(pk=project).annotate(round=Subquery(rounds.values("state")[:1]))
    return found.values_list("queue__batches", "queue__fresh", "queue__ranking__model_version", "round")


def batch_progress(project: Project) -> dict[str, Any]:
    batches, fresh, model, state = first(_counters(project.pk)) or (0, 0, None, None)
    size = project.batch_size
    return {"number": (batches or 0) + 1, "done": (fresh or 0) % size, "size": size, "model": model, "round": state}
