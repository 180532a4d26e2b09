"""Deleting a project. It is gone for everyone at once, and a job then removes its rows and files."""

import secrets
import unicodedata

from django.db import transaction
from django.utils import timezone

from annotator.projects.archiving import project_closed
from annotator.projects.models import Project
from ml.errors import InputError


@transaction.atomic
def delete_project(project: Project, name: str) -> None:
    if _as_typed(name) != _as_typed(project.name):
        raise InputError(f"Nothing was deleted. To delete this project, give its name: {project.name}")
    # Its short name, and the demo's place, are free for a new project.
    freed = {"slug": f"deleted-{secrets.token_hex(8)}", "demo": False}
    Project.objects.filter(pk=project.pk).update(deleted=True, archived=timezone.now(), **freed)
    project.members.update(removed=True)
    project.invitations.all().delete()
    project_closed.send(Project, project=project)


def _as_typed(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).split()
