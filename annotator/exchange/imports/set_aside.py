"""The list of what an import set aside. It can be far longer than what was kept, so it is never in memory whole."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Max, Min, Q, QuerySet, Sum

from annotator.core.bulk_insert import insert_rows
from annotator.corpus.models import Import, SetAsideRow
from annotator.exchange.formats.records import SetAside
from annotator.exchange.imports.input_files import storable
from annotator.jobs.context import JobContext

_ROWS_PER_INSERT = 2000
_MAX_GROUPS = 12
_VALUES = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|T?\d+(?:[,.]\d+)*)""")


class ReasonGroup(NamedTuple):
    key: str
    title: str
    total: int


def reason_key(why: str) -> str:
    """The key that reasons share if they differ only in their values. It is never shown."""
    return _without_values(_head(why))


def reason_title(first: str, last: str) -> str:
    """The heading for a group of reasons, made from its alphabetically first and last reason."""
    return _head(first) if _head(first) == _head(last) else f"{_head(first)} (and others like it)"


def _head(why: str) -> str:
    return why.partition(": ")[0]


@lru_cache(256)
def _without_values(reason: str) -> str:
    return storable(_VALUES.sub("…", reason)[:120])


class SetAsideLog:
    def __init__(self, run: JobContext, source: Import) -> None:
        self.count = 0
        self._run = run
        self._source = source
        self._rows: list[tuple[str, str, str, int]] = []

    def add(self, item: SetAside) -> None:
        self.count += item.count
        self._rows.append((storable(item.where), storable(item.why), reason_key(item.why), item.count))
        if len(self._rows) == _ROWS_PER_INSERT:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            with self._run.writing():
                insert_rows(SetAsideRow(source=self._source), ("where", "why", "kind", "count"), self._rows)
        self._rows = []


def set_aside_by(imports: Sequence[Import]) -> Iterator[SetAside]:
    for source in imports:
        if source.counts.get("set_aside"):
            rows = source.set_aside_rows.order_by("pk").values_list("where", "why", "count")
            yield from (SetAside(where, why, count=count) for where, why, count in rows.iterator())


def reason_groups(source: Import) -> list[ReasonGroup]:
    """The commonest reasons, with their counts."""
    kinds = source.set_aside_rows.values_list("kind").annotate(n=Sum("count"), first=Min("why"), last=Max("why"))
    commonest = kinds.order_by("-n", "kind")[:_MAX_GROUPS]
    return [ReasonGroup(key, reason_title(first, last), total) for key, total, first, last in commonest]


def set_aside_rows_of(source: Import, kind: str = "", query: str = "") -> QuerySet[SetAsideRow]:
    rows = source.set_aside_rows.filter(kind=kind) if kind else source.set_aside_rows.all()
    return (rows.filter(Q(where__icontains=query) | Q(why__icontains=query)) if query else rows).order_by("pk")
