"""Inserting many rows without a model instance for each, which costs ten times what the database does."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

from annotator.corpus.chunks import chunks

# SQLite takes 32,766 values in one statement.
_MOST_VALUES = 30_000


def insert_rows(
    shared: Model, names: Sequence[str], rows: Sequence[Sequence[Any]], *, unless_there: bool = False
) -> list[int]:
    """Each row gives plain values for `names`, and takes its other fields from `shared`. Returns the ids, in order."""
    meta, quote = shared._meta, connection.ops.quote_name
    fields = {field.name: field for field in meta.concrete_fields if not field.primary_key}
    others = [field for name, field in fields.items() if name not in names]
    rest = [field.get_db_prep_save(field.pre_save(shared, True), connection) for field in others]
    columns = ", ".join(quote(str(field.column)) for field in (*(fields[name] for name in names), *others))
    places = f"({', '.join(['%s'] * len(fields))})"
    ending = "ON CONFLICT DO NOTHING" if unless_there else ""
    ids: list[int] = []
    with connection.cursor() as cursor:
        for chunk in chunks(rows, _MOST_VALUES // len(fields)):
            values: list[Any] = []
            for row in chunk:
                values += row
                values += rest
            listed = ", ".join([places] * len(chunk))
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES {listed} {ending} RETURNING id", values
            )
            # Ids rise in the order of the rows, but need not come back in it.
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids
