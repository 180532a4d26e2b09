"""The SQL behind prepared_queries.py. PostgreSQL plans each statement once per connection."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, Field


class Placeholder(Expression):
    """Stands for an argument in a queryset. Django passes it through to the compiled statement's parameters."""

    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class PreparedStatement:
    def __init__(self, compiler: Any) -> None:
        self._sql, self._parameters = compiler.as_sql()
        if connection.vendor == "postgresql":
            from psycopg.sql import quote

            # Constants are inlined. Otherwise a cached plan could use neither their statistics nor a partial index.
            self._sql %= tuple(
                f"${each.position + 1}" if isinstance(each, Placeholder) else quote(each) for each in self._parameters
            )

    @contextmanager
    def run(self, arguments: Sequence[Any]) -> Iterator[CursorWrapper]:
        database = connections[DEFAULT_DB_ALIAS]
        values = [database.ops.adapt_unknown_value(each) for each in arguments]
        with database.cursor() as cursor:
            if database.vendor == "postgresql":
                from psycopg import RawCursor

                # Django's cursor puts the values into the SQL, which PostgreSQL must then plan afresh.
                cursor.cursor = RawCursor(database.connection)
            else:
                values = [values[each.position] if isinstance(each, Placeholder) else each for each in self._parameters]
            cursor.execute(self._sql, values)
            yield cursor
