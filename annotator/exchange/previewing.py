"""What an import would do, from the start of its files. It writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from annotator.corpus.models import Import
from annotator.curation.display import Shown, show
from annotator.exchange.annotators import TrialAnnotators, overruling
from annotator.exchange.delivery import File, delivered, failure
from annotator.exchange.formats import TABLES
from annotator.exchange.formats.literature.tables import columns_of, guess_columns
from annotator.exchange.intake import Intake
from annotator.exchange.leftovers import kind_of, title_of
from annotator.exchange.options import Options
from annotator.exchange.preparing import UNATTRIBUTED
from annotator.exchange.records import Record, SetAside, Source
from annotator.exchange.sources import storable
from annotator.exchange.staging import Counts, Stager
from annotator.jobs.run import Run
from ml.errors import InputError
from ml.markup import Markup
from ml.schema import Schema

MOST_READ = 3000
SHOWN = 8


class Sample(msgspec.Struct):
    document: str
    title: str
    shown: Shown


class Reason(msgspec.Struct):
    kind: str
    count: int
    example: SetAside

    @property
    def particulars(self) -> str:
        return self.example.why.partition(": ")[2]


class Preview(msgspec.Struct):
    # False if the counts are only those of the first `read` sentences.
    whole: bool = True
    read: int = 0
    # Of all the files' bytes, as far as it read; 0 if that is not known.
    share: float = 0
    formats: dict[str, int] = {}
    counts: Counts = msgspec.field(default_factory=Counts)
    samples: list[Sample] = []
    set_aside: int = 0
    reasons: list[Reason] = []
    errors: list[str] = []
    # Some mentions would be finished work if an annotator were named.
    unattributed: bool = False
    # Whose work the new annotations would be, with how many each would get.
    authors: dict[str, int] = {}
    # The annotators that the files name themselves.
    named: list[str] = []
    # What the files would add to the schema.
    new_names: list[str] = []
    # Of the first table: its headers, and the one that would be taken for each role.
    headers: list[str] = []
    guessed: dict[str, str] = {}

    def overrules(self, options: Options) -> bool:
        """Whether the files' own annotators would take the place of the one in these options."""
        return bool(overruling(self.named, options))

    @property
    def estimate(self) -> int:
        """The sentences that all the files would add, to two digits."""
        return int(float(f"{self.counts.sentences / self.share:.2g}")) if self.share else 0


class _Enough(Exception):
    pass


class _Glance:
    """Reads files until it has seen MOST_READ sentences, whether or not they would go in."""

    def __init__(self, run: Run, intake: Intake) -> None:
        self.preview = Preview()
        self.lost: list[SetAside] = []
        self.bytes = 0.0
        self._run = run
        self._intake = intake
        self._reached = 0.0

    def records(self, files: Sequence[File]) -> Iterator[Record]:
        for file in files:
            yield from self._records_of(file)
            if not self.preview.whole:
                return

    def _records_of(self, file: File) -> list[Record]:
        records: list[Record] = []
        schema, lost = self._intake.schema, len(self.lost)
        try:
            # Unlike list(), this keeps those that came before the reading was stopped.
            records.extend(self._intake.sentences(file, self.lost.append, self._count))
        except _Enough:
            self.preview.whole = False
        except (InputError, OSError) as error:
            self.preview.errors.append(failure(file.source.name, error))
            self._intake.schema, self.lost[lost:], records = schema, [], []
        self.bytes += file.source.size * (1 if self.preview.whole else self._reached)
        return records

    def _count(self, reached: float) -> None:
        self._reached = reached
        self._run.progress("Reading the first sentences", self.preview.read, MOST_READ)
        if self.preview.read == MOST_READ:
            raise _Enough
        self.preview.read += 1


def preview(run: Run, given: Sequence[Source], options: Options) -> Preview:
    intake = Intake(run.project, options)
    with delivered(given, options, glance=True) as delivery:
        if intake.recipe and options.per_focus:
            intake.recipe.consider(_Glance(run, intake).records(delivery.files))
            intake.recipe.choose()
        glance = _Glance(run, intake)
        records, result = list(glance.records(delivery.files)), glance.preview
        _add_columns(result, delivery.files)
    result.whole &= delivery.whole
    result.formats = Counter(file.format for file in delivery.files if file.format)
    if delivery.whole and not options.per_focus:
        result.share = glance.bytes / max(sum(file.source.size for file in delivery.files), 1)
    annotators = TrialAnnotators(run, options)
    stager = Stager(run, Import(pk=0), annotators, glance.lost.append)
    stager.weigh(records, intake.schema)
    result.counts = stager.counts
    result.authors, result.named = dict(stager.authors), sorted(annotators.named)
    result.samples = [_sample(record, intake.schema) for record in records[:SHOWN]]
    known = {*run.project.schema.type_names, *run.project.schema.label_names}
    result.new_names = [name for name in (*intake.schema.type_names, *intake.schema.label_names) if name not in known]
    _add_reasons(result, [*glance.lost, *annotators.notes(), *delivery.litter])
    return result


def _sample(record: Record, schema: Schema) -> Sample:
    markup = record.works[0].markup if record.works else Markup(record.mentions or ())
    return Sample(record.document, record.title, show(record.text, markup, schema))


def _add_reasons(result: Preview, lost: Sequence[SetAside]) -> None:
    kinds = defaultdict(list)
    for item in lost:
        kinds[kind_of(item.why)].append(item)
    result.set_aside = sum(item.count for item in lost)
    result.unattributed = any(item.why == UNATTRIBUTED for item in lost)
    result.reasons = sorted(map(_reason, kinds.values()), key=lambda reason: -reason.count)[:SHOWN]


def _reason(items: Sequence[SetAside]) -> Reason:
    whys = [storable(item.why) for item in items]
    first = SetAside(storable(items[0].where), whys[0])
    return Reason(title_of(min(whys), max(whys)), sum(item.count for item in items), first)


def _add_columns(result: Preview, files: Sequence[File]) -> None:
    """A table whose columns cannot be told has its error in the preview already."""
    if table := next((file.source for file in files if file.format in TABLES), None):
        with suppress(InputError, OSError):
            result.headers = [storable(header) for header in columns_of(table)]
            result.guessed = dict(guess_columns(table))
