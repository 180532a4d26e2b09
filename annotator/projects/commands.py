"""What all commands share: one clear line on failure, progress on standard error, and JSON alone on output."""

from argparse import ArgumentParser
from typing import Any

import msgspec
from django.core.management import base
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from annotator.projects.models import Project
from ml.errors import InputError


def project_named(slug: str) -> Project:
    project = Project.objects.filter(slug=slug.lower()).first()
    if project is None:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise InputError(f"There is no project {slug!r} (projects: {known}).")
    return project


class BaseCommand(base.BaseCommand):
    # The checks import every view, which doubles the time that a command takes to start.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }
    needs_database = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                executor = MigrationExecutor(connection)
                if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                    raise InputError("The database is not set up for this version. Run `axonote migrate` first.")
            return super().execute(*args, **options)
        except (InputError, OSError, DatabaseError) as error:
            raise base.CommandError(" ".join(str(error).split())) from error
        except KeyboardInterrupt:
            raise base.CommandError("Stopped.", returncode=130) from None

    def print_json(self, value: object) -> None:
        self.stdout.write(msgspec.json.encode(value).decode())

    def note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


class ProjectCommand(BaseCommand):
    """A command whose first argument names a project."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, slug: str, **options: Any) -> None:
        self.run(project_named(slug), **options)

    def run(self, project: Project, **options: Any) -> None:
        raise NotImplementedError
