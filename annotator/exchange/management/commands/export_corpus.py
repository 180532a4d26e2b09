import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from annotator.exchange.exporting import Export
from annotator.exchange.formats import WRITERS
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError


class Command(ProjectCommand):
    help = "Export the gold sentences, or every curator's annotations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", required=True, choices=WRITERS, type=str.lower)
        parser.add_argument("--output", required=True, type=Path, metavar="PATH")
        parser.add_argument("--all-annotators", action="store_true", help="each curator's work in place of gold")

    def run(self, project: Project, **options: Any) -> None:
        output: Path = options["output"]
        if not output.parent.is_dir() or (output.exists() and not output.is_file()):
            raise InputError(f"Cannot write {output}: give the name of a file, in a folder that exists.")
        export = Export(project, options["format"], options["all_annotators"])
        # An export that fails must not destroy the one that was there.
        with tempfile.TemporaryDirectory(dir=output.parent) as folder:
            draft = Path(folder, output.name)
            with draft.open("wb") as file:
                file.writelines(export)
            draft.replace(output)
        report = export.report
        if options["json"]:
            self.print_json(report)
            return
        for why, count in Counter(item.why for item in report.left_out).items():
            self.stdout.write(f"Left out {count:,}: {why}. --json lists them.")
        self.stdout.write(
            f"Wrote {report.sentences:,} sentences, {report.mentions:,} mentions and {report.labels:,} labels."
        )
