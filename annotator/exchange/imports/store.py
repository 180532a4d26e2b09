"""Step 6 of an import: store a batch of files, all or nothing.

Sentences are written a chunk at a time under an unpublished `Import` row, which every query leaves out. One short
transaction then publishes that row. So curators never wait for a long import, and never see half of one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import msgspec
from django.db.models import Max

from annotator.core.chunks import chunks
from annotator.corpus.models import FILTERED_OUT, Import, Sentence, State
from annotator.curation.pool.filters import PoolFilters
from annotator.exchange.formats.records import SetAside
from annotator.exchange.imports.annotators import Annotators
from annotator.exchange.imports.cleanup import clean_up_imports, delete_imported_rows, finish_import
from annotator.exchange.imports.named_splits import STAYS, publish_splits
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.read import FILE_ERRORS, file_error
from annotator.exchange.imports.recognise import RecognisedFile
from annotator.exchange.imports.schema_extension import extended_schema
from annotator.exchange.imports.set_aside import SetAsideLog, reason_groups
from annotator.exchange.imports.staging import AddedCounts, SentenceStager
from annotator.jobs.context import JobContext
from annotator.projects.schemas import locked_schema, store_schema
from ml.errors import InputError
from ml.schema import Schema

# More small files than this, from one folder, archive or upload, share one `Import`. That is quicker, and one Undo.
MAX_SEPARATE_FILES = 20
SMALL_FILE_BYTES = 256 << 10


@dataclass
class FileBatch:
    """The files of one `Import` row: a single file, or many small ones."""

    name: str
    files: list[RecognisedFile] = field(default_factory=list)


def file_batches(files: Sequence[RecognisedFile]) -> list[FileBatch]:
    folders = [_top_folder(file) if file.source.size <= SMALL_FILE_BYTES else None for file in files]
    sizes = Counter(folders)
    batches: dict[str | int, FileBatch] = {}
    for number, (file, folder) in enumerate(zip(files, folders, strict=True)):
        if folder is not None and sizes[folder] > MAX_SEPARATE_FILES:
            name = f"{folder} ({sizes[folder]:,} files)" if folder else f"{sizes[folder]:,} files"
            batches.setdefault(folder, FileBatch(name)).files.append(file)
        else:
            batches[number] = FileBatch(file.source.name, [file])
    return list(batches.values())


def _top_folder(file: RecognisedFile) -> str:
    folder, inside, _ = file.source.name.partition("/")
    return folder if inside else ""


class PendingImport:
    def __init__(self, run: JobContext, row: Import, options: ImportOptions) -> None:
        self.row = row
        self._run = run
        self._options = options
        self._log = SetAsideLog(run, row)
        self.set_aside = self._log.add
        self._annotators = Annotators(run, options)
        self.stager = SentenceStager(run, row, self._annotators, self.set_aside, options.source)
        self._skipped: list[Import] = []

    def skip_file(self, name: str, error: Exception) -> None:
        """A broken file, of which nothing was staged, gets an `Import` row of its own for the error."""
        shared = {"project": self.row.project, "job": self.row.job, "position": self.row.position}
        self._skipped.append(Import(name=name[-300:], error=file_error(name, error), **shared))

    def publish(self, schema: Schema, also_set_aside: Sequence[SetAside]) -> None:
        row, project = self.row, self._run.project
        if msgspec.structs.replace(self.stager.counts, texts=0) == AddedCounts():
            self._log.flush()
            if not self.stager.counts.texts or self._options.source or self._refused_split():
                raise InputError(self._why_empty())
            row.counts = {"note": f"The text is stored, but {self._why_empty()}"}
        if self._options.source and not self.stager.counts.suggested:
            raise InputError("it holds no prediction. Import it without the option --suggestions")
        for item in (*self._annotators.notes(), *also_set_aside):
            self.set_aside(item)
        self._log.flush()
        row.counts |= msgspec.to_builtins(self.stager.counts) | {"set_aside": self._log.count}
        if self._options.source:
            row.counts["source"] = self._options.source
        row.builds_on = sorted(pk for pk in self.stager.builds_on if pk and pk != row.pk)
        row.annotators = self._annotators.new_ids
        row.published = True
        with self._run.writing():
            if self._options.extend_schema:
                # A lead may have edited the schema meanwhile, so the new names are added to the latest one.
                with locked_schema(project) as latest:
                    store_schema(project, extended_schema(latest, schema))
            publish_splits(row)
            self._return_to_pool()
            self._annotators.publish()
            self._save()

    def _return_to_pool(self) -> None:
        for exempt in (False, True):
            for ids in chunks(pk for pk, wanted in self.stager.returning.items() if wanted == exempt):
                Sentence.objects.filter(pk__in=ids, state=FILTERED_OUT).update(state=State.OPEN, exempt=exempt)

    def fail(self, error: str) -> None:
        row = self.row
        row.error, row.published, row.counts, row.builds_on, row.annotators = error, False, {}, [], []
        if self._run.row.exists():
            delete_imported_rows(row)
        with self._run.writing():
            self._save()

    def _save(self) -> None:
        self.row.save()
        Import.objects.bulk_create(self._skipped)

    def _refused_split(self) -> str | None:
        return self.row.set_aside_rows.filter(why__startswith=STAYS).values_list("why", flat=True).first()

    def _why_empty(self) -> str:
        reasons = reason_groups(self.row)
        if not reasons:
            return "none of them could be read"
        if stays := self._refused_split():
            example = stays.partition(": ")[2]
            return (
                f"its documents are in the project already, and cannot change their split ({example}). "
                "Undo the earlier import, or use a new project"
            )
        if self.row.filters["focus"] or self.row.filters["per_focus"]:
            advice = f"Add focus terms, or allow more {self._run.project.noun}s for each."
        else:
            lack = "" if self._run.project.terms.exists() else "The project has no vocabulary to find mentions with. "
            advice = f"{lack}Import a vocabulary that has its terms, or use the option --keep-all."
        commonest = "; ".join(f"{reason.title}: {reason.total:,}" for reason in reasons[:2])
        return f"none of its {self._run.project.noun}s can join the pool ({commonest}). {advice}"


@contextmanager
def pending_import(
    run: JobContext, name: str, position: int, options: ImportOptions, filters: PoolFilters
) -> Iterator[PendingImport]:
    """The block stages sentences and publishes them. A file error in it is recorded, and not raised."""
    last_term = run.project.terms.aggregate(last=Max("pk", default=0))["last"]
    row = run.project.imports.create(
        job=run.job, position=position, name=name[-300:], filters=msgspec.to_builtins(filters), last_term=last_term
    )
    pending = PendingImport(run, row, options)
    try:
        yield pending
    except FILE_ERRORS as error:
        pending.fail(file_error(name, error))
    except BaseException:
        # If another worker has taken the job over, that worker cleans up.
        if run.row.exists():
            clean_up_imports(run.project)
        raise
    else:
        finish_import(pending.row)


def totals(imports: Sequence[Import]) -> dict[str, Any]:
    """What the files added together, with the number of things set aside."""
    names = (*AddedCounts.__struct_fields__, "set_aside")
    counts = {name: sum(source.counts.get(name, 0) for source in imports) for name in names}
    return counts | {"errors": [source.error for source in imports if source.error]}
