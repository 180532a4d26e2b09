"""Turning the paths that a user gives into `InputFile`s, and marking those that are plainly not data."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from annotator.exchange.formats.limits import MAX_FILES
from annotator.exchange.formats.records import InputFile
from ml.errors import InputError

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/.]|__MACOSX(?:/|$)|~\$)")
_NOTES = re.compile(
    r"(?:[^/]*[_-])?(?:read_?me|licen[cs]e|copying|changelog)(?:[-_.][^/]*)?(?<!\.ann)(?<!\.xml)(?<!\.csv)(?<!\.jsonl)"
    r"|notice(?:\.txt)?|.*\.(?:md|conf|copyright)|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


class IgnoredFile(InputFile, frozen=True):
    """A file in a folder or an archive that is not data.

    A reader may open it as a companion, but it is not imported.
    """


def is_ignored(inner_path: str) -> bool:
    return bool(_HIDDEN.search(inner_path) or _NOTES.fullmatch(inner_path.rpartition("/")[2]))


def check_file_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"One import can take {MAX_FILES:,} files at most. Import them in parts.")


def files_at(paths: Sequence[Path]) -> list[InputFile]:
    """The files at and under these paths. Names are relative to the paths' common folder, so that they are unique."""
    whole = [Path(os.path.normpath(path.absolute())) for path in paths]
    root = Path(os.path.commonpath([path.parent for path in whole]))
    files: list[InputFile] = []
    for given, path in zip(paths, whole, strict=True):
        if not path.exists():
            raise InputError(f"{given}: there is no file there.")
        name, before = path.relative_to(root).as_posix(), len(files)
        for file in _files_in(path, name) if path.is_dir() else [_file(path, name)] if path.is_file() else []:
            files.append(file)
            check_file_count(len(files))
        if all(isinstance(file, IgnoredFile) for file in files[before:]):
            raise InputError(f"{given}: there is no file there, hidden files and notes aside.")
    return files


def _files_in(folder: Path, name: str) -> Iterator[InputFile]:
    for path in sorted(folder.iterdir()):
        inner = f"{name}/{path.name}"
        if path.is_file():
            yield _file(path, inner, IgnoredFile if is_ignored(path.name) else InputFile)
        elif path.is_dir() and not path.is_symlink() and not _HIDDEN.search(path.name):
            yield from _files_in(path, inner)
        else:
            yield IgnoredFile(storable(inner), b"")


def _file(path: Path, name: str, kind: type[InputFile] = InputFile) -> InputFile:
    return kind(storable(name), partial(open_path, path), path.stat().st_size)


def open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def storable(text: str) -> str:
    """Removes NULs and lone surrogates, which a file's name or text may hold and a database cannot."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")
