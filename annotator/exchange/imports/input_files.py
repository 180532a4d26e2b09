"""From the paths that a user names to Sources, with what is plainly not data marked as such."""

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
    """What a folder or an archive holds besides data. A reader may ask for it, but it is not imported."""


def is_ignored(inner_path: str) -> bool:
    return bool(_HIDDEN.search(inner_path) or _NOTES.fullmatch(inner_path.rpartition("/")[2]))


def check_file_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"One import can take {MAX_FILES:,} files at most. Import them in parts.")


def files_at(paths: Sequence[Path]) -> list[InputFile]:
    """Named from the folder that holds all the paths, so that no two have one name."""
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
    """A file's name, or a quotation from it, may hold what no database takes."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")
