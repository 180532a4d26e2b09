"""Querysets that are compiled to SQL once. Django takes ten times as long to compile a small query as to run it."""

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
    """Turns a function that returns a queryset into one that returns the rows.

    `build` runs once, with placeholders for its arguments. So it may only pass them to filters, and must read nothing
    else that changes, such as the clock. Arguments are positional, and are ids, text or times, or lists of those.
    Filter on a list of related ids with `other__id__in`, since `other__in` accepts no placeholder.
    """

    @cache
    def compiled(are_lists: tuple[bool, ...]) -> tuple[Any, Any, PreparedStatement]:
        rows = build(*_placeholders(are_lists))  # type: ignore[call-arg]
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        statement = PreparedStatement(compiler)
        converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda columns: converters
        return rows, compiler, statement

    @wraps(build)
    def run(*arguments: P.args, **named: P.kwargs) -> list[Row]:
        if named or not _can_prepare(arguments):
            return list(build(*arguments, **named))
        template, compiler, statement = compiled(_which_are_lists(arguments))
        with statement.run(_values(arguments)) as cursor:
            found = [row[: compiler.col_count] for row in cursor.fetchall()]
        if not found:
            return []
        # Let Django build the objects as usual, from a compiler that returns the rows already fetched. Copies are used,
        # since threads share the cached originals.
        compiler, query = copy(compiler), copy(template.query)
        compiler.connection, compiler.execute_sql = connections[DEFAULT_DB_ALIAS], lambda *args, **kwargs: [found]
        query.get_compiler = lambda *args, **kwargs: compiler
        rows: Any = QuerySet(template.model, query)
        rows._fields = template._fields
        return list(template._iterable_class(rows))

    return run


def prepared_update(build: Callable[P, Update]) -> Callable[P, int]:
    """Like `prepared`, but the function updates the rows and returns how many. No filter may need a join."""

    def query(*placeholders: Any) -> sql.Query:
        rows, values = build(*placeholders)  # type: ignore[call-arg]
        update: Any = rows.query.chain(sql.UpdateQuery)
        update.add_update_values(values)
        return update

    return _prepared_write(query)


def prepared_delete(build: Callable[P, QuerySet[Any]]) -> Callable[P, int]:
    """Like `prepared_update`, but it deletes. It follows no cascade, so use it only for rows that nothing refers to."""
    return _prepared_write(lambda *placeholders: build(*placeholders).query.chain(sql.DeleteQuery))  # type: ignore[call-arg]


def _prepared_write(query: Callable[..., sql.Query]) -> Callable[..., int]:
    @cache
    def compiled(are_lists: tuple[bool, ...]) -> PreparedStatement:
        return PreparedStatement(query(*_placeholders(are_lists)).get_compiler(DEFAULT_DB_ALIAS))

    def run(*arguments: Any) -> int:
        if not _can_prepare(arguments):
            return query(*arguments).get_compiler(DEFAULT_DB_ALIAS).execute_sql(ROW_COUNT)
        with compiled(_which_are_lists(arguments)).run(_values(arguments)) as cursor:
            return cursor.rowcount

    return run


def _can_prepare(arguments: Sequence[Any]) -> bool:
    """The SQL differs with a list's length. Only that for one item is cached, and other lengths use the ORM."""
    return all(len(each) == 1 for each in arguments if isinstance(each, list))


def _which_are_lists(arguments: Sequence[Any]) -> tuple[bool, ...]:
    return tuple(isinstance(each, list) for each in arguments)


def _placeholders(are_lists: Sequence[bool]) -> list[Any]:
    return [[Placeholder(at)] if is_list else Placeholder(at) for at, is_list in enumerate(are_lists)]


def _values(arguments: Sequence[Any]) -> list[Any]:
    return [each[0] if isinstance(each, list) else each for each in arguments]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
