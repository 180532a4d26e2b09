"""An import from start to end. Each step has a module of its name:

1. unpack: archives become files.
2. recognise: each file gets a format.
3. read: a file becomes records, which are sentences or running text.
4. split: running text becomes sentences, or in a document project abstracts and sections.
5. mark: sentences get the vocabulary's mentions, and are checked and filtered.
6. store: each document's text and the pool's sentences become rows, which are published together.

Steps 3 to 6 are a stream, so a large file is never in memory whole.
"""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate

from annotator.core.chunks import chunks
from annotator.corpus.models import Import
from annotator.curation.queue.reranking import request_first_ranking
from annotator.exchange.formats.annotations import brat
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.imports.cleanup import clean_up_imports
from annotator.exchange.imports.document_identity import DocumentMatcher
from annotator.exchange.imports.mark import Marker
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.parts import by_document
from annotator.exchange.imports.read import FILE_ERRORS, ignore, read_records, reporter_for, with_file_name
from annotator.exchange.imports.recognise import RecognisedFile, recognise
from annotator.exchange.imports.schema_extension import extended_schema
from annotator.exchange.imports.split import Progress, split_records
from annotator.exchange.imports.store import FileBatch, PendingImport, file_batches, pending_import
from annotator.exchange.imports.stored_copies import on_stored_copies
from annotator.exchange.imports.unpack import unpack
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.errors import InputError


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """An import makes millions of small objects and hardly a cycle, yet looking for cycles took a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_rare_garbage_collection()
def import_files(
    run: JobContext,
    given: Sequence[InputFile],
    options: ImportOptions,
    *,
    already_set_aside: Sequence[SetAside] = (),
    batch_name: str = "",
) -> list[Import]:
    """A broken file gets an `Import` with an `error`, and the others still go in.

    With `batch_name`, all the files share one `Import` of that name. They must be small.
    """
    # The import that this one waited for may have extended the schema.
    run.project.refresh_from_db()
    clean_up_imports(run.project)
    pipeline = SentencePipeline(run.project, options)
    run.progress("Opening the files")
    with unpack(given) as unpacked:
        files, ignored, _ = recognise(unpacked, options, whole_documents=run.project.schema.whole_documents)
        for number, file in enumerate(files[1:] if options.exhaustive else (), 1):
            pipeline.scan_relations(file, _file_progress(run, "Finding the related pairs", number, len(files)))
        _draw_sample(run, pipeline, files)
        batches = [FileBatch(batch_name, files)] if batch_name else file_batches(files)
        _store_batches(run, pipeline, batches, [*already_set_aside, *ignored])
    request_first_ranking(run.project)
    return list(run.job.imports.order_by("position", "pk"))


class SentencePipeline:
    """Steps 3 to 5, which write nothing. Previews and the models' commands read files through it too."""

    def __init__(self, project: Project | None, options: ImportOptions) -> None:
        self.options = options
        self.marker = Marker(project, options)
        self._project = project
        self._documents = DocumentMatcher(project)
        self._scanned: set[int] = set()

    def sentences(
        self,
        file: RecognisedFile,
        set_aside: ReportSetAside = ignore,
        progress: Progress = ignore,
        *,
        with_parts: bool = False,
    ) -> Iterator[Record]:
        """The file's sentences that would go in, each with the name that its document has in the project.

        `with_parts` adds the documents' texts, as `PartRecord`s.
        """
        set_aside, schema = reporter_for(file, set_aside), self.marker.schema
        try:
            if self.options.extend_schema and file.format == "brat":
                self._add_configuration(file, set_aside)
            records: Iterable[Record] = read_records(file, set_aside)
            if self.options.exhaustive and id(file) not in self._scanned:
                records = list(records)
                self._collect_relations(file, records, ignore)
            sentences = split_records(file, records, progress, with_parts=with_parts)
            marked = self.marker.mark(sentences, set_aside)
            named = self._documents.identified(file, with_file_name(file, marked))
            project = self._project if with_parts and schema.whole_documents else None
            yield from on_stored_copies(project, named) if project else named
        except FILE_ERRORS:
            # A broken file adds no label or type.
            self.marker.schema = schema
            raise

    def _add_configuration(self, file: RecognisedFile, set_aside: ReportSetAside) -> None:
        """Adds what brat's annotation.conf declares. If it cannot be used, the names in the file still are."""
        before = self.marker.schema
        try:
            if found := brat.configuration_of(file.source):
                self.marker.schema = extended_schema(before, found.schema)
        except InputError as error:
            set_aside(SetAside("", f"its annotation.conf is not used: {error}"))
            return
        for name in found.left_out if found and self.marker.schema is not before else ():
            set_aside(SetAside("", f"an entry of annotation.conf cannot join two mentions, and so is no label: {name}"))

    def scan_relations(self, file: RecognisedFile, progress: Progress) -> None:
        """For --exhaustive, call this first for all files but the first. `RelatedPairs` says why.

        It costs a second reading, which the first file is spared by being held in memory in its turn.
        """
        self._scanned.add(id(file))
        with suppress(*FILE_ERRORS):
            self._collect_relations(file, read_records(file), progress)

    def _collect_relations(self, file: RecognisedFile, records: Iterable[Record], progress: Progress) -> None:
        for group in by_document(records):
            progress(group[0].reached)
            if any(record.annotations for record in group):
                for _, sentence in split_records(file, group, ignore):
                    self.marker.related.collect(sentence, self.marker.schema)


