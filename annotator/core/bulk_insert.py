"""Inserting many rows without a model instance for each, which costs ten times what the database does."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from annotator.core.chunks import chunks

# SQLite takes 32,766 values in one statement.
_MAX_PARAMETERS = 30_000


def insert_rows(
    shared: Model, names: Sequence[str], rows: Sequence[Sequence[Any]], *, unless_there: bool = False
) -> list[int]:
    """Each row gives plain values for `names`, and takes its other fields from `shared`. Returns the ids, in order."""
    meta, quote = shared._meta, connection.ops.quote_name
    fields = {field.name: field for field in meta.concrete_fields if not field.primary_key}
    others = [field for name, field in fields.items() if name not in names]
    shared_values = [field.get_db_prep_save(field.pre_save(shared, True), connection) for field in others]
    columns = ", ".join(quote(str(field.column)) for field in (*(fields[name] for name in names), *others))
    ending = "ON CONFLICT DO NOTHING" if unless_there else ""
    ids: list[int] = []
    with connection.cursor() as cursor:
        for chunk in chunks(rows, _MAX_PARAMETERS // len(fields)):
            build_values = _by_column if connection.vendor == "postgresql" else _by_row
            listed, values = build_values([fields[name] for name in names], chunk, shared_values)
            cursor.execute(f"INSERT INTO {quote(meta.db_table)} ({columns}) {listed} {ending} RETURNING id", values)
            # Ids rise in the order of the rows, but need not come back in it.
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids


def _by_row(fields: Sequence[Any], rows: Sequence[Sequence[Any]], shared_values: list[Any]) -> tuple[str, list[Any]]:
    places = f"({', '.join(['%s'] * (len(fields) + len(shared_values)))})"
    values: list[Any] = []
    for row in rows:
        values += row
        values += shared_values
    return f"VALUES {', '.join([places] * len(rows))}", values


def _by_column(fields: Sequence[Any], rows: Sequence[Sequence[Any]], shared_values: list[Any]) -> tuple[str, list[Any]]:
    """psycopg takes longer to find a statement's placeholders than PostgreSQL takes to store their values."""
    # With no length, since a cast would cut a text short in silence.
    arrays = ", ".join(f"%s::{field.db_type(connection).partition('(')[0]}[]" for field in fields)
    return f"SELECT *{', %s' * len(shared_values)} FROM unnest({arrays})", [
        *shared_values,
        *map(list, zip(*rows, strict=True)),
    ]
