from argparse import ArgumentParser
from typing import Any

from annotator.agreement import summaries
from annotator.agreement.options import MATCHES, read_options
from annotator.agreement.study import AgreementStudy
from annotator.agreement.tables import TABLES
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project


class Command(ProjectCommand):
    help = "Print how far the curators agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--merge", action="append", default=[], metavar="LABEL=LABEL", help="count the first as the second")
        add("--match", default="", metavar="|".join(MATCHES), help="how mentions align pairs (default: exact)")
        add("--curator", action="append", default=[], metavar="NAME", help="only these curators; give two or more")
        add("--set", default="", metavar="NAME", help="only this calibration set")

    def run(self, project: Project, **options: Any) -> None:
        chosen = read_options(
            project,
            match=options["match"],
            merges=options["merge"],
            curators=options["curator"],
            calibration=options["set"],
        )
        study = AgreementStudy(project, chosen)
        if options["json"]:
            self.print_json(study.as_json())
            return
        self.stdout.write(f"{summaries.reliability_summary(study)}\n{summaries.scope_summary(study)}")
        if chosen.merges:
            self.stdout.write(f"Merged: {chosen.merged}.")
        for table in (make(study) for make in TABLES.values()):
            if table.rows:
                self.stdout.write(f"\n{table.as_text()}")