def _draw_sample(run: JobContext, pipeline: SentencePipeline, files: Sequence[RecognisedFile]) -> None:
    """For --per-focus: a first reading of all the files, so that the last sentence has the same chance as the first."""
    if (focus_filter := pipeline.marker.focus_filter) and pipeline.marker.filters.per_focus:
        for number, file in enumerate(files):
            pipeline.marker.schema = run.project.schema
            with suppress(*FILE_ERRORS):
                progress = _file_progress(run, "Drawing the sample", number, len(files))
                focus_filter.consider(pipeline.sentences(file, progress=progress))
        focus_filter.choose()


def _store_batches(
    run: JobContext, pipeline: SentencePipeline, batches: Sequence[FileBatch], general: Sequence[SetAside]
) -> None:
    """`general` was set aside from the job as a whole, and is listed with the first batch that goes in."""
    # A job that starts again, after a crash, skips the batches that it has finished.
    finished = set(run.job.imports.values_list("position", flat=True))
    listed = run.job.imports.filter(published=True).exists()
    *starts, total = accumulate((len(batch.files) for batch in batches), initial=0)
    for position, (batch, start) in enumerate(zip(batches, starts, strict=True)):
        if position in finished:
            continue
        pipeline.marker.schema = run.project.schema
        with pending_import(run, batch.name, position, pipeline.options, pipeline.marker.filters) as pending:
            for chunk in chunks(_batch_sentences(run, pipeline, batch, pending, start, total)):
                pending.stager.write(chunk, pipeline.marker.schema)
            pending.publish(pipeline.marker.schema, () if listed else general)
            listed = True


def _batch_sentences(
    run: JobContext, pipeline: SentencePipeline, batch: FileBatch, pending: PendingImport, start: int, total: int
) -> Iterator[Record]:
    for number, file in enumerate(batch.files, start):
        progress = _file_progress(run, f"Importing {batch.name}", number, total)
        progress(0)
        if len(batch.files) == 1:
            yield from pipeline.sentences(file, pending.set_aside, progress, with_parts=True)
        else:
            # A small file is read whole before any of it is staged, so that a broken one does not fail its batch.
            set_aside: list[SetAside] = []
            try:
                sentences = list(pipeline.sentences(file, set_aside.append, progress, with_parts=True))
            except FILE_ERRORS as error:
                pending.skip_file(file.source.name, error)
            else:
                for item in set_aside:
                    pending.set_aside(item)
                yield from sentences
        progress(1)


def _file_progress(run: JobContext, stage: str, files_done: int, total: int) -> Progress:
    """The job has one progress bar, with an equal part for each file."""
    return lambda reached: run.progress(stage, files_done + reached, total)
