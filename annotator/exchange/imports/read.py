"""Files as checked sentences. Imports, previews and the models' commands all read them this way."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from annotator.corpus.vocabulary import entries_of
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from annotator.exchange.imports.document_identity import DocumentMatcher
from annotator.exchange.imports.focus_filter import FocusFilter
from annotator.exchange.imports.mark import Preparer
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.recognise import RecognisedFile
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema, SchemaTerm
from ml.text.vocabulary import Matcher, VocabularyEntry

Progress = Callable[[float], None]
# A file as it was read: how far through it each step was, and the sentence that it gave or what it set aside.
Reading = list[tuple[float, Record | None, SetAside | None]]


def ignore(item: object) -> None:
    """For a reading that stores nothing, and so loses nothing."""


class Intake:
    def __init__(
        self, project: Project | None, options: ImportOptions, vocabulary: list[VocabularyEntry] | None = None
    ) -> None:
        """With no project there is no vocabulary, and a schema of one mention type."""
        self.options = options
        # With what the files have added to it, if the options let them.
        self.schema = self._first_schema = project.schema if project else Schema((SchemaTerm("mention"),))
        self.vocabulary = entries_of(project) if project and vocabulary is None else vocabulary or []
        self._matcher = Matcher(self.vocabulary)
        wanted = options.focus or options.per_focus
        self.recipe = FocusFilter(project, self._matcher, options.per_focus) if project and wanted else None
        self._identifier = DocumentMatcher(project)
        # Gives a file's rehearsal, if there has been one.
        self.ahead: Callable[[RecognisedFile], Reading | None] | None = None

    @property
    def extended(self) -> bool:
        return self.schema != self._first_schema

    def sentences(
        self, file: RecognisedFile, set_aside: ReportSetAside = ignore, progress: Progress = ignore
    ) -> Iterator[Record]:
        """Those that would go in, each with the file's name in its `where`. `progress` hears of the others too."""
        return self._identifier.identified(file, self._sentences(file, set_aside, progress))

    def _sentences(self, file: RecognisedFile, set_aside: ReportSetAside, progress: Progress) -> Iterator[Record]:
        reading = self.ahead(file) if self.ahead else None
        if reading is None or self.extended:
            yield from self._read(file, set_aside, progress)
            return
        for reached, record, lost in reading:
            progress(reached)
            if record:
                yield record
            elif lost:
                set_aside(lost)

    def rehearse(self, file: RecognisedFile) -> Reading | None:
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

    def _read(self, file: RecognisedFile, set_aside: ReportSetAside, progress: Progress) -> Iterator[Record]:
        seen = False

        def on_read(reached: float) -> None:
            nonlocal seen
            seen = True
            progress(reached)

        def placed(item: SetAside) -> SetAside:
            return replace(item, where=file.place(item.where))

        preparer = Preparer(self.schema, self._matcher, self.options, lambda item: set_aside(placed(item)), on_read)
        if self.recipe:
            preparer.recipe = self.recipe.refusal
        for record in preparer.prepare(file.read(preparer.set_aside)):
            self.schema = preparer.schema
            record.where = file.place(record.where)
            if record.set_aside:
                record.set_aside = tuple(map(placed, record.set_aside))
            yield record
        if not seen:
            raise InputError("it holds no sentence")

    def all_of(self, file: RecognisedFile, set_aside: ReportSetAside, progress: Progress) -> list[Record]:
        """For a small file. If it is broken, it leaves no trace in the schema, and `lose` hears nothing."""
        schema = self.schema
        lost: list[SetAside] = []
        try:
            records = list(self.sentences(file, lost.append, progress))
        except (InputError, OSError):
            self.schema = schema
            raise
        for item in lost:
            set_aside(item)
        return records
