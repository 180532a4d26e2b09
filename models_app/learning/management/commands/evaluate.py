from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.template_filters import percent
from annotator.exchange.imports.input_files import files_at
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.learning import datasets
from models_app.learning.sample_size import shortfall
from models_app.learning.storage import active_version, cached_pipeline


class Command(ProjectCommand):
    help = "Score the active model and the other sources on the test sentences, or on a file's labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", nargs="?", type=Path, help="a file, an archive or a folder")

    def run(self, project: Project, **options: Any) -> None:
        files = options["file"] and files_at([options["file"]])
        has_sources = datasets.outside_suggestions(project).exists()
        version = project.versions.defer("data").filter(active=True).first() if has_sources else active_version(project)
        # After the checks that need no torch, so that a mistake is reported at once.
        from models_app.learning.evaluation import evaluate_pipeline, gold_from_files, held_out_gold
        from models_app.learning.sources import fit_scorer

        gold = gold_from_files(project, files) if files else held_out_gold(project)
        pipeline = cached_pipeline(project, version) if version else None
        self.note(f"Scoring with version {version.number}" if version else "Scoring the suggestions: no model yet")
        scorer = fit_scorer(project, pipeline)
        figures = evaluate_pipeline(project, pipeline, scorer, gold)
        if not figures["pairs" if scorer else "sentences"]:
            raise InputError(f"No test {project.noun} has gold labels yet. Label more, or give a file to score.")
        if scorer and figures["positives"] == figures["pairs"]:
            self.note(
                "No pair is labelled as unrelated, so there is no precision or F1. If the test files list every "
                "relation, import them with the option --exhaustive."
            )
        if options["json"]:
            self.print_json({"version": version and version.number, **figures})
            return
        if lacking := shortfall(figures, project.noun):
            self.stdout.write(f"This is too little gold to judge the model by: that takes {lacking}.")
        if scorer:
            self.stdout.write(f"The target labels are: {', '.join(sorted(project.schema.targets))}.")
        overall = "target labels" if scorer else "all mentions"
        rows = {overall: figures["target"] | {"support": figures["positives"]}, **figures["labels"]}
        if scorer:
            rows = {overall: rows[overall], "label and direction": rows[overall] | figures["exact"], **rows}
        self._table(rows, "support", "pairs" if scorer else "mentions")
        if has_sources and scorer:
            details = figures["source_details"]
            alone = {f"{name} alone": each["target"] | details[name] for name, each in figures["sources"].items()}
            self._table(alone, "sentences", f"{project.noun}s")
        if mentions := figures["mentions"]:
            self._table(
                {f"mentions: {by}": mentions[by] for by in ("tagger", "vocabulary")}, "corrections", "to correct"
            )
        average = (
            f"Average precision {percent(figures['target']['average_precision'])}," if figures["pairs"] else "Scored"
        )
        self.stdout.write(
            f"{average} on {figures['sentences']:,} {project.noun}s. "
            f"{figures['left_out']:,} were left out: unsettled, unusable or unlabelled."
        )

    def _table(self, rows: dict[str, dict[str, Any]], count: str, title: str) -> None:
        self.stdout.write(f"{'':24}{'precision':>10}{'recall':>10}{'F1':>10}{title:>12}")
        for name, row in rows.items():
            cells = "".join(f"{percent(row[measure]):>10}" for measure in ("precision", "recall", "f1"))
            self.stdout.write(f"{name:24}{cells}{row[count]:>12,}")
