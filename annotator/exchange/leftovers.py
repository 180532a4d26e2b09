"""The list of what an import set aside. Mining leaves out most of what it reads, so it is never held whole."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from django.db.models import Count, Q, QuerySet

from annotator.corpus.inserting import insert_rows
from annotator.corpus.models import Import, Leftover
from annotator.exchange.records import SetAside
from annotator.exchange.sources import storable
from annotator.jobs.run import Run

_AT_ONCE = 2000
_MOST_KINDS = 12
_PARTICULARS = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|T?\d+(?:[,.]\d+)*)""")


def kind_of(why: str) -> str:
    return _general(why.partition(": ")[0])


@lru_cache(256)
def _general(reason: str) -> str:
    return storable(_PARTICULARS.sub("…", reason)[:120])


class Leftovers:
    def __init__(self, run: Run, source: Import) -> None:
        self.count = 0
        self._run = run
        self._source = source
        self._rows: list[tuple[str, str, str]] = []

    def add(self, item: SetAside) -> None:
        self.count += 1
        self._rows.append((storable(item.where), storable(item.why), kind_of(item.why)))
        if len(self._rows) == _AT_ONCE:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            with self._run.writing():
                insert_rows(Leftover(source=self._source), ("where", "why", "kind"), self._rows)
        self._rows = []


def set_aside_by(imports: Sequence[Import]) -> Iterator[SetAside]:
    for source in imports:
        if source.counts.get("set_aside"):
            yield from (
                SetAside(*row) for row in source.leftovers.order_by("pk").values_list("where", "why").iterator()
            )


def kinds_in(source: Import) -> list[tuple[str, int]]:
    """The commonest reasons, with their counts."""
    return list(source.leftovers.values_list("kind").annotate(n=Count("pk")).order_by("-n", "kind")[:_MOST_KINDS])


def leftovers_of(source: Import, kind: str = "", query: str = "") -> QuerySet[Leftover]:
    rows = source.leftovers.filter(kind=kind) if kind else source.leftovers.all()
    return (rows.filter(Q(where__icontains=query) | Q(why__icontains=query)) if query else rows).order_by("pk")
