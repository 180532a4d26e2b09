"""Files as checked sentences. Imports, previews and the models' commands all read them this way."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from annotator.corpus.vocabulary import entries_of
from annotator.exchange.delivery import File
from annotator.exchange.options import Options
from annotator.exchange.preparing import Preparer
from annotator.exchange.recipe import Recipe
from annotator.exchange.records import Lose, Record, SetAside
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema, Term
from ml.text.vocabulary import Matcher

Progress = Callable[[float], None]


def ignore(item: object) -> None:
    """For a reading that stores nothing, and so loses nothing."""


class Intake:
    def __init__(self, project: Project | None, options: Options) -> None:
        """With no project there is no vocabulary, and a schema of one mention type."""
        self.options = options
        # With what the files have added to it, if the options let them.
        self.schema = project.schema if project else Schema((Term("mention"),))
        self.vocabulary = entries_of(project) if project else []
        self.matcher = Matcher(self.vocabulary)
        wanted = options.focus or options.per_focus
        self.recipe = Recipe(project, self.matcher, options.per_focus) if project and wanted else None

    def sentences(self, file: File, lose: Lose = ignore, progress: Progress = ignore) -> Iterator[Record]:
        """Those that would go in, each with the file's name in its `where`. `progress` hears of the others too."""
        seen = False

        def on_read(reached: float) -> None:
            nonlocal seen
            seen = True
            progress(reached)

        def placed(item: SetAside) -> SetAside:
            return replace(item, where=file.place(item.where))

        preparer = Preparer(self.schema, self.matcher, self.options, lambda item: lose(placed(item)), on_read)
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
