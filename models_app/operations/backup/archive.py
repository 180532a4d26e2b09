"""The backup file: a zip of tables, stored files, and a manifest that gives the checksum of each."""

import hashlib
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from ml.errors import InputError

MANIFEST = "axonote-backup.json"
# Rises only if the zip's own layout changes. The manifest's `migrations` give the layout of the tables.
FORMAT = 1
BLOCK_BYTES = 1 << 20

ReportProgress = Callable[[str, float, float], None]
MigrationKey = tuple[str, str]

# What zipfile raises depends on which byte is wrong.
_CORRUPTION_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class TableManifest(msgspec.Struct):
    columns: list[str]
    rows: int
    # The highest id that was ever given out, so that a deleted row's id is not used again.
    last_id: int | None
    sha256: str


class BackupSource(msgspec.Struct, frozen=True):
    """Where a backup was taken from, in words for a message. Both are empty in a backup of version 0.1.0."""

    database: str = ""
    storage: str = ""


class Manifest(msgspec.Struct):
    format: int
    created: datetime
    migrations: list[MigrationKey]
    tables: dict[str, TableManifest]
    # The SHA-256 of each, by its path in storage.
    files: dict[str, str]
    # Files that rows refer to, and that storage did not have.
    missing: list[str]
    source: BackupSource = BackupSource()

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


class _Format(msgspec.Struct):
    format: int


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_entry(path: str) -> str:
    return f"files/{path}"


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK_BYTES), b"")


def checksum(file: IO[bytes]) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def write_entry(archive: zipfile.ZipFile, entry: str | zipfile.ZipInfo, blocks: Iterable[bytes]) -> str:
    """Returns the checksum."""
    digest = hashlib.sha256()
    with archive.open(entry, "w", force_zip64=True) as target:
        for block in blocks:
            digest.update(block)
            target.write(block)
    return digest.hexdigest()


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except _CORRUPTION_ERRORS:
        return False


def manifest_of(path: Path) -> Manifest | None:
    """Reads the manifest without checking the rest of the file. None if this version cannot read one."""
    try:
        with zipfile.ZipFile(path) as archive:
            return msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    except (*_CORRUPTION_ERRORS, msgspec.DecodeError):
        return None


def too_new_error(path: Path) -> InputError:
    return InputError(f"{path} was made by a newer version of Axonote. Upgrade, then restore it.")


@contextmanager
def open_verified(path: Path, report: ReportProgress) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Opens a backup, once every byte of it has been checked."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the file that `axonote backup` wrote.")
    with path.open("rb") as file:
        if not is_backup(path):
            raise InputError(f"{path} is not an Axonote backup, or it has been cut short or damaged.")
        with zipfile.ZipFile(file) as archive:
            try:
                manifest = _check(archive, path, report)
            except InputError:
                raise
            except (*_CORRUPTION_ERRORS, msgspec.DecodeError) as error:
                raise InputError(f"{path} is damaged, so nothing was restored: {error}") from None
            yield archive, manifest


def _check(archive: zipfile.ZipFile, path: Path, report: ReportProgress) -> Manifest:
    text = archive.read(MANIFEST)
    if msgspec.json.decode(text, type=_Format).format > FORMAT:
        raise too_new_error(path)
    manifest = msgspec.json.decode(text, type=Manifest)
    for stored in map(PurePosixPath, manifest.files):
        if stored.is_absolute() or ".." in stored.parts:
            raise ValueError(f"{stored} lies outside the storage")
    sums = {table_entry(name): table.sha256 for name, table in manifest.tables.items()}
    sums |= {file_entry(name): sha256 for name, sha256 in manifest.files.items()}
    for done, (name, sha256) in enumerate(sums.items()):
        report("Checking the backup", done, len(sums))
        with archive.open(name) as entry:
            if checksum(entry) != sha256:
                raise ValueError(f"the checksum of {name} is wrong")
    return manifest
