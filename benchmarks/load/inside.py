"""What the benchmarks ask of a site through its `shell`: ways to sign in, and every address that can be read."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import Count
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.corpus.models import Sentence, State
from annotator.jobs.models import Job
from annotator.projects.models import Project
from annotator.projects.tokens import issue_token

# Values for routes whose parameter is not an id, and the queries that routes need or that are worth timing.
NAMES: dict[str, list[Any]] = {".svg": ["confusion"], ".csv": ["labels"], "guidelines/": [1]}
SEARCHES = ["", "?text=vagus+nerve", "?mention=ganglion", "?label=anatomical", "?status=disputed", "?page=30"]
QUERIES = {
    "/corpus/": SEARCHES,
    "/sentences/": [*SEARCHES[:-1], "?page=9"],
    "/agreement/cell/": ["?row=anatomical&column=general"],
    "/concepts/": ["?q=vagus"],
    "/export/": ["?format=jsonl"],
    "/export/report/": ["?format=jsonl"],
}
MODELS = {"import_id": "corpus.Import", "job_id": "jobs.Job", "member_id": "projects.Member"}


def visit() -> dict[str, Any]:
    """`paths` gives each route's addresses: none where the project lacks what it would show."""
    call_command("migrate", verbosity=0)
    project = Project.objects.get()
    project.jobs.create(kind="import", queue="short", title="Import", state=Job.State.CANCELLED)
    browser = Client()
    browser.force_login(User.objects.get(username="lead"))
    curators = User.objects.filter(username__startswith="curator").order_by("pk")
    return {
        "tokens": [issue_token(user) for user in curators],
        "cookie": f"sessionid={browser.cookies['sessionid'].value}",
        "paths": {route: list(_addresses(route)) for route in _readable(get_resolver().url_patterns)},
    }


def _readable(patterns: Iterable[Any], prefix: str = "/") -> Iterator[str]:
    for each in patterns:
        route = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            yield from _readable(each.url_patterns, route)
        elif "get" in getattr(getattr(each.callback, "cls", None), "operations", ["get"]):
            yield route


def _addresses(route: str) -> Iterator[str]:
    paths = [route]
    for place in re.finditer(r"<(?:\w+:)?(\w+)>", route):
        paths = [path.replace(place[0], str(value)) for path in paths for value in _values(place[1], route)]
    for path in paths:
        queries = next((queries for end, queries in QUERIES.items() if path.endswith(end)), [""])
        yield from (path + query for query in queries)


@cache
def _dispute() -> int:
    return Sentence.objects.filter(project=Project.objects.get(), state=State.DISPUTED).earliest("rank").pk


def _values(name: str, route: str) -> list[Any]:
    if name == "slug":
        return ["lab"]
    if name == "sentence_id":
        return [_dispute()]
    if name in MODELS:
        return list(apps.get_model(MODELS[name]).objects.values_list("pk", flat=True)[:1])
    return next((values for part, values in NAMES.items() if part in route), [])


def surplus(given: dict[int, int]) -> int:
    """From how often each sentence was given out, the times beyond its number of curators."""
    sentences = Sentence.objects.filter(pk__in=given).annotate(saved=Count("revisions"))
    return sum(max(given[each.pk], each.saved, each.needed) - each.needed for each in sentences)
