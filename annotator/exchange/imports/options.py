"""The choices of an import, which are the same for the page, the command and the API."""

from collections.abc import Iterable, Sequence

import msgspec

from annotator.curation.pool.filters import PoolFilters
from annotator.exchange.formats.records import SPLIT_NAMES
from ml.errors import InputError

COLUMNS = ("text", "document", "title", "year")


class ImportOptions(msgspec.Struct, frozen=True):
    annotator: str = ""
    # Without this, an annotator that the file names takes the place of `annotator`.
    override_annotators: bool = False
    format: str | None = None
    extend_schema: bool = False
    keep_all: bool = False
    # The file's mentions are what curators start from, not anybody's finished work.
    as_pool: bool = False
    # The file lists every relation that there is, so its other pairs are no-relation.
    exhaustive: bool = False
    # For tables: the header of each of COLUMNS that is not left to be guessed, or "" for no column.
    columns: dict[str, str] = {}
    # The filters of Ozyurt et al. 2021. `distinct` always applies to mentions that the vocabulary finds.
    distinct: bool = False
    focus: bool = False
    per_focus: int | None = None
    # The name of the source whose suggestions the files' relations are. They are then nobody's work.
    suggestions: str | None = None
    # One of SPLIT_NAMES, which takes the place of the hash and of any split that the files name.
    split: str | None = None

    def __post_init__(self) -> None:
        self.filters()
        if self.split is not None and self.split not in SPLIT_NAMES:
            raise InputError(f"There is no split {self.split[:40]!r}. The splits are train, validation and test.")
        if self.suggestions is not None:
            # Imported here, since scripts read files with these options and no database.
            from annotator.curation.suggestions.store import check_source_name

            check_source_name(self.suggestions)
            self._refuse_with_suggestions()
        if self.override_annotators and not self.annotator.strip():
            raise InputError("Give a name in the option --annotator, or leave out the option --override-annotators.")

    def filters(self) -> PoolFilters:
        """Raises if they do not go together."""
        return PoolFilters(self.keep_all, self.distinct, self.focus, self.per_focus)

    @property
    def source(self) -> str:
        return (self.suggestions or "").strip()

    def _refuse_with_suggestions(self) -> None:
        clashes = {
            "--annotator": (self.annotator.strip(), "Suggestions are a machine's output, and nobody's work"),
            "--override-annotators": (self.override_annotators, "Suggestions are nobody's work"),
            "--exhaustive": (self.exhaustive, "A pair that a source does not list is suggested as no-relation anyway"),
            "--as-pool": (self.as_pool, "Suggestions keep the files' relations, and their sentences join the pool"),
        }
        for option, (is_given, why) in clashes.items():
            if is_given:
                raise InputError(f"{why}. Leave out either the option {option} or the option --suggestions.")


def describe_columns(roles: Sequence[str]) -> str:
    return f"ROLE=HEADER, or ROLE= for no column, where ROLE is one of {', '.join(roles)}"


def columns_from(choices: Iterable[str], roles: Sequence[str] = COLUMNS) -> dict[str, str]:
    """From choices such as "text=Abstract"."""
    columns = {}
    for choice in choices:
        role, equals, header = (part.strip() for part in choice.partition("="))
        if role.lower() not in roles or not equals:
            raise InputError(f"A column is given as {describe_columns(roles)}.")
        columns[role.lower()] = header
    return columns
