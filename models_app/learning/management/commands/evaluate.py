from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.template_filters import percent
from annotator.exchange.imports.input_files import files_at
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.learning.sample_size import shortfall
from models_app.learning.storage import active_version, cached_pipeline


class Command(ProjectCommand):
    help = "Score the active model on the test sentences, or on every labelled pair and mention of a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", nargs="?", type=Path, help="a file, an archive or a folder")

    def run(self, project: Project, **options: Any) -> None:
        files = options["file"] and files_at([options["file"]])
        version = active_version(project)
        # After the checks that need no torch, so that a mistake is reported at once.
        from models_app.learning.evaluation import evaluate_pipeline, gold_from_files, held_out_gold

        gold = gold_from_files(project, files) if files else held_out_gold(project)
        pipeline = cached_pipeline(project, version)
        self.note(f"Scoring with version {version.number}")
        figures = evaluate_pipeline(project, pipeline, gold)
        if not figures["pairs" if pipeline.relations else "sentences"]:
            raise InputError("No test sentence has gold labels yet. Label more, or give a file to score.")
        if options["json"]:
            self.print_json({"version": version.number, **figures})
            return
        if lacking := shortfall(figures):
            self.stdout.write(f"This is too little gold to judge the model by: that takes {lacking}.")
        if pipeline.relations:
            self.stdout.write(f"The target labels are: {', '.join(sorted(project.schema.targets))}.")
        overall = "target labels" if pipeline.relations else "all mentions"
        rows = {overall: figures["target"] | {"support": figures["positives"]}, **figures["labels"]}
        self._table(rows, "support", "pairs" if pipeline.relations else "mentions")
        if mentions := figures["mentions"]:
            self._table(
                {f"mentions: {by}": mentions[by] for by in ("tagger", "vocabulary")}, "corrections", "to correct"
            )
        average = (
            f"Average precision {percent(figures['target']['average_precision'])}," if figures["pairs"] else "Scored"
        )
        self.stdout.write(
            f"{average} on {figures['sentences']:,} sentences. "
            f"{figures['left_out']:,} were left out: unsettled, unusable or unlabelled."
        )

    def _table(self, rows: dict[str, dict[str, Any]], count: str, title: str) -> None:
        self.stdout.write(f"{'':24}{'precision':>10}{'recall':>10}{'F1':>10}{title:>12}")
        for name, row in rows.items():
            cells = "".join(f"{percent(row[measure]):>10}" for measure in ("precision", "recall", "f1"))
            self.stdout.write(f"{name:24}{cells}{row[count]:>12,}")
