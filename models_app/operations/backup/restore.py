"""Restoring a backup, in one transaction."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection
from django.db.models import Model
from django.utils import timezone

from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job, Worker
from annotator.jobs.recovery import HUNG_TIMEOUT, requeue_abandoned
from ml.errors import InputError
from models_app.operations.backup import database, sqlite_copies
from models_app.operations.backup.archive import (
    BLOCK_BYTES,
    Manifest,
    ReportProgress,
    checksum,
    file_entry,
    open_verified,
    table_entry,
    too_new_error,
)
from models_app.operations.backup.restore_lock import RUNNING, restore_lock
from models_app.operations.backup.source_checks import record_variables
from models_app.operations.backup.table_dump import columns_of, load_rows, set_last_id
from models_app.prediction.language_model.runs import stop_restored_runs


def restore(path: Path, report: ReportProgress, note: Callable[[str], None], *, overwrite: bool = False) -> Manifest:
    with open_verified(path, report) as (archive, manifest), restore_lock():
        models = _models_of(path, manifest)
        _check_can_replace_database(note, overwrite=overwrite)
        with restored_files(archive, manifest, report), database.rebuilt_tables(manifest.migrations):
            load_tables(archive, manifest, models, report)
            report("Migrating to this version", 0, 0)
            database.migrate_to(database.known_migrations())
            emit_post_migrate_signal(0, False, connection.alias)
            stop_restored_runs()
            _requeue_running_jobs()
    record_variables()
    return manifest


def _models_of(path: Path, manifest: Manifest) -> dict[str, type[Model]]:
    if set(manifest.migrations) - database.known_migrations():
        raise too_new_error(path)
    models = database.models_at(manifest.migrations)
    expected = {name: set(columns_of(model)) for name, model in models.items()}
    if not models or expected != {name: set(table.columns) for name, table in manifest.tables.items()}:
        raise InputError(f"{path} is damaged, so nothing was restored: what it holds does not fit its migrations.")
    return models


def _check_can_replace_database(note: Callable[[str], None], *, overwrite: bool) -> None:
    if sqlite_copies.is_damaged():
        if not overwrite:
            raise InputError("The database here is damaged. Add --overwrite to set it aside and restore the backup.")
        note(f"The damaged database is now {sqlite_copies.set_damaged_aside()}.")
    if database.applied_migrations() - database.known_migrations():
        raise InputError(
            "Nothing was restored: a newer version of Axonote has migrated this database, and this version cannot "
            "tell its tables from your own. Restore into a new home or an empty database."
        )
    # Running workers would go on with the old data's jobs, and prune the restored files.
    if (
        Worker._meta.db_table in database.own_tables()
        and Worker.objects.filter(seen__gt=timezone.now() - HEARTBEAT_TIMEOUT).exists()
    ):
        raise InputError(RUNNING)
    if not database.has_data():
        return
    if not overwrite:
        raise InputError("The database has data, so nothing was restored. Add --overwrite to replace all of it.")
    if copy := sqlite_copies.copy_before_restoring():
        note(f"The database was copied to {copy}.")


@contextmanager
def restored_files(archive: zipfile.ZipFile, manifest: Manifest, report: ReportProgress) -> Iterator[None]:
    """Puts the backup's files in storage, and removes the new ones again if the block fails."""
    added = []
    try:
        for done, (path, sha256) in enumerate(manifest.files.items()):
            report("Restoring the files", done, len(manifest.files))
            if not default_storage.exists(path):
                added.append(path)
            elif _stored_checksum(path) == sha256:
                continue
            else:
                # Names are random, so this is a damaged copy of the same file.
                default_storage.delete(path)
            _store(archive, path)
        yield
    except BaseException:
        for path in added:
            default_storage.delete(path)
        raise


def _stored_checksum(path: str) -> str:
    with default_storage.open(path) as file:
        return checksum(file)


def _store(archive: zipfile.ZipFile, path: str) -> None:
    with archive.open(file_entry(path)) as entry:
        content = File(entry, path)
        content.size = archive.getinfo(entry.name).file_size
        if (saved := default_storage.save(path, content)) != path:
            default_storage.delete(saved)
            raise InputError(f"The storage would not keep {path} under that name, so nothing was restored.")


def load_tables(
    archive: zipfile.ZipFile, manifest: Manifest, models: dict[str, type[Model]], report: ReportProgress
) -> None:
    # A migration may have added rows, which the backup has too.
    database.for_each_table("DELETE FROM {}", models)
    done = 0
    for name, model in models.items():
        table = manifest.tables[name]
        report("Restoring the tables", done, manifest.rows)
        try:
            with archive.open(table_entry(name)) as entry:
                load_rows(model, table.columns, io.BufferedReader(entry, BLOCK_BYTES))  # type: ignore[type-var]
        except DatabaseError as error:
            raise InputError(f"The database refused the rows of {name}, so nothing was restored: {error}") from error
        if table.last_id:
            set_last_id(model, table.last_id)
        done += table.rows
    if connection.vendor == "postgresql":
        # Without fresh statistics, PostgreSQL would plan its queries for empty tables.
        database.for_each_table("ANALYZE {}", models)
    connection.check_constraints()


def _requeue_running_jobs() -> None:
    """Jobs that were running during the backup. Even if their processes are alive, they use another database."""
    Job.objects.filter(state=Job.State.RUNNING).update(touched=timezone.now() - 2 * HUNG_TIMEOUT)
    requeue_abandoned()
