"""The queues, their workers, and the jobs that a person may watch."""

from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job, Worker
from annotator.projects.models import Project, Role

PURPOSES = {
    "short": "Imports, and changes to a schema or a vocabulary",
    "training": "Rounds, tuning and label review",
    "prediction": "Predictions, Try it and the language model",
    "causal": "Causal training and extraction",
}


class QueueState(NamedTuple):
    name: str
    purpose: str
    workers: list[str]
    waiting: int


def living_workers() -> dict[str, list[str]]:
    """The names of the workers that serve each queue."""
    alive = Worker.objects.filter(seen__gte=timezone.now() - HEARTBEAT_TIMEOUT).order_by("name")
    queues = dict.fromkeys(kind.queue for kind in settings.JOB_KINDS.values())
    return {queue: [worker.name for worker in alive if queue in worker.queues] for queue in queues}


def queue_states(jobs: QuerySet[Job]) -> list[QueueState]:
    waiting = dict(jobs.filter(state=Job.State.QUEUED).values_list("queue").annotate(Count("pk")))
    return [
        QueueState(name, PURPOSES.get(name, ""), workers, waiting.get(name, 0))
        for name, workers in living_workers().items()
    ]


def jobs_for(user: User) -> QuerySet[Job]:
    """The jobs that `user` may watch.

    A job's error can quote curators' work. So a job is marked `withheld` for an administrator who is only a curator or
    a viewer in its project.
    """
    memberships = user.memberships.filter(removed=False)
    led = memberships.filter(role=Role.LEAD)
    if not user.is_superuser and not led.exists():
        raise PermissionDenied("Jobs and workers are shown to leads and administrators.")
    projects = Project.objects.all() if user.is_superuser else Project.objects.filter(pk__in=led.values("project"))
    jobs = Job.objects.filter(project__in=projects)
    return jobs.annotate(withheld=Exists(memberships.exclude(role=Role.LEAD).filter(project=OuterRef("project"))))
