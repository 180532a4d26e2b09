"""Users' own tables and views that refer to Axonote's. A restore drops Axonote's tables, and must keep theirs."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.db import connection

_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint
    WHERE contype = 'f' AND conparentid = 0
        AND confrelid = ANY(%(ours)s::text[]::regclass[]) AND conrelid <> ALL(%(ours)s::text[]::regclass[])
"""
_VIEWS = """
    SELECT type, name, sql FROM sqlite_master
    WHERE tbl_name IN (SELECT name FROM sqlite_master WHERE type = 'view') ORDER BY rowid
"""


def user_tables_detached(ours: Collection[str]) -> AbstractContextManager[None]:
    """Use it inside a transaction. Raises IntegrityError at the end if a user's row refers to a row that is gone."""
    return _detached_in_sqlite() if connection.vendor == "sqlite" else _detached_in_postgresql(ours)


@contextmanager
def _detached_in_postgresql(ours: Collection[str]) -> Iterator[None]:
    """Detaches foreign keys only. A view stops the restore, since recreating it would lose its owner and grants."""
    with connection.cursor() as cursor:
        cursor.execute(_FOREIGN_KEYS, {"ours": list(ours)})
        keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        connection.check_constraints()
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


@contextmanager
def _detached_in_sqlite() -> Iterator[None]:
    """SQLite alters no table while any view refers to one that is missing."""
    with connection.cursor() as cursor:
        views = cursor.execute(_VIEWS).fetchall()
        for kind, name, _ in views:
            if kind == "view":
                cursor.execute('DROP VIEW "{}"'.format(name.replace('"', '""')))
        # Each migration would check all foreign keys, and the user's point at nothing until Axonote's rows are loaded.
        connection.check_constraints = lambda table_names=None: None  # type: ignore[method-assign]
        try:
            yield
        finally:
            del connection.check_constraints
        connection.check_constraints()
        for *_, statement in views:
            cursor.execute(statement)
