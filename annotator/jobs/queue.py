"""Asking for a job, and calling it off."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.projects.models import Project

job_queued = Signal()


def queue_of(kind: str) -> str:
    return settings.JOB_KINDS[kind][1]


def announce(job: Job) -> None:
    transaction.on_commit(lambda: job_queued.send(Job, job=job))


def enqueue(project: Project, kind: str, title: str, **arguments: Any) -> Job:
    job = project.jobs.create(kind=kind, queue=queue_of(kind), title=title[:200], arguments=arguments)
    announce(job)
    return job


@transaction.atomic
def enqueue_once(project: Project, kind: str, title: str, **arguments: Any) -> Job:
    """The same job if it is still waiting, so that requests during a run lead to one more run and no backlog."""
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=project.pk)
    waiting = project.jobs.filter(kind=kind, state=Job.State.QUEUED, arguments=arguments).first()
    return waiting or enqueue(project, kind, title, **arguments)


def cancel(job: Job) -> None:
    row = Job.objects.filter(pk=job.pk)
    if not row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished=timezone.now()):
        row.filter(state=Job.State.RUNNING).update(cancelling=True)
