"""All that came together, sorted into the files to read, their companions, and litter."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange import formats
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.imports.input_files import IgnoredFile, storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.unpack import Unpacker
from ml.errors import InputError

PREVIEW_BYTES = 32 << 20
PREVIEW_FILES = 1000
_LITTER = "not data: a hidden file, a link or notes. To import it, give it by itself"


class RecognisedFile(NamedTuple):
    source: InputFile
    # None if it could not be recognised. Reading it says why.
    format: str | None

    def read(self, set_aside: ReportSetAside) -> Iterator[Record]:
        return formats.read(self.source, set_aside, self.format)

    def place(self, where: str) -> str:
        return f"{self.source.name}, {where}" if where else self.source.name


def file_error(name: str, error: Exception) -> str:
    return storable(f"{name}: {getattr(error, 'strerror', None) or error}")


class Delivery(NamedTuple):
    files: list[RecognisedFile]
    litter: list[SetAside]
    # False if a glance left some files out.
    whole: bool


@contextmanager
def delivered(given: Sequence[InputFile], options: ImportOptions, *, glance: bool = False) -> Iterator[Delivery]:
    """The files can be read inside the block. A glance takes only the first of a great many."""
    with ExitStack() as held:
        unpacker = Unpacker(held, PREVIEW_BYTES if glance else None)
        beside: dict[str, InputFile] = {}
        sources = [replace(each, beside=beside, columns=options.columns) for each in unpacker.unpack(given)]
        beside.update({source.name: source for source in reversed(sources)})
        # Texts last: most are companions by then, which need no recognising.
        taken = sorted(sources, key=lambda each: each.name.endswith(".txt"))[: PREVIEW_FILES if glance else None]
        files, companions = _recognised([each for each in taken if not isinstance(each, IgnoredFile)], options.format)
        if not files:
            raise InputError(f"{given[0].name}: there is no file there, hidden files and notes aside.")
        places = {id(source): place for place, source in enumerate(sources)}
        files.sort(key=lambda file: places[id(file.source)])
        litter = [each.name for each in sources if isinstance(each, IgnoredFile) and each.name not in companions]
        whole = len(taken) == len(sources) and not unpacker.cut
        yield Delivery(files, [SetAside(name, _LITTER) for name in litter], whole)


def _recognised(sources: Sequence[InputFile], chosen: str | None) -> tuple[list[RecognisedFile], set[str]]:
    files = []
    companions: set[str] = set()
    for source in sources:
        if source.name in companions:
            continue
        name = chosen
        # A file that fails here fails again when it is read, unless it turns out to be a companion.
        with suppress(InputError, OSError):
            name = chosen or formats.recognise(source)
            if len(source.beside) > 1 and (not chosen or formats.looks_like(source, chosen)):
                companions.update(set(formats.READERS[name].companions(source)) - {source.name})
        files.append(RecognisedFile(source, name))
    return [file for file in files if file.source.name not in companions], companions
