"""The base of commands that work on one project."""

from argparse import ArgumentParser
from typing import Any

from annotator.core.commands import BaseCommand
from annotator.projects.models import Project
from ml.errors import InputError


def project_named(slug: str) -> Project:
    project = Project.objects.filter(slug=slug.lower()).first()
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise InputError(f"There is no project {slug!r} (projects: {known}).")
    return project


class ProjectCommand(BaseCommand):
    """A command whose first argument names a project."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, slug: str, **options: Any) -> None:
        self.run(project_named(slug), **options)

    def run(self, project: Project, **options: Any) -> None:
        raise NotImplementedError
