"""Step 1 of an import: open gzip, zip and tar files, within the limits on size.

Archives are known by their content, not their names. No member is ever written to disk under its own name.
"""

import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, NoReturn

from annotator.exchange.formats.limits import (
    ANY_RATIO_BYTES,
    MAX_NESTING,
    MAX_PACKING_RATIO,
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    MAX_WHOLE_BYTES,
)
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.input_files import IgnoredFile, check_file_count, is_ignored, open_path, storable
from annotator.exchange.imports.zip_sizes import check_declared_size
from ml.errors import InputError

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_TOO_LARGE = f"An import can unpack to {MAX_UNPACKED_BYTES >> 30} GB at most. Import it in parts."
_RATIO_TOO_HIGH = (
    f"It unpacks to over {MAX_PACKING_RATIO} times its size, which real text does not, and an import can unpack to "
    f"{MAX_UNPACKED_BYTES >> 30} GB at most. If the file is sound, unpack it first."
)
_BUFFER = 1 << 16
# For the other methods, bzip2 and LZMA, zipfile puts no limit on the size of one unpacked piece.
_STREAMED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# tarfile reads a header's long name or attributes whole, so their size needs a limit.
_MAX_TAR_HEADER = 1 << 20
# The column and row of a cell that is not empty.
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")


class UnpackedFiles(NamedTuple):
    # The name of the first file that was given, for messages.
    name: str
    files: list[InputFile]
    # False if `max_bytes` left some files of a tar archive out.
    complete: bool


@contextmanager
def unpack(given: Sequence[InputFile], max_bytes: int | None = None) -> Iterator[UnpackedFiles]:
    """Replaces each archive with its files, which can be read until the block ends."""
    with ExitStack() as held:
        unpacker = _Unpacker(held, max_bytes)
        files = unpacker.unpack(given)
        yield UnpackedFiles(given[0].name, files, not unpacker.truncated)


class _Stream(io.RawIOBase):
    """A stream of unpacked bytes. A damaged archive, or too many bytes, raises InputError."""

    def __init__(self, opener: Callable[[ExitStack], Any]) -> None:
        self._held = ExitStack()
        with _damage_as_input_error():
            self._file = self._held.enter_context(opener(self._held))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _damage_as_input_error():
            return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        with _damage_as_input_error():
            count = self._file.readinto(buffer)
        if self._file.tell() > MAX_UNPACKED_BYTES:
            raise InputError(_TOO_LARGE)
        return count

    def close(self) -> None:
        self._held.close()
        super().close()


@contextmanager
def _damage_as_input_error() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"the archive is damaged or cut short ({error}). Download or pack it again") from None
    except NotImplementedError as error:
        raise InputError(f"it cannot be unpacked ({error}). Pack it again as an ordinary zip") from None


def _streamed(opener: Callable[[ExitStack], Any]) -> Callable[[], IO[bytes]]:
    return lambda: io.BufferedReader(_Stream(opener), _BUFFER)


def _refuse(why: str) -> NoReturn:
    raise InputError(why)


class _LimitExceeded(Exception):
    """Unlike a damaged archive, this stops the whole import."""


def _check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(ANY_RATIO_BYTES, MAX_PACKING_RATIO * packed):
        raise _LimitExceeded(_RATIO_TOO_HIGH)


