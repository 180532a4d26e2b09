import os
from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from annotator.core.chunks import chunks
from annotator.core.template_filters import counted
from annotator.corpus.models import Import
from annotator.exchange.formats import READERS
from annotator.exchange.imports.input_files import files_at
from annotator.exchange.imports.options import COLUMNS, ImportOptions, columns_from, describe_columns
from annotator.exchange.imports.pipeline import import_files
from annotator.exchange.imports.pubmed.eutils import NCBI_NOTICE
from annotator.exchange.imports.pubmed.fetch import DEFAULT_PAPERS, PubMedSearch, import_papers
from annotator.exchange.imports.set_aside import set_aside_by
from annotator.exchange.imports.store import totals
from annotator.jobs.context import JobContext
from annotator.jobs.runner import run_in_foreground
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from ml.text.decoding import decode

MOST_PRINTED = 20


def _search(options: dict[str, Any]) -> PubMedSearch | None:
    query, ids = options["pubmed"], options["ids"]
    if [bool(options["paths"]), query is not None, ids is not None].count(True) != 1:
        raise InputError("Give files or folders, or --pubmed QUERY, or --ids: one of the three.")
    if ids:
        query = [decode(Path(each).read_bytes(), each) if os.path.isfile(each) else each for each in ids]  # noqa: PTH113
    return None if query is None else PubMedSearch(query, options["limit"])


class Command(ProjectCommand):
    help = "Import text or annotations. Each file goes in whole or not at all, and a repeat adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; plain, gzipped, zipped or tar")
        add("--pubmed", metavar="QUERY", help="fetch the abstracts that this PubMed query finds")
        add("--ids", nargs="+", metavar="ID", help="fetch these PMIDs and PMCIDs, or those that a file lists")
        add("--limit", type=int, default=DEFAULT_PAPERS, metavar="N", help="the most papers to fetch (%(default)s)")
        add("--annotator", default="", metavar="NAME", help="the person whose work the annotations are")
        add("--override-annotators", action="store_true", help="use that name even where the files name someone else")
        add("--suggestions", metavar="SOURCE", help="the files' relations are this tool's suggestions, not work")
        add("--split", type=str.lower, metavar="train|validation|test", help="put the files' documents in this split")
        add("--format", choices=READERS, type=str.lower, help="default: recognised from the content")
        add("--column", action="append", default=[], metavar="ROLE=HEADER", help=describe_columns(COLUMNS))
        add("--extend-schema", action="store_true", help="add the files' labels, mention types and attributes")
        add("--exhaustive", action="store_true", help="the files list every relation: the rest are no-relation")
        add("--as-pool", action="store_true", help="take only the mentions, as marks for curators to start from")
        add("--keep-all", action="store_true", help="keep sentences that hold no pair of mentions")
        add("--distinct", action="store_true", help="keep only sentences that name two distinct things")
        add("--focus", action="store_true", help="keep only sentences with a focus term")
        add("--per-focus", type=int, metavar="N", help="keep a random sample of at most N for each focus term")

    def run(self, project: Project, **options: Any) -> None:
        chosen = msgspec.convert(options | {"columns": columns_from(options["column"])}, ImportOptions)
        search = _search(options)
        if search and chosen.suggestions:
            raise InputError("Papers from PubMed hold no predictions. Leave out the option --suggestions.")
        files = [] if search else files_at(options["paths"])
        name = search.name if search else files[0].name.partition("/")[0]
        if search:
            self.note(NCBI_NOTICE)
        imports: list[Import] = []

        def work(run: JobContext) -> dict[str, Any]:
            imports.extend(import_papers(run, search, chosen) if search else import_files(run, files, chosen))
            return totals(imports)

        added = run_in_foreground(project, "import", f"Import of {name}", work)
        if any(source.published for source in imports):
            (self._print_all if options["json"] else self._report)(added, imports)
        if errors := added["errors"]:
            more = f" | and {len(errors) - MOST_PRINTED:,} more" if len(errors) > MOST_PRINTED else ""
            raise InputError(f"Not imported: {' | '.join(errors[:MOST_PRINTED])}{more}")

    def _print_all(self, added: dict[str, Any], imports: Sequence[Import]) -> None:
        """The list may have hundreds of thousands of items, so it goes out in pieces."""
        counts = msgspec.json.encode({name: value for name, value in added.items() if name != "set_aside"}).decode()
        self.stdout.write(f'{counts[:-1]},"set_aside":[', ending="")
        for number, chunk in enumerate(chunks(set_aside_by(imports))):
            self.stdout.write(("," if number else "") + msgspec.json.encode(chunk).decode()[1:-1], ending="")
        self.stdout.write("]}")

    def _report(self, added: dict[str, Any], imports: Sequence[Import]) -> None:
        more, noun = added["set_aside"], imports[0].project.schema.noun
        for item in islice(set_aside_by(imports), MOST_PRINTED):
            more -= item.count
            self.stdout.write(f"Set aside: {item.where}: {item.why}")
        if more:
            self.stdout.write(f"And {more:,} more. The Import page and --json list all.")
        self.stdout.write(
            f"Added {counted(added['documents'], 'document')}, {counted(added['sentences'], noun)}, "
            f"{counted(added['mentions'], 'mention')} and {counted(added['labels'], 'label')}. "
            f"Found {counted(added['repeats'], noun)} there already, "
            f"and set aside {counted(added['set_aside'], 'item')}."
        )
        if added["texts"]:
            self.stdout.write(f"Stored the text of {counted(added['texts'], 'document')}.")
        for source in imports:
            if note := source.counts.get("note"):
                self.stdout.write(f"{source.name}: {note}")
        if added["suggested"]:
            relations, sentences = (
                counted(added["suggested_relations"], "relation"),
                counted(added["suggested"], noun),
            )
            self.stdout.write(f"Stored suggestions for {sentences}, with {relations}.")
        if added["moved"]:
            self.stdout.write(f"Moved {counted(added['moved'], noun)} that the project had to the named split.")
