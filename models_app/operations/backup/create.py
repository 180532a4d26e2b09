"""Making a backup while people work."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
from django.core.files.storage import default_storage
from django.db.models import Model
from django.utils import timezone

from ml.errors import InputError
from models_app.operations.backup import archive as layout
from models_app.operations.backup import source_checks
from models_app.operations.backup.archive import Manifest, ReportProgress, TableManifest, write_entry
from models_app.operations.backup.atomic_file import atomic_write
from models_app.operations.backup.database import applied_migrations, has_data, known_migrations, models_at, snapshot
from models_app.operations.backup.table_dump import columns_of, dump_rows, last_id
from models_app.operations.stored_files import needed_paths


def back_up(path: Path, report: ReportProgress, *, allow_missing: bool = False) -> Manifest:
    """Backs up the database at whatever migration it is, so that this works after an upgrade and before `migrate`."""
    path = path.resolve()
    _check_target(path)
    source_checks.check_variables()
    migrations = applied_migrations()
    if migrations - known_migrations():
        raise InputError("A newer version of Axonote has migrated this database. Back it up with that version.")
    if not has_data():
        # Most likely a scheduled run without its variables, which must not replace a good backup.
        raise InputError("The database holds nothing to back up. Are AXONOTE_HOME and DATABASE_URL set as for `serve`?")
    models = models_at(migrations)
    # The fastest compression level, since the database snapshot is held open meanwhile.
    with (
        atomic_write(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        # Stored files never change, so most can be copied before the snapshot. That leaves little time for a file that
        # the snapshot needs to be pruned before it is copied.
        copied = _write_files(archive, needed_paths(models.values()), report)
        with snapshot():
            created = timezone.now()
            if applied_migrations() != migrations:
                raise InputError("The database was migrated while this ran. Run it again.")
            needed = needed_paths(models.values())
            copied |= _write_files(archive, needed - copied.keys(), report)
            tables = {}
            for done, (name, model) in enumerate(models.items()):
                report("Copying the tables", done, len(models))
                tables[name] = _write_table(archive, model)
        files = {name: copied[name] for name in sorted(needed & copied.keys())}
        missing = sorted(needed - files.keys())
        manifest = Manifest(
            layout.FORMAT, created, sorted(migrations), tables, files, missing, source_checks.current_source()
        )
        if earlier := layout.manifest_of(path):
            source_checks.check_database(manifest, earlier, path)
        if missing and not allow_missing:
            # Asks the database again: a file that was pruned during the backup is no longer needed, and so is not lost.
            source_checks.check_files(manifest, earlier, needed_paths(models.values()).intersection(missing))
        archive.writestr(layout.MANIFEST, msgspec.json.encode(manifest))
    return manifest


def _check_target(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name, such as {path / 'axonote-backup.zip'}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and layout.is_backup(path)):
        raise InputError(f"{path} is not an Axonote backup, so it was not replaced. Give another name.")


def _write_files(archive: zipfile.ZipFile, paths: set[str], report: ReportProgress) -> dict[str, str]:
    """Returns the checksum of each file that still exists."""
    sums = {}
    for done, path in enumerate(sorted(paths)):
        report("Copying the files", done, len(paths))
        if sha256 := _write_file(archive, path):
            sums[path] = sha256
    return sums


def _write_file(archive: zipfile.ZipFile, path: str) -> str | None:
    try:
        with default_storage.open(path) as file:
            # A bare ZipInfo is not compressed: most of these bytes are weights, which hardly shrink.
            return write_entry(archive, zipfile.ZipInfo(layout.file_entry(path)), layout.blocks_of(file))
    except Exception:
        # Each storage has an error of its own for a file that went while it was read.
        if default_storage.exists(path):
            raise
        return None


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> TableManifest:
    table = TableManifest(columns_of(model), 0, last_id(model), "")

    def counting() -> Iterator[bytes]:
        for lines in dump_rows(model):
            table.rows += lines.count(b"\n")
            yield lines

    table.sha256 = write_entry(archive, layout.table_entry(model._meta.db_table), counting())
    return table
