from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.commands import BaseCommand
from annotator.jobs.progress_bar import command_progress
from models_app.operations.backup.restore import restore
from models_app.operations.backup.summary import print_summary


class Command(BaseCommand):
    help = "Bring a backup back whole, into SQLite or PostgreSQL. It needs no `migrate` first."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--overwrite", action="store_true", help="replace everything that the database holds")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, path: Path, overwrite: bool, **options: Any) -> None:
        with command_progress() as report:
            manifest = restore(path, report, self.note, overwrite=overwrite)
        print_summary(self, "Restored {contents}, as of {created}.", path, manifest, options)
