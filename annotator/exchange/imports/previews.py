"""The preview of an import: what it would do, judged from the start of its files. It writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from annotator.corpus.models import Import
from annotator.curation.display import MarkupDisplay, display_markup
from annotator.exchange.formats import TABLES
from annotator.exchange.formats.annotations.attributes import HOW_TO_TAKE_PREDICTIONS
from annotator.exchange.formats.literature.tables import columns_of, guess_columns
from annotator.exchange.formats.records import InputFile, Record, SetAside
from annotator.exchange.imports.annotators import PreviewAnnotators, overriding_names
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.mark import UNATTRIBUTED
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.parts import PartRecord
from annotator.exchange.imports.pipeline import SentencePipeline
from annotator.exchange.imports.read import FILE_ERRORS, file_error
from annotator.exchange.imports.recognise import RecognisedFile, recognise
from annotator.exchange.imports.schema_extension import added_names
from annotator.exchange.imports.set_aside import reason_key, reason_title
from annotator.exchange.imports.staging import AddedCounts, SentenceStager
from annotator.exchange.imports.unpack import unpack
from annotator.jobs.context import JobContext
from ml.markup import Markup
from ml.schema import Schema
from ml.suggestions import NOT_JUDGED

MAX_BYTES_UNPACKED = 32 << 20
MAX_FILES_READ = 1000
MAX_SENTENCES_READ = 3000
SHOWN = 8


class PreviewSentence(msgspec.Struct):
    document: str
    title: str
    shown: MarkupDisplay


class PreviewReason(msgspec.Struct):
    kind: str
    count: int
    example: SetAside

    @property
    def detail(self) -> str:
        return self.example.why.partition(": ")[2]


class ImportPreview(msgspec.Struct):
    # False if the counts are only those of the first `read` sentences.
    whole: bool = True
    read: int = 0
    # The share of all the files' bytes that was read, or 0 if that is not known.
    share: float = 0
    formats: dict[str, int] = {}
    counts: AddedCounts = msgspec.field(default_factory=AddedCounts)
    samples: list[PreviewSentence] = []
    set_aside: int = 0
    reasons: list[PreviewReason] = []
    errors: list[str] = []
    # Some mentions would be finished work if an annotator were named.
    unattributed: bool = False
    # The files hold predictions, which would be kept if their source were named.
    predictions: bool = False
    # Whose work the new annotations would be, and how many each. A list, as PostgreSQL reorders a JSON object.
    authors: list[tuple[str, int]] = []
    # The annotators that the files name themselves.
    named: list[str] = []
    # What the files would add to the schema.
    new_names: list[str] = []
    # The first table's headers, and the header that would be used for each role.
    headers: list[str] = []
    guessed: dict[str, str] = {}

    def overrules(self, options: ImportOptions) -> bool:
        """Whether the files' own annotators would take the place of the one in these options."""
        return bool(overriding_names(self.named, options))

    @property
    def estimate(self) -> int:
        """The sentences that all the files would add, to two digits."""
        return int(float(f"{self.counts.sentences / self.share:.2g}")) if self.share else 0


class _LimitReached(Exception):
    pass


class _PreviewReader:
    """Reads files until it has seen MAX_SENTENCES_READ sentences, whether or not they would go in."""

    def __init__(self, run: JobContext, pipeline: SentencePipeline) -> None:
        self.preview = ImportPreview()
        self.lost: list[SetAside] = []
        self.bytes = 0.0
        self._run = run
        self._pipeline = pipeline
        self._reached = 0.0

    def records(self, files: Sequence[RecognisedFile]) -> Iterator[Record]:
        for file in files:
            yield from self._records_of(file)
            if not self.preview.whole:
                return

    def scan_relations(self, files: Sequence[RecognisedFile]) -> None:
        with suppress(_LimitReached):
            for file in files:
                self._pipeline.scan_relations(file, self._count)

    def _records_of(self, file: RecognisedFile) -> list[Record]:
        records: list[Record] = []
        lost = len(self.lost)
        try:
            # Unlike list(), this keeps those that came before the reading was stopped.
            records.extend(self._pipeline.sentences(file, self.lost.append, self._count, with_parts=True))
        except _LimitReached:
            self.preview.whole = False
        except FILE_ERRORS as error:
            self.preview.errors.append(file_error(file.source.name, error))
            self.lost[lost:], records = [], []
        self.bytes += file.source.size * (1 if self.preview.whole else self._reached)
        return records

    def _count(self, reached: float) -> None:
        self._reached = reached
        self._run.progress("Reading the first texts", self.preview.read, MAX_SENTENCES_READ)
        if self.preview.read == MAX_SENTENCES_READ:
            raise _LimitReached
        self.preview.read += 1


