"""Finding and checking the text file, for formats that keep text and annotations in separate files."""

import posixpath
from codecs import BOM_UTF8
from pathlib import PurePosixPath

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.standoff import RawMention, locate_mentions
from annotator.exchange.formats.records import InputFile
from ml.errors import InputError
from ml.text.decoding import decode


def sibling_path(source: InputFile, path: str) -> str:
    """The name of the file at this path from the source's folder."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.name), path))


def collection_files(source: InputFile, *names: str) -> list[str]:
    """The files of these names in its folder or one above, and the list that our export leaves in a folder."""
    paths = (
        str(folder / name) for folder in PurePosixPath(source.name).parents for name in (*names, ".axonote-export")
    )
    return [path for path in paths if path in source.beside]


def find_companion(source: InputFile, *paths: str) -> str | None:
    """The first of `paths` that came with the file.

    Failing that, the only file in any folder with the first path's name.
    """
    for path in paths:
        if (name := sibling_path(source, path)) in source.beside:
            return name
    wanted = posixpath.basename(paths[0]).casefold()
    alike = [name for name in source.beside if posixpath.basename(name).casefold() == wanted]
    return alike[0] if len(alike) == 1 else None


def text_for(
    source: InputFile, paths: tuple[str, ...], marks: list[RawMention], units: tuple[offsets.OffsetUnit, ...]
) -> tuple[str, tuple[offsets.OffsetUnit, ...]]:
    """The annotated text, and the offset units to try on it. Raises if most mentions do not fit the text."""
    name = find_companion(source, *paths)
    if name is None:
        raise InputError(f"its text, {paths[0]}, is missing. Import the two together, or the folder that holds them")
    data = source.beside[name].data
    text = decode(data, name)
    if data.startswith(BOM_UTF8):
        units += (offsets.after_byte_order_mark,)
    mismatches = [mark for mark, spans in zip(marks, locate_mentions(text, marks, units), strict=True) if not spans]
    if 2 * len(mismatches) > len(marks):
        raise InputError(
            f"{mismatches[0].where}: {len(mismatches)} of {len(marks)} mentions do not match their offsets in {name}. "
            "It is another text, or was changed after it was annotated"
        )
    return text, units
