"""Importing files: all or nothing for each, and safe to repeat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from annotator.core.chunks import chunks
from annotator.corpus.models import Import
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.imports.annotators import Annotators
from annotator.exchange.imports.cleanup import clean_up_imports, delete_imported_rows, finish_import
from annotator.exchange.imports.mark import extended_schema
from annotator.exchange.imports.mining import mined
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.read import Intake, Progress
from annotator.exchange.imports.recognise import RecognisedFile, delivered, file_error
from annotator.exchange.imports.set_aside import ReasonGroup, SetAsideLog, reason_groups, set_aside_by
from annotator.exchange.imports.store import AddedCounts, SentenceStore
from annotator.jobs.context import JobContext
from annotator.projects.schemas import locked_schema, store_schema
from ml.errors import InputError

# More small files than this, from one folder, archive or upload, are one import: quicker, and undone at one go.
FEW = 20
SMALL_BYTES = 256 << 10


@dataclass
class _Lot:
    """The files of one Import."""

    name: str
    # How many of the job's files come before these, and how many it has.
    start: int = 0
    total: int = 0
    files: list[RecognisedFile] = field(default_factory=list)
    # The small files that were found broken before anything of theirs was written, each with its error.
    broken: list[tuple[str, str]] = field(default_factory=list)


def import_files(
    run: JobContext,
    given: Sequence[InputFile],
    options: ImportOptions,
    *,
    lost: Sequence[SetAside] = (),
    as_one: str = "",
) -> list[Import]:
    """A broken file gets an Import with an `error`, and the others still go in.

    `lost` was set aside on the way here. `as_one` names a single Import for all the files, which must be small.
    """
    # The import that this one waited for may have extended the schema.
    run.project.refresh_from_db()
    clean_up_imports(run.project)
    intake = Intake(run.project, options)
    run.progress("Opening the files")
    with delivered(given, options) as delivery:
        _draw_sample(run, intake, delivery.files)
        done = set(run.job.imports.values_list("position", flat=True))
        litter = [] if run.job.imports.filter(published=True).exists() else [*lost, *delivery.litter]
        lots = [_Lot(as_one, 0, len(delivery.files), delivery.files)] if as_one else _lots(delivery.files)
        left = {position: lot for position, lot in enumerate(lots) if position not in done}
        with mined(run, intake, [file for lot in left.values() for file in lot.files]):
            for position, lot in left.items():
                if _import_lot(run, intake, lot, position, litter):
                    litter = []
    return list(run.job.imports.order_by("position", "pk"))


def _draw_sample(run: JobContext, intake: Intake, files: Sequence[RecognisedFile]) -> None:
    """A first reading of all the files, so that the last sentence has the same chance as the first."""
    if intake.recipe and intake.options.per_focus:
        with mined(run, intake, files):
            for number, file in enumerate(files):
                intake.schema = run.project.schema
                with suppress(InputError, OSError):
                    progress = _progress(run, "Drawing the sample", number, len(files))
                    intake.recipe.consider(intake.sentences(file, progress=progress))
        intake.recipe.choose()


def _lots(files: Sequence[RecognisedFile]) -> list[_Lot]:
    origins = [_origin(file) if file.source.size <= SMALL_BYTES else None for file in files]
    sizes = Counter(origins)
    lots: dict[str | int, _Lot] = {}
    for number, (file, origin) in enumerate(zip(files, origins, strict=True)):
        if origin is not None and sizes[origin] > FEW:
            name = f"{origin} ({sizes[origin]:,} files)" if origin else f"{sizes[origin]:,} files"
            lots.setdefault(origin, _Lot(name)).files.append(file)
        else:
            lots[number] = _Lot(file.source.name, files=[file])
    start = 0
    for lot in lots.values():
        lot.start, lot.total = start, len(files)
        start += len(lot.files)
    return list(lots.values())


def _origin(file: RecognisedFile) -> str:
    folder, inside, _ = file.source.name.partition("/")
    return folder if inside else ""


def _progress(run: JobContext, stage: str, before: int, files: int) -> Progress:
    """One bar for the whole job, with an equal part for each file."""
    return lambda reached: run.progress(stage, before + reached, files)


def _import_lot(run: JobContext, intake: Intake, lot: _Lot, position: int, litter: Sequence[SetAside]) -> bool:
    source = run.project.imports.create(job=run.job, position=position, name=lot.name[-300:])
    intake.schema = run.project.schema
    try:
        _write(run, source, intake, lot, litter)
    except (InputError, OSError) as error:
        source.error = file_error(lot.name, error)
        source.published, source.counts, source.builds_on, source.annotators = False, {}, [], []
        if run.row.exists():
            delete_imported_rows(source)
        with run.writing():
            _save(source, lot)
        return False
    except BaseException:
        # A run that has lost its job leaves the sweeping to the one that has it now.
        if run.row.exists():
            clean_up_imports(run.project)
        raise
    finish_import(source)
    return True


def _write(run: JobContext, source: Import, intake: Intake, lot: _Lot, litter: Sequence[SetAside]) -> None:
    leftovers = SetAsideLog(run, source)
    annotators = Annotators(run, intake.options)
    stager = SentenceStore(run, source, annotators, leftovers.add)
    for chunk in chunks(_sentences(run, intake, lot, leftovers.add)):
        stager.write(chunk, intake.schema)
    if stager.counts == AddedCounts():
        leftovers.flush()
        raise InputError(_why_nothing(run, intake, reason_groups(source)))
    for item in (*annotators.notes(), *litter):
        leftovers.add(item)
    leftovers.flush()
    source.counts = msgspec.to_builtins(stager.counts) | {"set_aside": leftovers.count}
    source.builds_on = sorted(pk for pk in stager.builds_on if pk and pk != source.pk)
    source.annotators = annotators.new_ids
    source.published = True
    with run.writing():
        if intake.options.extend_schema:
            with locked_schema(run.project) as schema:
                store_schema(run.project, extended_schema(schema, intake.schema.type_names, intake.schema.label_names))
        annotators.publish()
        _save(source, lot)


def _sentences(run: JobContext, intake: Intake, lot: _Lot, set_aside: ReportSetAside) -> Iterator[Record]:
    for number, file in enumerate(lot.files, lot.start):
        progress = _progress(run, f"Importing {lot.name}", number, lot.total)
        progress(0)
        if len(lot.files) == 1:
            yield from intake.sentences(file, set_aside, progress)
        else:
            try:
                yield from intake.all_of(file, set_aside, progress)
            except (InputError, OSError) as error:
                lot.broken.append((file.source.name, file_error(file.source.name, error)))
        progress(1)


def _save(source: Import, lot: _Lot) -> None:
    source.save()
    Import.objects.bulk_create(
        Import(project=source.project, job=source.job, position=source.position, name=name[-300:], error=error)
        for name, error in lot.broken
    )


def _why_nothing(run: JobContext, intake: Intake, reasons: Sequence[ReasonGroup]) -> str:
    if not reasons:
        return "none of them could be read"
    if intake.recipe:
        advice = "Add focus terms, or allow more sentences for each."
    else:
        lack = "" if run.project.terms.exists() else "The project has no vocabulary to find mentions with. "
        advice = f"{lack}Import a vocabulary that has its terms, or use the option --keep-all."
    commonest = "; ".join(f"{kind.title}: {kind.total:,}" for kind in reasons[:2])
    return f"none of its sentences can join the pool ({commonest}). {advice}"


def totals(imports: Sequence[Import]) -> dict[str, Any]:
    """What the files added together, with the number of things set aside."""
    names = (*AddedCounts.__struct_fields__, "set_aside")
    counts = {name: sum(source.counts.get(name, 0) for source in imports) for name in names}
    return counts | {"errors": [source.error for source in imports if source.error]}


def summary(imports: Sequence[Import]) -> dict[str, Any]:
    """As `totals`, with each thing that was set aside."""
    return totals(imports) | {"set_aside": msgspec.to_builtins(list(set_aside_by(imports)))}
