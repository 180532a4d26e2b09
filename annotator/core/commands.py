"""The base of all commands: one clear line on failure, progress on standard error, and only JSON with --json."""

from typing import Any

import msgspec
from django.core.management import base
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from ml.errors import InputError


class BaseCommand(base.BaseCommand):
    # Django's system checks import every view, which doubles the time that a command takes to start.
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
