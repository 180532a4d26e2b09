"""Queueing and cancelling jobs.

`enqueue` stores a row. Once that is committed, `wake.wake_worker` sends its id through Celery, and a worker passes the
id to `runner.run_queued`.
"""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.wake import wake_worker
from annotator.projects.archiving import check_not_archived
from annotator.projects.models import Project


def create_job(project: Project, kind: str, title: str, **fields: Any) -> Job:
    """Every job's row is made here, whether a worker or a command will run it."""
    declared = settings.JOB_KINDS[kind]
    if not declared.runs_when_archived:
        # Read afresh: a job that asks for another may have loaded its project hours ago.
        check_not_archived(Project.with_deleted.only("name", "archived").get(pk=project.pk))
    return project.jobs.create(kind=kind, queue=declared.queue, title=title[:200], **fields)


def enqueue(project: Project, kind: str, title: str, **arguments: Any) -> Job:
    job = create_job(project, kind, title, arguments=arguments)
    transaction.on_commit(lambda: wake_worker(job))
    transaction.on_commit(lambda: _cancel_idle_jobs(job))
    return job


@transaction.atomic
def enqueue_once(project: Project, kind: str, title: str, **arguments: Any) -> Job:
    """Returns the same job if one is still waiting, so many requests during a run lead to only one more run."""
    Project.objects.select_for_update(no_key=True).only("pk").get(pk=project.pk)
    waiting = project.jobs.filter(kind=kind, state=Job.State.QUEUED, arguments=arguments).first()
    return waiting or enqueue(project, kind, title, **arguments)


def cancel(job: Job) -> None:
    """A queued job is cancelled at once. A running job is asked to stop, and notices at its next heartbeat."""
    row = Job.objects.filter(pk=job.pk)
    if not row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished=timezone.now()):
        row.filter(state=Job.State.RUNNING).update(cancelling=True)


def _cancel_idle_jobs(new: Job) -> None:
    """Work that somebody is waiting for comes before work that only fills idle time, in any project."""
    idle = [name for name, kind in settings.JOB_KINDS.items() if kind.idle and kind.queue == new.queue]
    if new.kind not in idle:
        for job in Job.objects.filter(kind__in=idle, state__in=ACTIVE):
            cancel(job)
