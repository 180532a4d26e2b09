"""Copies of the SQLite file, taken before anything that could ruin it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection
from django.utils import timezone

from ml.errors import InputError
from models_app.operations.backup.atomic_file import atomic_write
from models_app.operations.backup.database import applied_migrations, known_migrations

COPIES_KEPT = 3


def copy_before_migrating() -> Path | None:
    """Returns the copy's path, or None unless this is an SQLite database with migrations still to apply."""
    if connection.vendor != "sqlite" or not (applied := applied_migrations()) or known_migrations() <= applied:
        return None
    # Named by the number of applied migrations, so a migration that fails at every start cannot push older copies out.
    return _copy("before-migrating", str(len(applied)))


def copy_before_restoring() -> Path | None:
    return _copy("before-restoring", _now()) if connection.vendor == "sqlite" else None


def is_damaged() -> bool:
    if connection.vendor != "sqlite":
        return False
    try:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            return cursor.fetchall() != [("ok",)]
    except OperationalError:
        # Locked or out of reach, which is not damage.
        raise
    except DatabaseError:
        return True


def set_damaged_aside() -> Path:
    """Renames a damaged file, which SQLite can neither copy nor empty. It is kept, as data may be recoverable."""
    connection.close()
    name = connection.settings_dict["NAME"]
    aside = Path(f"{name}.damaged-{_now()}")
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{name}{suffix}")).exists():
            part.rename(f"{aside}{suffix}")
    return aside


def _now() -> str:
    return f"{timezone.now():%Y%m%d-%H%M%S}"


def _copy(reason: str, suffix: str) -> Path:
    folder: Path = settings.HOME / "copies"
    path = folder / f"{reason}-{suffix}.sqlite3"
    connection.ensure_connection()
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with atomic_write(path) as temporary, closing(sqlite3.connect(temporary)) as copy:
            connection.connection.backup(copy)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"The database is unchanged, as it could not first be copied to {folder}: {error}") from None
    older = sorted(set(folder.glob(f"{reason}-*.sqlite3")) - {path}, key=lambda each: each.stat().st_mtime)
    for old in older[: 1 - COPIES_KEPT]:
        old.unlink()
    return path
