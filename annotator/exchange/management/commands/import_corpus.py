from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotator.exchange.formats import READERS
from annotator.exchange.importing import files_at, import_files, summary
from annotator.exchange.preparing import Options
from annotator.jobs.run import Run
from annotator.jobs.running import run_here
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError


class Command(ProjectCommand):
    help = "Import text or annotations. Each file goes in whole or not at all, and a repeat adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
        parser.add_argument("--annotator", default="", metavar="NAME", help="whose work the labels are")
        parser.add_argument("--format", choices=READERS, type=str.lower, help="default: recognised from the content")
        parser.add_argument("--extend-schema", action="store_true", help="add the files' labels and mention types")
        parser.add_argument("--keep-all", action="store_true", help="keep sentences with fewer than two mentions")

    def run(self, project: Project, **options: Any) -> None:
        files = files_at(options["paths"])
        added: dict[str, Any] = {}

        def work(run: Run) -> None:
            added.update(summary(import_files(run, files, msgspec.convert(options, Options))))

        run_here(project, "import", f"Import of {options['paths'][0].name}", work)
        if len(added["errors"]) < len(files):
            self._report(added, as_json=options["json"])
        if added["errors"]:
            raise InputError(f"Not imported: {' | '.join(added['errors'])}")

    def _report(self, added: dict[str, Any], *, as_json: bool) -> None:
        if as_json:
            self.print_json(added)
            return
        for item in added["set_aside"]:
            self.stdout.write(f"Set aside: {item['where']}: {item['why']}")
        self.stdout.write(
            "Added {documents:,} documents, {sentences:,} sentences, {mentions:,} mentions and {labels:,} labels. "
            "{repeats:,} sentences were there already. {0:,} things were set aside.".format(
                len(added["set_aside"]), **added
            )
        )
