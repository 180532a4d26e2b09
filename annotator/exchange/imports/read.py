"""Step 3 of an import: read a file into records. Readers give places within a file, and this adds the file's name."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from annotator.exchange import formats
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.recognise import RecognisedFile
from ml.errors import InputError

# What a broken or unreadable file raises. It fails that file alone.
FILE_ERRORS = (InputError, OSError)


def ignore(item: object) -> None:
    """A callback for a reading that stores nothing, and so has no use for progress or for what is set aside."""


def read_records(file: RecognisedFile, set_aside: ReportSetAside = ignore) -> Iterator[Record]:
    if file.source.suggestions and file.format and file.format not in formats.annotations.READERS:
        raise InputError(f"the format {file.format} holds no predictions. Import it without the option --suggestions")
    return formats.read(file.source, set_aside, file.format)


def reporter_for(file: RecognisedFile, set_aside: ReportSetAside) -> ReportSetAside:
    """Passes each item on with the file's name before its place, as in "papers.csv, line 7"."""
    return lambda item: set_aside(_item_in(file, item))


def with_file_name(file: RecognisedFile, records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        record.where = _place_in(file, record.where)
        if record.set_aside:
            record.set_aside = tuple(_item_in(file, item) for item in record.set_aside)
        yield record


def file_error(name: str, error: Exception) -> str:
    return storable(f"{name}: {getattr(error, 'strerror', None) or error}")


def _item_in(file: RecognisedFile, item: SetAside) -> SetAside:
    return replace(item, where=_place_in(file, item.where))


def _place_in(file: RecognisedFile, where: str) -> str:
    return f"{file.source.name}, {where}" if where else file.source.name
