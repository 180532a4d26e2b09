"""An archived project can be read and exported, but not changed.

Pages and API routes declare whether they write (`core.views.would_write`), and so do kinds of job (`jobs.kinds`). An
operation that a command can reach without a job calls `check_not_archived` itself.
"""

from django.conf import settings
from django.dispatch import Signal
from django.utils import timezone

from annotator.projects.models import Project
from ml.errors import InputError

# Sent with `project` once it is archived or deleted. jobs/closed_projects.py then cancels its jobs, and
# curation/queue_lock.py waits for the saves that are under way.
project_closed = Signal()


def check_not_archived(project: Project) -> None:
    if project.archived:
        raise InputError(f"“{project.name}” is archived, so it is read-only. A lead can un-archive it in its settings.")


def archive(project: Project) -> None:
    blocking = [name for name, kind in settings.JOB_KINDS.items() if kind.blocks_archiving]
    if job := project.jobs.filter(kind__in=blocking, state__in=("queued", "running")).first():
        raise InputError(f"Archive the project once this job has finished: {job.title}.")
    Project.objects.filter(pk=project.pk, archived=None).update(archived=timezone.now())
    project.refresh_from_db()
    project_closed.send(Project, project=project)


def unarchive(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(archived=None)
    project.refresh_from_db()
