from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.exchange.examples import labelled_examples
from annotator.exchange.records import Source
from annotator.projects.commands import ProjectCommand
from annotator.projects.filters import percent
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.learning.datasets import Labelled


class Command(ProjectCommand):
    help = "Score the active model on the test sentences, or on every labelled pair of a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", nargs="?", type=Path)

    def run(self, project: Project, **options: Any) -> None:
        path = options["file"]
        data = Labelled(*labelled_examples(project, Source(path.name, path.read_bytes()))) if path else None
        from models_app.learning.evaluating import active_model, score

        version, model = active_model(project)
        self.note(f"Scoring with version {version.number}")
        figures = score(project, model, data)
        if not figures["pairs"]:
            raise InputError("No test sentence has gold labels yet. Label more, or give a file to score.")
        if options["json"]:
            self.print_json({"version": version.number, **figures})
            return
        rows = {"target labels": figures["target"] | {"support": figures["positives"]}, **figures["labels"]}
        self.stdout.write(f"{'':24}{'precision':>10}{'recall':>10}{'F1':>10}{'pairs':>10}")
        for name, row in rows.items():
            cells = "".join(f"{percent(row[measure]):>10}" for measure in ("precision", "recall", "f1"))
            self.stdout.write(f"{name:24}{cells}{row['support']:>10,}")
        self.stdout.write(
            f"Average precision {percent(figures['target']['average_precision'])}, on {figures['sentences']:,} "
            f"sentences. {figures['left_out']:,} were left out: unsettled, unusable or unlabelled."
        )
