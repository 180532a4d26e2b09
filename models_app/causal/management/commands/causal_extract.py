import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotator.core.commands import BaseCommand
from annotator.exchange.exports.disk import replaceable_files
from annotator.exchange.formats import READERS
from annotator.exchange.imports.input_files import files_at
from annotator.exchange.imports.options import ImportOptions, columns_from
from annotator.exchange.imports.vocabulary import entries_in
from annotator.jobs.progress_bar import command_progress
from ml.errors import InputError
from ml.text.vocabulary import VocabularyEntry
from models_app.causal import extract
from models_app.causal.export import FILES, write_all
from models_app.causal.models import title_of
from models_app.causal.storage import NoModelError, model_in_use


class Command(BaseCommand):
    help = "Find what causes what in some files, and write the edges, a disease's factors and the graph."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH", help="files or folders, in any import format")
        add("--output", required=True, type=Path, metavar="DIR", help=f"gets {', '.join(FILES)}")
        add("--disease", default="", metavar="NAME", help="seek causes in the sentences that name it; list its factors")
        add("--alias", action="append", default=[], metavar="NAME", help="another name of the disease; may be repeated")
        add("--vocabulary", type=Path, metavar="FILE", help="terms and synonyms to merge names by")
        add("--format", choices=READERS, type=str.lower, help="of the input; default: recognised from the content")
        add("--column", action="append", default=[], metavar="ROLE=HEADER", help="in a table: the text or document")
        add("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, paths: list[Path], output: Path, **options: Any) -> None:
        disease, aliases = extract.checked_names(options["disease"], options["alias"])
        import_options = ImportOptions(format=options["format"], columns=columns_from(options["column"]))
        sources, set_aside = files_at(paths), extract.SetAsideSummary()
        _check_output(output, paths)
        vocabulary = _vocabulary(options["vocabulary"], set_aside)
        try:
            trained = model_in_use()
        except NoModelError as error:
            raise InputError(f"{error} Or run `axonote causal_train`.") from None
        with command_progress() as report:
            sentences, titles = extract.read_sentences(sources, import_options, set_aside, report)
            findings = extract.find_causes(trained, sentences, disease, aliases, vocabulary, report, titles=titles)
            report("Writing the files", 0, 0)
            title = title_of(disease, sources[0].name.partition("/")[0] + (" and others" if paths[1:] else ""))
            write_all(findings, title, output)
        summary = extract.summarise(findings, disease, set_aside)
        for item in set_aside.first:
            self.note(f"Set aside: {item.where}: {item.why}")
        if summary.warning:
            self.note(summary.warning)
        if options["json"]:
            self.print_json({"model": trained.pk, **msgspec.structs.asdict(summary)})
            return
        named = f", naming the disease: {summary.on_topic:,}" if disease else ""
        self.stdout.write(
            f"Wrote {output} with causal model {trained.pk} (sentences: {summary.sentences:,}{named}, "
            f"causal: {summary.causal:,}, edges: {summary.edges:,}, factors: {summary.factors:,}, "
            f"set aside: {set_aside.count:,}).\nEntities found by: {summary.entities_by}"
        )


def _check_output(output: Path, inputs: list[Path]) -> None:
    place = Path(os.path.realpath(output))
    if any((place / name).is_relative_to(path.resolve()) for name in FILES for path in inputs):
        raise InputError(f"What is written in {output} would lie among the inputs. Choose another --output.")
    nearest = next(each for each in (place, *place.parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"Cannot write in {output}: {nearest} is not a folder that you can write in.")
    replaceable_files(output, dict.fromkeys(FILES))


def _vocabulary(path: Path | None, set_aside: extract.SetAsideSummary) -> list[VocabularyEntry]:
    if path is None:
        return []
    if not path.is_file():
        raise InputError(f"{path}: there is no file there.")
    return entries_in(files_at([path])[0], None, set_aside.add)