def preview_import(run: JobContext, given: Sequence[InputFile], options: ImportOptions) -> ImportPreview:
    pipeline = SentencePipeline(run.project, options)
    with unpack(given, MAX_BYTES_UNPACKED) as unpacked:
        files, ignored, complete = recognise(
            unpacked, options, MAX_FILES_READ, whole_documents=run.project.schema.whole_documents
        )
        if options.exhaustive:
            _PreviewReader(run, pipeline).scan_relations(files[1:])
        if (focus_filter := pipeline.marker.focus_filter) and pipeline.marker.filters.per_focus:
            focus_filter.consider(_PreviewReader(run, pipeline).records(files))
            focus_filter.choose()
        reader = _PreviewReader(run, pipeline)
        records, result = list(reader.records(files)), reader.preview
        _add_columns(result, files)
    result.whole &= complete
    result.formats = Counter(file.format for file in files if file.format)
    if complete and not pipeline.marker.filters.per_focus:
        result.share = reader.bytes / max(sum(file.source.size for file in files), 1)
    schema = pipeline.marker.schema
    annotators = PreviewAnnotators(run, options)
    stager = SentenceStager(
        run,
        Import(pk=0, filters=msgspec.to_builtins(pipeline.marker.filters)),
        annotators,
        reader.lost.append,
        options.source,
    )
    stager.count(records, schema)
    result.counts = stager.counts
    result.authors, result.named = sorted(stager.authors.items()), sorted(annotators.named)
    units = (record for record in records if not isinstance(record, PartRecord))
    result.samples = [_sample(record, schema) for record in islice(units, SHOWN)]
    result.new_names = added_names(run.project.schema, schema)
    _add_reasons(result, [*reader.lost, *annotators.notes(), *ignored])
    return result


def _sample(record: Record, schema: Schema) -> PreviewSentence:
    markup = record.annotations[0].markup if record.annotations else Markup(record.mentions or ())
    if suggested := record.suggestion:
        markup = Markup(markup.mentions, tuple(each for each in suggested.relations if each.label != NOT_JUDGED))
    return PreviewSentence(record.document, record.title, display_markup(record.text, markup, schema))


def _add_reasons(result: ImportPreview, lost: Sequence[SetAside]) -> None:
    kinds = defaultdict(list)
    for item in lost:
        kinds[reason_key(item.why)].append(item)
    result.set_aside = sum(item.count for item in lost)
    result.unattributed = any(item.why == UNATTRIBUTED for item in lost)
    result.predictions = any(item.why.endswith(HOW_TO_TAKE_PREDICTIONS) for item in lost)
    result.reasons = sorted(map(_reason, kinds.values()), key=lambda reason: -reason.count)[:SHOWN]


def _reason(items: Sequence[SetAside]) -> PreviewReason:
    whys = [storable(item.why) for item in items]
    first = SetAside(storable(items[0].where), whys[0])
    return PreviewReason(reason_title(min(whys), max(whys)), sum(item.count for item in items), first)


def _add_columns(result: ImportPreview, files: Sequence[RecognisedFile]) -> None:
    """Errors are ignored here, since reading the table has put them in the preview already."""
    if table := next((file.source for file in files if file.format in TABLES), None):
        with suppress(*FILE_ERRORS):
            result.headers = [storable(header) for header in columns_of(table)]
            result.guessed = dict(guess_columns(table))
