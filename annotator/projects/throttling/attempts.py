"""Counting wrong guesses in the database, so that a limit holds across processes and restarts."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.projects.throttling.models import Failure

WINDOW = timedelta(minutes=10)


class Limit(NamedTuple):
    subject: tuple[str, ...]
    failures: int

    @property
    def key(self) -> str:
        return salted_hmac("axonote.throttling", repr(self.subject), algorithm="sha256").hexdigest()


class Throttled(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Attempt:
    """A guess at a password or link. Creating one raises Throttled if a limit has been reached.

    It is stored as a failure until `succeeded` is called, so that parallel guesses cannot all slip under a limit. A
    throttled attempt is not counted, so retrying does not lengthen the wait.
    """

    def __init__(self, *limits: Limit) -> None:
        # First without writing, so that a flood does not compete with curators for SQLite's lock.
        _check(limits, Failure.objects.all())
        self._ids = [row.pk for row in Failure.objects.bulk_create(Failure(key=limit.key) for limit in limits)]
        try:
            _check(limits, Failure.objects.exclude(pk__in=self._ids))
        except Throttled:
            self.succeeded()
            raise

    def succeeded(self) -> None:
        Failure.objects.filter(pk__in=self._ids).delete()


def _check(limits: Sequence[Limit], failures: QuerySet[Failure]) -> None:
    since = timezone.now() - WINDOW
    recent = failures.filter(created__gt=since).order_by("-created").values_list("created", flat=True)
    oldest_counted = [
        time for limit in limits for time in recent.filter(key=limit.key)[limit.failures - 1 : limit.failures]
    ]
    if oldest_counted:
        raise Throttled(math.ceil((max(oldest_counted) - since).total_seconds()))


def clear(limit: Limit) -> None:
    Failure.objects.filter(key=limit.key).delete()


def prune_failures() -> None:
    Failure.objects.filter(created__lt=timezone.now() - WINDOW).delete()
