from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotator.core.template_filters import counted
from annotator.corpus.models import Split
from annotator.exchange.exports import releases
from annotator.exchange.exports.disk import check_output, save_file, save_folder
from annotator.exchange.exports.export import Export, ExportReport
from annotator.exchange.exports.models import Release
from annotator.exchange.exports.selection import ExportSelection, selection_of
from annotator.exchange.exports.streaming import zipped
from annotator.exchange.formats import WRITERS
from annotator.exchange.formats.records import SPLIT_NAMES
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError

PLACES = 3


class Command(ProjectCommand):
    help = "Export the gold sentences, or curators' annotations."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--format", choices=WRITERS, type=str.lower)
        what.add_argument("--from-release", metavar="NAME", help="write a release that was frozen earlier")
        parser.add_argument("--output", type=Path, metavar="PATH", help="a file, a folder or a .zip")
        parser.add_argument("--release", metavar="NAME", help="freeze the export under this name")
        parser.add_argument("--all-annotators", action="store_true", help="each curator's work in place of gold")
        parser.add_argument("--annotator", metavar="NAME", help="one curator's work in place of gold")
        only = parser.add_argument_group("filters, which choose whole sentences; the first four can be repeated")
        only.add_argument(
            "--split", action="append", choices=Split.values, type=lambda name: SPLIT_NAMES.get(name.lower(), name)
        )
        only.add_argument("--label", action="append", help="with a pair that has this label")
        only.add_argument("--type", action="append", help="with a mention of this type")
        only.add_argument("--document", action="append", metavar="ID")
        only.add_argument("--mention", metavar="WORDS", help="part of a mention's words, or its concept")
        only.add_argument("--text", metavar="WORDS", help='in any order, or "a phrase"')
        only.add_argument("--section", metavar="WORDS")
        only.add_argument("--year-from", type=int, metavar="YEAR")
        only.add_argument("--year-to", type=int, metavar="YEAR")

    def run(self, project: Project, **options: Any) -> None:
        output: Path | None = options["output"]
        if not output and not options["release"]:
            raise InputError("Give --output PATH, or --release NAME to keep the export in the project.")
        release = _earlier(project, options) if options["from_release"] else None
        if release is None:
            if options["format"] == "pairs" and output and output.suffix.lower() == ".xlsx":
                options["format"] = "pairs-xlsx"
            export = Export(project, selection_of(options))
            if output:
                check_output(output, folder=_is_folder(output, export.file_name))
            if options["release"]:
                release = releases.create_release(export, options["release"])
            elif output:
                _save_export(export, output)
        if release and output:
            _save_release(release, output)
        self._tell(
            releases.report_of(release) if release else export.report,
            release,
            project.schema.noun,
            as_json=options["json"],
        )

    def _tell(self, report: ExportReport, release: Release | None, noun: str, *, as_json: bool) -> None:
        if not report.sentences:
            self.note(f"The export holds no {noun}.")
        if as_json:
            frozen = {"release": release.name, "sha256": release.sha256} if release else {}
            self.print_json(msgspec.structs.asdict(report) | frozen)
            return
        for why, count, places in report.reasons():
            more = f" and {len(places) - PLACES:,} more, which --json lists" if len(places) > PLACES else ""
            self.stdout.write(f"Left out {count:,}: {why} ({', '.join(places[:PLACES])}{more}).")
        self.stdout.write(
            f"Wrote {counted(report.sentences, noun)}, {counted(report.mentions, 'mention')} and "
            f"{counted(report.labels, 'label')}."
        )
        if report.partial_note:
            self.stdout.write(report.partial_note)
        if release:
            self.stdout.write(f"Release {release.name} has the SHA-256 {release.sha256}.")


def _earlier(project: Project, options: dict[str, Any]) -> Release:
    if any(options[name] for name in (*ExportSelection.__struct_fields__, "release")):
        raise InputError("A release never changes, so --from-release takes --output alone.")
    release = project.releases.filter(name=options["from_release"].lower()).first()
    if release is None:
        known = ", ".join(project.releases.order_by("pk").values_list("name", flat=True)) or "none yet"
        raise InputError(f"There is no release {options['from_release']!r} (releases: {known}).")
    return release


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_folder(output: Path, file_name: str) -> bool:
    return _is_zip(file_name) and not _is_zip(output.name)


def _save_export(export: Export, output: Path) -> None:
    if _is_folder(output, export.file_name):
        save_folder(output, export.files())
    else:
        save_file(output, zipped(export.files()) if _is_zip(output.name) else export)


def _save_release(release: Release, output: Path) -> None:
    check_output(output, folder=_is_folder(output, release.file_name))
    if _is_folder(output, release.file_name):
        save_folder(output, releases.files_of(release))
    elif _is_zip(output.name) and not _is_zip(release.file_name):
        save_file(output, zipped(iter([(release.file_name, releases.pieces_of(release))])))
    else:
        save_file(output, releases.pieces_of(release))
