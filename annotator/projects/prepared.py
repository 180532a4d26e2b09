"""Queries that are turned into SQL once. Django takes ten times as long to write a small one as to run it."""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet

P = ParamSpec("P")
Row = TypeVar("Row")


class _Slot(Expression):
    """Stands for an argument, and turns up in its place among the statement's parameters."""

    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Makes a function that gives a queryset into one that gives its rows.

    `build` runs once, on stand-ins, so it may only hand its arguments to filters, and must read nothing else that
    changes, such as the clock. They are given by position, and are ids, text or times, or lists of those.
    A list of related ids goes in `other__id__in`, since `other__in` takes no stand-in.
    """

    @cache
    def compiled(listed: tuple[bool, ...]) -> tuple[Any, Any, str, Any]:
        slots: Any = [[_Slot(at)] if is_list else _Slot(at) for at, is_list in enumerate(listed)]
        rows = build(*slots)  # type: ignore[call-arg]
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda columns: converters
        return rows, compiler, sql, parameters

    @wraps(build)
    def run(*arguments: P.args, **named: P.kwargs) -> list[Row]:
        # Each length of list has SQL of its own.
        if named or any(isinstance(each, list) and len(each) != 1 for each in arguments):
            return list(build(*arguments, **named))
        template, compiler, sql, parameters = compiled(tuple(isinstance(each, list) for each in arguments))
        connection = connections[DEFAULT_DB_ALIAS]
        values = [connection.ops.adapt_unknown_value(each[0] if isinstance(each, list) else each) for each in arguments]
        filled = [values[each.position] if isinstance(each, _Slot) else each for each in parameters]
        # Threads share the originals. From here on Django does as ever, with a compiler that has its answer ready.
        compiler, query = copy(compiler), copy(template.query)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, filled)
        query.get_compiler = lambda *args, **kwargs: compiler
        rows: Any = QuerySet(template.model, query)
        rows._fields = template._fields
        return list(template._iterable_class(rows))

    return run


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
