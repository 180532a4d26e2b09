from argparse import ArgumentParser
from typing import Any

from annotator.agreement.measuring import measure, read_merges
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project


class Command(ProjectCommand):
    help = "Print how far the curators agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--merge", action="append", default=[], metavar="LABEL=LABEL")

    def run(self, project: Project, **options: Any) -> None:
        report = measure(project, read_merges(options["merge"], project.schema))
        if options["json"]:
            self.print_json(report)
            return
        for pair in report["curator_pairs"]:
            self.stdout.write(str(pair))
