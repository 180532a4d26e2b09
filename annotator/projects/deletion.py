"""Deleting a project. It is hidden from everyone at once, and models_app/operations/deletion then removes its data."""

import secrets
import unicodedata

from django.db import transaction
from django.utils import timezone

from annotator.projects.archiving import project_closed
from annotator.projects.models import Project
from ml.errors import InputError


@transaction.atomic
def delete_project(project: Project, name: str) -> None:
    if _comparable(name) != _comparable(project.name):
        raise InputError(f"Nothing was deleted. To delete this project, give its name: {project.name}")
    # Frees the slug for a new project, and allows a new demo.
    freed = {"slug": f"deleted-{secrets.token_hex(8)}", "demo": False}
    Project.objects.filter(pk=project.pk).update(deleted=True, archived=timezone.now(), **freed)
    project.members.update(removed=True)
    project.invitations.all().delete()
    project_closed.send(Project, project=project)


def _comparable(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).split()
