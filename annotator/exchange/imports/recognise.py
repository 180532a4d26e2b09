"""Step 2 of an import: find each file's format, and sort out the files that are not imported by themselves."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from annotator.exchange import formats
from annotator.exchange.formats.records import InputFile, SetAside
from annotator.exchange.imports.input_files import IgnoredFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.unpack import UnpackedFiles
from ml.errors import InputError

_NOT_DATA = "not data: a hidden file, a link or notes. To import it, give it by itself"


class RecognisedFile(NamedTuple):
    source: InputFile
    # None if the format was not recognised. Reading the file then raises an error that says why.
    format: str | None


class RecognisedFiles(NamedTuple):
    # Without companion files, such as the .txt of a brat .ann, which their main file's reader opens.
    files: list[RecognisedFile]
    ignored: list[SetAside]
    # False if a preview's limits left some files out.
    complete: bool


def recognise(
    unpacked: UnpackedFiles, options: ImportOptions, max_files: int | None = None, *, whole_documents: bool = False
) -> RecognisedFiles:
    beside: dict[str, InputFile] = {}
    sources = [
        replace(
            each, beside=beside, columns=options.columns, suggestions=options.source, whole_documents=whole_documents
        )
        for each in unpacked.files
    ]
    beside.update({source.name: source for source in reversed(sources)})
    # Text files come last. By then most are known to be companions, which need no recognising.
    taken = sorted(sources, key=lambda each: each.name.endswith(".txt"))[:max_files]
    files, companions = _with_formats([each for each in taken if not isinstance(each, IgnoredFile)], options.format)
    if not files:
        raise InputError(f"{unpacked.name}: there is no file there, hidden files and notes aside.")
    positions = {id(source): position for position, source in enumerate(sources)}
    files.sort(key=lambda file: positions[id(file.source)])
    ignored = [each.name for each in sources if isinstance(each, IgnoredFile) and each.name not in companions]
    complete = unpacked.complete and len(taken) == len(sources)
    return RecognisedFiles(files, [SetAside(name, _NOT_DATA) for name in ignored], complete)


def _with_formats(sources: Sequence[InputFile], chosen: str | None) -> tuple[list[RecognisedFile], set[str]]:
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
