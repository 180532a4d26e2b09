"""Asking the training worker to put the pool in order again, between rounds."""

from django.conf import settings
from django.dispatch import receiver

from annotator.corpus.models import Sentence, State
from annotator.curation.models import Queue
from annotator.curation.queue.order import ranked_splits
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue_once
from annotator.projects.models import Project
from annotator.projects.settings_changes import strategy_changed


def request_ranking(project: Project) -> Job:
    return enqueue_once(project, "ranking", "Ranking the pool")


def request_first_ranking(project: Project) -> None:
    """Call it when the pool or the target labels have changed. Once there is a model, the next round sees to that."""
    pool = Sentence.objects.of(project).filter(state=State.OPEN, split__in=ranked_splits(project))
    if settings.RANK_ON_IMPORT and project.schema.targets and not _has_model(project) and pool.exists():
        request_ranking(project)


@receiver(strategy_changed)
def _follow_strategy(project: Project, **kwargs: object) -> None:
    if _has_model(project):
        request_ranking(project)
    else:
        request_first_ranking(project)


def _has_model(project: Project) -> bool:
    return Queue.objects.filter(project=project, ranking__model_version__gt=0).exists()
