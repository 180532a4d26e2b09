"""An archived project can be read and exported, and nothing in it changes. `check_open` is that rule."""

from django.dispatch import Signal
from django.http import HttpRequest
from django.utils import timezone

from annotator.projects.models import Project
from ml.errors import InputError

# Sent with `project` once it is archived or deleted, so that its jobs are stopped.
project_closed = Signal()

# Any other request but a GET counts as a change, so a new route is held to the rule by itself.
_ALLOWED = {
    ("POST", "settings/archive/"),
    ("POST", "settings/archive/undo/"),
    ("POST", "settings/delete/"),
    ("POST", "settings/delete/download/"),
    ("POST", "api/export/all-work/"),
    ("POST", "api/archive/"),
    ("POST", "api/archive/undo/"),
    ("POST", "api/knowledge/export/"),
    ("DELETE", "api/"),
}
# These pages are good for nothing but changes.
_EDITORS = {"curate/", "disputes/adjudicate/", "review/labels/"}


def check_open(project: Project) -> None:
    if project.archived:
        raise InputError(f"“{project.name}” is archived, so it is read-only. A lead can un-archive it in its settings.")


def would_change(request: HttpRequest) -> bool:
    assert request.resolver_match
    path = request.resolver_match.route.replace("projects/<slug:slug>/", "")
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return path in _EDITORS
    return (request.method, path) not in _ALLOWED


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
