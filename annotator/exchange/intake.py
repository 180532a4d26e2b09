"""Files as checked sentences. Imports, previews and the models' commands all read them this way."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from annotator.corpus.vocabulary import entries_of
from annotator.exchange.delivery import File
from annotator.exchange.identity import Identifier
from annotator.exchange.options import Options
from annotator.exchange.preparing import Preparer
from annotator.exchange.recipe import Recipe
from annotator.exchange.records import Lose, Record, SetAside
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema, Term
from ml.text.vocabulary import Entry, Matcher

Progress = Callable[[float], None]
# A file as it was read: how far through it each step was, and the sentence that it gave or what it set aside.
Reading = list[tuple[float, Record | None, SetAside | None]]


def ignore(item: object) -> None:
    """For a reading that stores nothing, and so loses nothing."""


class Intake:
    def __init__(self, project: Project | None, options: Options, vocabulary: list[Entry] | None = None) -> None:
        """With no project there is no vocabulary, and a schema of one mention type."""
        self.options = options
        # With what the files have added to it, if the options let them.
        self.schema = self._first_schema = project.schema if project else Schema((Term("mention"),))
        self.vocabulary = entries_of(project) if project and vocabulary is None else vocabulary or []
        self._matcher = Matcher(self.vocabulary)
        wanted = options.focus or options.per_focus
        self.recipe = Recipe(project, self._matcher, options.per_focus) if project and wanted else None
        self._identifier = Identifier(project)
        # Gives a file's rehearsal, if there has been one.
        self.ahead: Callable[[File], Reading | None] | None = None

    @property
    def extended(self) -> bool:
        return self.schema != self._first_schema

    def sentences(self, file: File, lose: Lose = ignore, progress: Progress = ignore) -> Iterator[Record]:
        """Those that would go in, each with the file's name in its `where`. `progress` hears of the others too."""
        return self._identifier.identified(file, self._sentences(file, lose, progress))

    def _sentences(self, file: File, lose: Lose, progress: Progress) -> Iterator[Record]:
        reading = self.ahead(file) if self.ahead else None
        if reading is None or self.extended:
            yield from self._read(file, lose, progress)
            return
        for reached, record, lost in reading:
            progress(reached)
            if record:
                yield record
            elif lost:
                lose(lost)

    def rehearse(self, file: File) -> Reading | None:
        """Out of turn, and with no effect. None if the file fails or extends the schema: its turn will show how."""
        reading: Reading = []
        reached = 0.0

        def progress(share: float) -> None:
            nonlocal reached
            reached = share

        schema, self.schema = self.schema, self._first_schema
        try:
            for record in self._read(file, lambda item: reading.append((reached, None, item)), progress):
                if self.extended:
                    return None
                reading.append((reached, record, None))
        except Exception:
            return None
        finally:
            self.schema = schema
        return reading

    def _read(self, file: File, lose: Lose, progress: Progress) -> Iterator[Record]:
        seen = False

        def on_read(reached: float) -> None:
            nonlocal seen
            seen = True
            progress(reached)

        def placed(item: SetAside) -> SetAside:
            return replace(item, where=file.place(item.where))

        preparer = Preparer(self.schema, self._matcher, self.options, lambda item: lose(placed(item)), on_read)
        if self.recipe:
            preparer.recipe = self.recipe.refusal
        for record in preparer.prepare(file.read(preparer.lose)):
            self.schema = preparer.schema
            record.where = file.place(record.where)
            if record.set_aside:
                record.set_aside = tuple(map(placed, record.set_aside))
            yield record
        if not seen:
            raise InputError("it holds no sentence")

    def all_of(self, file: File, lose: Lose, progress: Progress) -> list[Record]:
        """For a small file. If it is broken, it leaves no trace in the schema, and `lose` hears nothing."""
        schema = self.schema
        lost: list[SetAside] = []
        try:
            records = list(self.sentences(file, lost.append, progress))
        except (InputError, OSError):
            self.schema = schema
            raise
        for item in lost:
            lose(item)
        return records
