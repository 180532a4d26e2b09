"""Counting submissions towards the next round."""

from django.db import transaction
from django.dispatch import Signal

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.models import Queue
from annotator.projects.models import Project

# Sent inside the submission's transaction, with `project`, so that a saved batch is never without its round.
batch_finished = Signal()


def lock_queue(project: Project) -> Queue:
    return Queue.objects.select_for_update().get_or_create(project=project)[0]


def count_first_submission(project: Project, queue: Queue) -> None:
    queue.fresh += 1
    pool = Sentence.objects.of(project).filter(state=State.OPEN, split=Split.TRAINING)
    # The last batch of a pool may be short.
    finished = queue.fresh % project.batch_size == 0 or not pool.exists()
    queue.batches += finished
    queue.save(update_fields=["fresh", "batches"])
    if finished:
        batch_finished.send(Project, project=project)


@transaction.atomic
def restart_count(project: Project) -> None:
    """A round is about to take its data."""
    queue = lock_queue(project)
    queue.fresh = 0
    queue.save(update_fields=["fresh"])


def batch_progress(project: Project) -> dict[str, int | None]:
    row = Queue.objects.filter(project=project).values_list("batches", "fresh", "ranking__model_version").first()
    batches, fresh, model = row or (0, 0, None)
    return {"number": batches + 1, "done": fresh % project.batch_size, "size": project.batch_size, "model": model}
