"""Refusing to back up the wrong database or storage, as when a scheduled run lacks the server's variables."""

import os
from pathlib import Path

from django.conf import settings
from django.db import connection

from annotator.core.template_filters import counted
from ml.errors import InputError
from models_app.operations.backup.archive import BackupSource, Manifest

# Without one of these, Axonote falls back on its home folder, which may still hold an older copy of the data.
VARIABLES = ("DATABASE_URL", "AXONOTE_STORAGE")


def _variable(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _record_path() -> Path:
    return settings.HOME / "variables-in-use"


def record_variables() -> None:
    """Notes in the home which variables the server has. Only their names, as a value may hold a password."""
    names = "".join(f"{name}\n" for name in VARIABLES if _variable(name))
    # A server must be able to start again on a full disk.
    if not _record_path().exists() or _record_path().read_text() != names:
        _record_path().write_text(names)


def check_variables() -> None:
    recorded = _record_path().read_text().split() if _record_path().exists() else []
    if lacking := [name for name in recorded if not _variable(name)]:
        raise InputError(
            f"No backup was written: this command lacks {' and '.join(lacking)}, which Axonote was last started or "
            f"restored with. Give it the server's variables. If Axonote no longer uses them, delete {_record_path()}."
        )


def current_source() -> BackupSource:
    database = connection.settings_dict
    name = f"the PostgreSQL database {database['NAME']} at {database['HOST'] or 'localhost'}:{database['PORT'] or 5432}"
    if connection.vendor == "sqlite":
        name = f"the SQLite file {Path(database['NAME']).resolve()}"
    return BackupSource(name, _variable("AXONOTE_STORAGE") or str(settings.MEDIA_ROOT))


def check_database(new: Manifest, old: Manifest, path: Path) -> None:
    """A backup of another database is replaced only if this one continues it, as after a move to PostgreSQL."""
    if old.source.database == new.source.database:
        return
    has_record = _record_path().exists()
    # Older backups name no source. Ids may seem to fall across an upgrade, as a migration rebuilds an SQLite table.
    if not old.source.database and has_record:
        return
    fell_back = "PostgreSQL" in old.source.database and not (_variable("DATABASE_URL") or has_record)
    if fell_back or _is_behind(new, old):
        raise InputError(
            f"{path} was not replaced: it is a backup of {old.source.database or 'another database'}, and "
            f"{new.source.database} may lack some of its work. Are DATABASE_URL and AXONOTE_HOME set as for the "
            "server? If they are, give the backup another name."
        )


def _is_behind(new: Manifest, old: Manifest) -> bool:
    """Ids only rise, even when rows are deleted, and a restore carries them over."""
    shared = new.tables.keys() & old.tables.keys()
    return any((new.tables[name].last_id or 0) < (old.tables[name].last_id or 0) for name in shared)


def check_files(new: Manifest, old: Manifest | None, lost: set[str]) -> None:
    """Refuses to replace a backup that holds the last copy of a missing file. Other losses do not stop a backup."""
    if not lost:
        return
    in_old = old is not None and (lost & old.files.keys() or old.source.storage not in ("", new.source.storage))
    if in_old or not new.files:
        raise InputError(
            f"No backup was written: the storage {new.source.storage} lacks {counted(len(lost), 'file')} that the "
            f"database refers to, such as {min(lost)}. Is AXONOTE_STORAGE set as for the server, and is it mounted? "
            "If the files are gone for good, add --allow-missing."
        )
