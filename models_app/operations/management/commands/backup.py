from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.commands import BaseCommand
from annotator.jobs.progress_bar import command_progress
from models_app.operations.backup.create import back_up
from models_app.operations.backup.summary import print_summary


class Command(BaseCommand):
    help = "Write everything to one file: accounts, projects, history and models. People can go on working."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="the file to write; an earlier backup there is replaced")
        parser.add_argument("--allow-missing", action="store_true", help="go on without stored files that are gone")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, path: Path, allow_missing: bool, **options: Any) -> None:
        replacing = ", in place of the backup that was there" if path.exists() else ""
        with command_progress() as report:
            manifest = back_up(path, report, allow_missing=allow_missing)
        print_summary(self, "Wrote {contents} to {path}" + f"{replacing}.", path, manifest, options)