class _TarEntry(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """The method that tarfile's source tells subclasses to override."""
        if not self.isfile() and self.size > _MAX_TAR_HEADER:
            raise tarfile.ReadError("a header is too long")
        return super()._proc_member(archive)  # type: ignore[misc]


class _Unpacker:
    def __init__(self, held: ExitStack, max_bytes: int | None = None) -> None:
        # Set if a tar file had more than `max_bytes`.
        self.truncated = False
        self._held = held
        self._max_bytes = max_bytes
        self._bytes = 0
        # For the given file that is being unpacked: its packed size, and the value of `_bytes` before it.
        self._packed = self._before = 0

    def unpack(self, given: Sequence[InputFile]) -> list[InputFile]:
        files: list[InputFile] = []
        for source in given:
            try:
                for file in self._files_of(source, 0):
                    files.append(file)
                    check_file_count(len(files))
            except _LimitExceeded as error:
                raise InputError(f"{source.name}: {error}") from None
        return files

    def _files_of(self, source: InputFile, depth: int) -> Iterator[InputFile]:
        try:
            with _damage_as_input_error():
                members = None if isinstance(source, IgnoredFile) else self._members(source, depth)
            if members is not None and depth == MAX_NESTING:
                raise InputError(f"archives can be packed inside each other {MAX_NESTING} deep at most")
            if members == []:
                raise InputError("the archive is empty")
        except (InputError, OSError) as error:
            # The error is raised when the file is read, so that the other files still go in.
            yield InputFile(source.name, partial(_refuse, getattr(error, "strerror", None) or str(error)))
            return
        if members is None:
            yield source
        for member in members or ():
            yield from self._files_of(member, depth + 1)

    def _members(self, source: InputFile, depth: int) -> list[InputFile] | None:
        with source.open() as file:
            start = file.read(512)
            if depth == 0:
                self._packed, self._before = file.seek(0, os.SEEK_END), self._bytes
        if start.startswith(b"\x1f\x8b"):
            return [self._gunzipped(source)]
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._unzipped(source)
        return self._untarred(source) if start[257:263] in (b"ustar\0", b"ustar ") else None

    def _count(self, size: int) -> int:
        self._bytes += size
        if self._bytes > MAX_UNPACKED_BYTES:
            raise _LimitExceeded(_TOO_LARGE)
        _check_ratio(self._bytes - self._before, self._packed)
        return size

    def _gunzipped(self, source: InputFile) -> InputFile:
        content = _streamed(lambda held: gzip.GzipFile(fileobj=held.enter_context(source.open())))
        name = re.sub(r"\.gz(ip)?$", "", source.name, flags=re.IGNORECASE)
        with content() as file:
            is_tar = file.read(262).endswith(b"ustar")
        # A tar file's members are counted one by one.
        return InputFile(name, content, 0 if is_tar else self._gunzipped_size(source))

    def _gunzipped_size(self, source: InputFile) -> int:
        """Unpacks the file to measure it. The size in a gzip trailer covers only the last block, and wraps at 4 GB."""
        size = 0
        # Damage is reported later, when the file is read.
        with source.open() as packed, gzip.GzipFile(fileobj=packed) as file, suppress(*_DAMAGE):
            while block := file.read(_BUFFER):
                size += self._count(len(block))
                _check_ratio(size, packed.tell())
                if self._max_bytes and size > self._max_bytes:
                    return max(size, size * source.size // packed.tell())
        return size

    def _unzipped(self, source: InputFile) -> list[InputFile] | None:
        file = self._held.enter_context(source.open())
        if isinstance(getattr(file, "raw", None), _Stream):
            # A zip is read out of order, which is slow inside another archive.
            copy = self._held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(file, copy)
            file = copy
        archive = zipfile.ZipFile(file)
        entries = sorted((each for each in archive.infolist() if not each.is_dir()), key=lambda each: each.filename)
        self._count(sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError("the archive has a password. Unpack it first")
        if {"[Content_Types].xml", "xl/workbook.xml", "mimetype"} & set(archive.namelist()):
            # A spreadsheet or another office file is a zip too, but is read as one file.
            with file:
                _check_workbook(archive)
            return None
        if any(entry.file_size > MAX_WHOLE_BYTES and entry.compress_type not in _STREAMED for entry in entries):
            raise InputError("its kind of compression takes too much memory. Pack it again as an ordinary zip")
        return [
            _member(source, entry.filename, _streamed(partial(_zipped, archive, entry)), entry.file_size)
            for entry in entries
        ]

    def _untarred(self, source: InputFile) -> list[InputFile]:
        """A packed tar file can only be read from the start, so its members are copied out, under numbers."""
        folder = self._held.enter_context(tempfile.TemporaryDirectory(prefix="axonote-"))
        members: list[InputFile] = []
        with source.open() as file, tarfile.open(fileobj=file, mode="r|", tarinfo=_TarEntry) as archive:
            for number, entry in enumerate(archive):
                check_file_count(number)
                if self._max_bytes and members and self._bytes > self._max_bytes:
                    self.truncated = True
                    break
                if entry.isfile() and (content := archive.extractfile(entry)):
                    self._count(entry.size)
                    with (path := Path(folder, str(number))).open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    members.append(_member(source, entry.name, partial(open_path, path), entry.size))
                elif not entry.isdir():
                    members.append(IgnoredFile(storable(f"{source.name}/{entry.name}"), b""))
        return sorted(members, key=lambda member: member.name)


def _zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, held: ExitStack) -> IO[bytes]:
    if entry.compress_type not in _STREAMED:
        check_declared_size(archive, entry)
    return archive.open(entry)


def _member(archive: InputFile, path: str, content: Callable[[], IO[bytes]], size: int) -> InputFile:
    inner = PurePosixPath(path.replace("\\", "/")).as_posix().lstrip("/")
    return (IgnoredFile if is_ignored(inner) else InputFile)(storable(f"{archive.name}/{inner}"), content, size)


def _check_workbook(archive: zipfile.ZipFile) -> None:
    """The spreadsheet library ends the whole process if a workbook does not fit in memory."""
    parts = [entry for entry in archive.infolist() if entry.filename.endswith((".xml", ".rels"))]
    if sum(entry.file_size for entry in parts) > MAX_WHOLE_BYTES:
        raise InputError(f"a spreadsheet can unpack to {MAX_WHOLE_BYTES >> 20} MB at most. Save it as CSV")
    for entry in parts:
        # The spreadsheet library would read all of a part that is larger than it claims.
        check_declared_size(archive, entry)
        _check_extent(archive.read(entry))


def _check_extent(xml: bytes) -> None:
    columns, height = set(), 0
    for cell in _CELL.finditer(xml):
        columns.add(cell[1].decode())
        height = max(height, int(cell[2]))
    last = max(columns, key=_column_number, default="")
    if _column_number(last) * height > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet reaches to column {last} and row {height:,}, which is more than {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cell there, or save the table as CSV"
        )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
