"""Formats that keep the text in a file of its own."""

import posixpath
from codecs import BOM_UTF8

from annotator.exchange.formats.annotations import offsets
from annotator.exchange.formats.annotations.standoff import Mark, located
from annotator.exchange.records import Source
from ml.errors import InputError
from ml.text.decoding import decode


def near(source: Source, path: str) -> str:
    """The name of the file at this path from the source's folder."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.name), path))


def find(source: Source, *paths: str) -> str | None:
    """The first of these that came with the source, or else the only file anywhere that has the first one's name."""
    for path in paths:
        if (name := near(source, path)) in source.beside:
            return name
    wanted = posixpath.basename(paths[0]).casefold()
    alike = [name for name in source.beside if posixpath.basename(name).casefold() == wanted]
    return alike[0] if len(alike) == 1 else None


def text_for(
    source: Source, paths: tuple[str, ...], marks: list[Mark], units: tuple[offsets.Unit, ...]
) -> tuple[str, tuple[offsets.Unit, ...]]:
    """The text that the marks are on, and the ways in which they may count it."""
    name = find(source, *paths)
    if name is None:
        raise InputError(f"its text, {paths[0]}, is missing. Import the two together, or the folder that holds them")
    data = source.beside[name].data
    text = decode(data, name)
    if data.startswith(BOM_UTF8):
        units += (offsets.after_byte_order_mark,)
    misfits = [mark for mark, spans in zip(marks, located(text, marks, units), strict=True) if not spans]
    if 2 * len(misfits) > len(marks):
        raise InputError(
            f"{misfits[0].where}: {len(misfits)} of {len(marks)} mentions do not match their offsets in {name}. "
            "It is another text, or was changed after it was annotated"
        )
    return text, units
