"""All that came together, sorted into the files to read, their companions, and litter."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange import formats
from annotator.exchange.options import Options
from annotator.exchange.records import Lose, Record, SetAside, Source
from annotator.exchange.sources import Litter, storable
from annotator.exchange.unpacking import Unpacker
from ml.errors import InputError

GLANCE_BYTES = 32 << 20
GLANCE_FILES = 1000
_LITTER = "not data: a hidden file, a link or notes. To import it, give it by itself"


class File(NamedTuple):
    source: Source
    # None if it could not be recognised. Reading it says why.
    format: str | None

    def read(self, lose: Lose) -> Iterator[Record]:
        return formats.read(self.source, lose, self.format)

    def place(self, where: str) -> str:
        return f"{self.source.name}, {where}" if where else self.source.name


def failure(name: str, error: Exception) -> str:
    return storable(f"{name}: {getattr(error, 'strerror', None) or error}")


class Delivery(NamedTuple):
    files: list[File]
    litter: list[SetAside]
    # False if a glance left some files out.
    whole: bool


@contextmanager
def delivered(given: Sequence[Source], options: Options, *, glance: bool = False) -> Iterator[Delivery]:
    """The files can be read inside the block. A glance takes only the first of a great many."""
    with ExitStack() as held:
        unpacker = Unpacker(held, GLANCE_BYTES if glance else None)
        beside: dict[str, Source] = {}
        sources = [replace(each, beside=beside, columns=options.columns) for each in unpacker.unpack(given)]
        beside.update({source.name: source for source in reversed(sources)})
        # Texts last: most are companions by then, which need no recognising.
        taken = sorted(sources, key=lambda each: each.name.endswith(".txt"))[: GLANCE_FILES if glance else None]
        files, companions = _recognised([each for each in taken if not isinstance(each, Litter)], options.format)
        if not files:
            raise InputError(f"{given[0].name}: there is no file there, hidden files and notes aside.")
        places = {id(source): place for place, source in enumerate(sources)}
        files.sort(key=lambda file: places[id(file.source)])
        litter = [each.name for each in sources if isinstance(each, Litter) and each.name not in companions]
        whole = len(taken) == len(sources) and not unpacker.cut
        yield Delivery(files, [SetAside(name, _LITTER) for name in litter], whole)


def _recognised(sources: Sequence[Source], chosen: str | None) -> tuple[list[File], set[str]]:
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
        files.append(File(source, name))
    return [file for file in files if file.source.name not in companions], companions
