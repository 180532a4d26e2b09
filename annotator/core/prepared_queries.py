"""Queries that are turned into SQL once. Django takes ten times as long to write a small one as to run it."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet, sql
from django.db.models.sql.constants import ROW_COUNT

from annotator.core.prepared_statement import Placeholder, PreparedStatement

P = ParamSpec("P")
Row = TypeVar("Row")

# Rows, and the new values of their fields.
Update = tuple[QuerySet[Any], dict[str, Any]]


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Makes a function that gives a queryset into one that gives its rows.

    `build` runs once, on stand-ins, so it may only hand its arguments to filters, and must read nothing else that
    changes, such as the clock. They are given by position, and are ids, text or times, or lists of those.
    A list of related ids goes in `other__id__in`, since `other__in` takes no stand-in.
    """

    @cache
    def compiled(listed: tuple[bool, ...]) -> tuple[Any, Any, PreparedStatement]:
        rows = build(*_slots(listed))  # type: ignore[call-arg]
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        statement = PreparedStatement(compiler)
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda columns: converters
        return rows, compiler, statement

    @wraps(build)
    def run(*arguments: P.args, **named: P.kwargs) -> list[Row]:
        if named or not _fit(arguments):
            return list(build(*arguments, **named))
        template, compiler, statement = compiled(_listed(arguments))
        with statement.run(_values(arguments)) as cursor:
            found = [row[: compiler.col_count] for row in cursor.fetchall()]
        if not found:
            return []
        # Threads share the originals. From here on Django does as ever, with a compiler that has its answer ready.
        compiler, query = copy(compiler), copy(template.query)
        compiler.connection, compiler.execute_sql = connections[DEFAULT_DB_ALIAS], lambda *args, **kwargs: [found]
        query.get_compiler = lambda *args, **kwargs: compiler
        rows: Any = QuerySet(template.model, query)
        rows._fields = template._fields
        return list(template._iterable_class(rows))

    return run


def prepared_update(build: Callable[P, Update]) -> Callable[P, int]:
    """As `prepared`, but the function then changes the rows, and counts them. No filter may need a join."""

    def query(*slots: Any) -> sql.Query:
        rows, values = build(*slots)  # type: ignore[call-arg]
        update: Any = rows.query.chain(sql.UpdateQuery)
        update.add_update_values(values)
        return update

    return _changing(query)


def prepared_delete(build: Callable[P, QuerySet[Any]]) -> Callable[P, int]:
    """For rows that nothing refers to: it follows no cascade."""
    return _changing(lambda *slots: build(*slots).query.chain(sql.DeleteQuery))  # type: ignore[call-arg]


def _changing(query: Callable[..., sql.Query]) -> Callable[..., int]:
    @cache
    def compiled(listed: tuple[bool, ...]) -> PreparedStatement:
        return PreparedStatement(query(*_slots(listed)).get_compiler(DEFAULT_DB_ALIAS))

    def run(*arguments: Any) -> int:
        if not _fit(arguments):
            return query(*arguments).get_compiler(DEFAULT_DB_ALIAS).execute_sql(ROW_COUNT)
        with compiled(_listed(arguments)).run(_values(arguments)) as cursor:
            return cursor.rowcount

    return run


def _fit(arguments: Sequence[Any]) -> bool:
    """Each length of list has SQL of its own, and only that for one item is kept."""
    return all(len(each) == 1 for each in arguments if isinstance(each, list))


def _listed(arguments: Sequence[Any]) -> tuple[bool, ...]:
    return tuple(isinstance(each, list) for each in arguments)


def _slots(listed: Sequence[bool]) -> list[Any]:
    return [[Placeholder(at)] if is_list else Placeholder(at) for at, is_list in enumerate(listed)]


def _values(arguments: Sequence[Any]) -> list[Any]:
    return [each[0] if isinstance(each, list) else each for each in arguments]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
