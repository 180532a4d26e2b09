"""What pages and API routes have in common."""

from collections.abc import Callable

from django.http import HttpResponseBase

View = Callable[..., HttpResponseBase]


def would_write(method: str, declared: bool | None) -> bool:
    """Whether a request changes its project, which an archived project refuses.

    Each page and route may declare this with `writes=`. Otherwise the HTTP method decides, so a new one is safe by
    default. The editor's page declares True, since it is only good for making changes. A POST declares False if it
    only reads, or if it archives or deletes the whole project.
    """
    return method not in ("GET", "HEAD", "OPTIONS") if declared is None else declared
