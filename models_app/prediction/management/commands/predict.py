from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from annotator.exchange.exports.disk import check_output, save_file
from annotator.exchange.formats import READERS
from annotator.exchange.formats.records import SetAside
from annotator.exchange.imports.input_files import files_at
from annotator.jobs.progress_bar import progress_bar
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import NO_RELATION
from models_app.prediction.inference import as_jsonl, predict, predicting_version, read_inputs

MAX_PRINTED = 20


class Command(ProjectCommand):
    help = "Write the predicted mentions and relations, with confidence, for every sentence of some files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH", help="files or folders, in any import format")
        add("--output", required=True, type=Path, metavar="PATH", help="a jsonl file")
        add("--format", choices=READERS, type=str.lower, help="of the input; default: recognised from the content")
        add("--related-only", action="store_true", help="leave out the pairs that are predicted no-relation")

    def run(self, project: Project, **options: Any) -> None:
        output, version = options["output"], predicting_version(project)
        check_output(output, folder=False)
        if output.resolve() in {path.resolve() for path in options["paths"]}:
            raise InputError(f"{output} is one of the inputs, and would be lost. Choose another --output.")
        self.counts = Counter(sentences=0, mentions=0, relations=0, set_aside=0)
        self._reported = count()
        with progress_bar() as display:
            inputs = read_inputs(project, files_at(options["paths"]), self._report_set_aside, options["format"])
            # Before the model, which takes seconds to load, so that a wrong file is refused at once.
            first = list(islice(inputs, 1))
            display("Loading the model", None)

            def progress(done: int, total: int) -> None:
                display(
                    f"Reading from {project.noun} {self.counts['sentences'] + 1:,}", done / total if total else None
                )

            def lines() -> Iterator[bytes]:
                for sentence in predict(project, version, chain(first, inputs), progress):
                    related = tuple(each for each in sentence.relations if each.label != NO_RELATION)
                    self.counts.update(sentences=1, mentions=len(sentence.mentions), relations=len(related))
                    if options["related_only"]:
                        sentence.relations = related
                    yield as_jsonl(sentence)

            save_file(output, lines())
        if options["json"]:
            self.print_json({"version": version.number if version else None, **self.counts})
        else:
            titles = {"sentences": f"{project.noun}s", "set_aside": "set aside"}
            counts = ", ".join(f"{titles.get(name, name)}: {count:,}" for name, count in self.counts.items())
            origin = f"version {version.number}" if version else "stored suggestions alone, as there is no model yet"
            self.stdout.write(f"Wrote {output} with {origin} ({counts}).")

    def _report_set_aside(self, item: SetAside) -> None:
        self.counts["set_aside"] += item.count
        if next(self._reported) < MAX_PRINTED:
            self.note(f"Set aside: {item.where}: {item.why}")
