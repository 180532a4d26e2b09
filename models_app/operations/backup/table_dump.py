"""Dumping any model's rows as JSON lines that suit both SQLite and PostgreSQL, and loading them again."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from django.db import connection
from django.db.models import AutoField, Field, FloatField, JSONField, Max, Model, TextField
from django.db.models.functions import Cast

from annotator.core.chunks import chunks

# JSON carries these as they are, so a million rows need no call for each value.
_PLAIN = ("AutoField", "IntegerField", "BooleanField", "CharField", "SlugField", "TextField", "FileField", "JSONField")

_encode_lines = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(list).decode


def fields_of(model: type[Model]) -> "list[Field[Any, Any]]":
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def columns_of(model: type[Model]) -> list[str]:
    return [str(field.column) for field in fields_of(model)]


def dump_rows(model: type[Model]) -> Iterator[bytes]:
    """Yields blocks of complete JSON lines, one line for each row."""
    fields = fields_of(model)
    # As text, which keeps JSON's null apart from SQL's.
    names = [Cast(each.name, TextField()) if isinstance(each, JSONField) else each.attname for each in fields]
    floats = {index: _json_safe_float for index, field in enumerate(fields) if isinstance(field, FloatField)}
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(1000)
    return map(_encode_lines, chunks(_converted(map(list, rows), floats)))


def _json_safe_float(value: float) -> float | str:
    # JSON has no NaN or infinity, and would write null.
    return value if math.isfinite(value) else str(value)


def _converted(rows: Iterable[list[Any]], converters: Mapping[int, Callable[[Any], Any]]) -> Iterator[list[Any]]:
    for row in rows:
        for index, convert in converters.items():
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row


def load_rows(model: type[Model], columns: Sequence[str], lines: Iterable[bytes]) -> None:
    by_column = {field.column: field for field in fields_of(model)}
    readers = {index: reader for index, column in enumerate(columns) if (reader := _value_converter(by_column[column]))}
    rows = _converted(map(_decode, lines), readers)
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            # In chunks, as Django keeps every row that it is given.
            for chunk in chunks(rows):
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", chunk)
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def _value_converter(field: Any) -> Callable[[Any], Any] | None:
    while field.is_relation:
        field = field.target_field
    if field.get_internal_type().endswith(_PLAIN):
        return None
    if isinstance(field, FloatField):
        return float
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def last_id(model: type[Model]) -> int | None:
    key = model._meta.pk
    if not isinstance(key, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence(model))
        (given,) = cursor.fetchone()
    return max(given or 0, model._base_manager.aggregate(last=Max("pk"))["last"] or 0)


def set_last_id(model: type[Model], value: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, value])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(model), value])


def _sequence(model: type[Model]) -> list[str]:
    return [connection.ops.quote_name(model._meta.db_table), str(model._meta.pk.column)]
