"""Working through many rows a few at a time, so that memory stays flat and no transaction is long."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import Model, QuerySet

T = TypeVar("T")
M = TypeVar("M", bound=Model)

CHUNK = 500


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def ids_of(rows: QuerySet[M]) -> list[int]:
    return sorted(rows.order_by().values_list("pk", flat=True))


def delete_in_chunks(rows: QuerySet[M]) -> None:
    for ids in chunks(ids_of(rows)):
        rows.model._default_manager.filter(pk__in=ids).only("pk").delete()
