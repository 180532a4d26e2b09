"""Reading an import's files ahead of it, in shards. The job still writes each file in its turn, whole or not at all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property

import msgspec

from annotator.exchange.formats import literature
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.read import Intake, Reading, ignore
from annotator.exchange.imports.recognise import RecognisedFile
from annotator.jobs.context import JobContext
from annotator.jobs.shards import ShardProgress, ShardTask, sharded
from annotator.projects.models import Project
from ml.errors import InputError
from ml.text.vocabulary import VocabularyEntry

# A shard takes files until it has so many bytes, or so many files: a few tenths of a second's work.
SHARD_BYTES = 400_000
SHARD_FILES = 200
# A shard is held in memory whole, so the job streams a larger file itself.
MAX_FILE_BYTES = 8 << 20
# None of these reads a file beside its own.
FORMATS = {*literature.READERS, "text", "jsonl"}


class Packed(msgspec.Struct):
    # Its place among the job's files.
    number: int
    name: str
    format: str | None
    size: int
    data: bytes


class Mining(ShardTask):
    """All that the job's own Intake was made from, since terms and labels may change while it runs."""

    project_id: int
    options: ImportOptions
    schema_json: str
    vocabulary: list[VocabularyEntry]
    focus: frozenset[str]
    chosen: set[float] | None

    @cached_property
    def intake(self) -> Intake:
        project = Project.objects.get(pk=self.project_id)
        project.schema_json = self.schema_json
        intake = Intake(project, self.options, self.vocabulary)
        if intake.recipe:
            intake.recipe.focus, intake.recipe.chosen = self.focus, self.chosen
        return intake

    def load(self) -> Intake:
        return self.intake

    def do(self, given: list[Packed], progress: ShardProgress) -> dict[int, Reading]:
        readings = {}
        for done, each in enumerate(given):
            progress(done / len(given))
            file = RecognisedFile(InputFile(each.name, each.data, each.size, columns=self.options.columns), each.format)
            if reading := self.intake.rehearse(file):
                readings[each.number] = reading
        return readings


@contextmanager
def mined(run: JobContext, intake: Intake, files: Sequence[RecognisedFile]) -> Iterator[None]:
    """Inside, the intake finds these files read already, if it asks for them in this order."""
    shards = list(_divided(files))
    if len(shards) < 2:
        yield
        return
    recipe = (intake.recipe.focus, intake.recipe.chosen) if intake.recipe else (frozenset[str](), None)
    work = Mining(run.project.pk, intake.options, run.project.schema_json, intake.vocabulary, *recipe)
    work.intake = intake
    numbers = {id(file): number for number, file in enumerate(files)}
    inputs = ([] if intake.extended else _packed(files, shard) for shard in shards)
    with sharded(run, work, inputs, ignore) as results:
        turns = zip(shards, results, strict=True)
        shard, readings = range(0), dict[int, Reading]()

        def reading_of(file: RecognisedFile) -> Reading | None:
            nonlocal shard, readings
            while numbers[id(file)] >= shard.stop:
                shard, readings = next(turns)
            return readings.pop(numbers[id(file)], None)

        intake.ahead = reading_of
        try:
            yield
        finally:
            intake.ahead = None


def _divided(files: Sequence[RecognisedFile]) -> Iterator[range]:
    start = size = 0
    for stop, file in enumerate(files, 1):
        size += file.source.size
        if size >= SHARD_BYTES or stop - start == SHARD_FILES or stop == len(files):
            yield range(start, stop)
            start, size = stop, 0


def _packed(files: Sequence[RecognisedFile], shard: range) -> list[Packed]:
    packed = []
    for number in shard:
        source, format = files[number]
        if format in FORMATS and source.size <= MAX_FILE_BYTES:
            with suppress(InputError, OSError), source.open() as opened:
                # A gzipped file may be larger than it says.
                if len(data := opened.read(source.size + 1)) == source.size:
                    packed.append(Packed(number, source.name, format, source.size, data))
    return packed
