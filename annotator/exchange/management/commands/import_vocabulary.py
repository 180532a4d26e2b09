from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.exchange.formats.records import InputFile
from annotator.exchange.formats.vocabulary.term_lists import HEADINGS
from annotator.exchange.imports.options import columns_from, describe_columns
from annotator.exchange.imports.vocabulary import describe_added_terms, import_vocabulary
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project


class Command(ProjectCommand):
    help = "Add terms to the vocabulary that finds mentions in text."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--focus", action="store_true", help="these are the terms of most interest")
        columns = describe_columns(list(HEADINGS))
        parser.add_argument("--column", action="append", default=[], metavar="ROLE=HEADER", help=columns)

    def run(self, project: Project, **options: Any) -> None:
        path = options["file"]
        source = InputFile(path.name, path.read_bytes(), columns=columns_from(options["column"], list(HEADINGS)))
        counts = import_vocabulary(project, source, focus=options["focus"], foreground=True)
        if options["json"]:
            self.print_json(counts)
        else:
            self.stdout.write(describe_added_terms(counts))
