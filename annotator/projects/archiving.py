"""An archived project can be read and exported, and nothing in it changes. `check_open` is that rule."""

from django.dispatch import Signal
from django.utils import timezone

from annotator.projects.models import Project
from ml.errors import InputError

# Sent with `project` once it is archived or deleted, so that its jobs are stopped.
project_closed = Signal()


def check_not_archived(project: Project) -> None:
    if project.archived:
        raise InputError(f"“{project.name}” is archived, so it is read-only. A lead can un-archive it in its settings.")


def would_write(method: str, declared: bool | None) -> bool:
    """A view or route may declare whether it changes what the project holds. If it does not, the method decides.

    So a new one is held to the rule by itself. An editor's page declares True, as it is good for nothing but changes.
    A POST declares False if it only reads, or if it archives or deletes the project as a whole.
    """
    return method not in ("GET", "HEAD", "OPTIONS") if declared is None else declared


def archive(project: Project) -> None:
    # Called off, it would leave the sentences' states out of step with the schema for good.
    if job := project.jobs.filter(kind="upkeep", state__in=("queued", "running")).first():
        raise InputError(f"Archive the project once this job has finished: {job.title}.")
    Project.objects.filter(pk=project.pk, archived=None).update(archived=timezone.now())
    project.refresh_from_db()
    project_closed.send(Project, project=project)


def unarchive(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(archived=None)
    project.refresh_from_db()
