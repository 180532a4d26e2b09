from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.commands import BaseCommand
from annotator.jobs.progress_bar import command_progress
from ml.causal.corpora.catalogue import CATALOGUE
from ml.causal.model.card import Classifier
from models_app.causal.model_card import CausalModelInfo, describe_model, tables_of
from models_app.causal.training import check_data, train_model
from models_app.causal.training_gold import collect_gold, training_projects


class Command(BaseCommand):
    help = "Train the causal model, which every project shares. If it is stopped, the same command carries on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--data", type=Path, metavar="DIR", help="a folder that holds the corpora; default: download them")
        add(
            "--project",
            action="append",
            default=[],
            metavar="SLUG",
            help="add the gold of a cause-effect or disease-factors project; may be repeated",
        )
        add("--encoder", default="", metavar="NAME", help="a Hugging Face id or a folder; default: Bio-ELECTRA Mid")
        kinds = [each.value for each in Classifier]
        add("--classifier", choices=kinds, default=Classifier.ENCODER, help="of causal sentences; default: %(default)s")
        add("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, data: Path | None, project: list[str], encoder: str, **options: Any) -> None:
        check_data(data)
        gold = collect_gold(training_projects(project))
        for slug, sentences in gold.counts.items():
            self.note(f"Gold training sentences from {slug}: {sentences:,}.")
        if data is None:
            self.note("These public corpora are downloaded, each under its own licence:")
            for each in CATALOGUE.values():
                self.note(f"  {each.title}. {each.credit}. Licence: {each.licence}.")
        with command_progress() as report:
            trained = train_model(data, gold, encoder, report, classifier=Classifier(options["classifier"]))
        info = describe_model(trained)
        if options["json"]:
            self.print_json(info)
        else:
            self._print(info)

    def _print(self, info: CausalModelInfo) -> None:
        write = self.stdout.write
        write(f"Causal model {info.version} is in use. Encoder: {info.encoder_name}. {info.encoder_note}".strip())
        write(f"Sentence classifier: {info.classifier}.")
        write(f"Sentences: {', '.join(f'{name} {count:,}' for name, count in info.corpora.items())}.")
        for measures, rows in tables_of(info):
            lines = [("On held-out data", list(measures)), *rows]
            width = max(len(name) for name, _ in lines)
            write("")
            for name, cells in lines:
                padded = (cell.rjust(max(len(measure), 6)) for cell, measure in zip(cells, measures, strict=True))
                write("  ".join([name.ljust(width), *padded]))
