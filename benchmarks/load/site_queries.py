"""What the benchmarks ask of a site through its `shell`: ways to sign in, and every address that can be read."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command, get_commands
from django.db.models import Count
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotator.corpus.models import Sentence, State
from annotator.projects.accounts.tokens import issue_token

# Values for routes whose parameter is not an id, and the queries that routes need or that are worth timing.
NAMES: dict[str, list[Any]] = {
    ".svg": ["confusion"],
    ".csv": ["labels"],
    "guidelines/": [1],
    "/files/": ["edges.csv", "structures.csv"],
}
SEARCHES = ["", "?text=vagus+nerve", "?mention=ganglion", "?label=anatomical", "?status=disputed", "?page=30"]
QUERIES = {
    "/corpus/": SEARCHES,
    "/sentences/": [*SEARCHES[:-1], "?page=9"],
    "/agreement/cell/": ["?row=anatomical&column=general"],
    "/concepts/": ["?q=vagus"],
    "/export/": ["?format=jsonl"],
    "/export/report/": ["?format=jsonl"],
    "/exports/": ["", "?format=jsonl&check="],
    # write_requests.py reads these, since they need an edge, or a doubted label.
    "/evidence/": [],
    "<int:sentence_id>/review/": [],
}
# The model and field of each other parameter.
MODELS = {
    "import_id": ("corpus.Import", "pk"),
    "upload_id": ("corpus.Upload", "pk"),
    "job_id": ("jobs.Job", "pk"),
    "request_id": ("knowledge.PredictionRequest", "pk"),
    "run_id": ("causal.Extraction", "pk"),
    "number": ("learning.ModelVersion", "number"),
    "name": ("exports.Release", "name"),
}


def visit() -> dict[str, Any]:
    call_command("migrate", verbosity=0)
    browser = Client()
    browser.force_login(User.objects.get(username="lead"))
    curators = User.objects.filter(username__startswith="curator").order_by("pk")
    return {"tokens": [issue_token(user) for user in curators], "session": browser.cookies["sessionid"].value}


def offered() -> dict[str, list[str]]:
    """`entry_points` are the pages, each method of each API route, and the commands."""
    routes = dict(_routes(get_resolver().url_patterns))
    requests = [f"{method} {route}".strip() for route, methods in routes.items() for method in methods or [""]]
    commands = [name for name, app in get_commands().items() if app.startswith(("annotator.", "models_app."))]
    return {"routes": list(routes), "entry_points": requests + commands}


def readable() -> list[str]:
    """No address for a route where the project lacks what it would show."""
    routes = _routes(get_resolver().url_patterns)
    return [path for route, methods in routes if not methods or "GET" in methods for path in _addresses(route)]


def _routes(patterns: Iterable[Any], prefix: str = "/") -> Iterator[tuple[str, list[str]]]:
    """Only an API route states its methods."""
    for each in patterns:
        route = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, route)
        else:
            yield route, [method.upper() for method in getattr(getattr(each.callback, "cls", None), "operations", [])]


def _addresses(route: str) -> Iterator[str]:
    paths = [route]
    for place in re.finditer(r"<(?:\w+:)?(\w+)>", route):
        paths = [path.replace(place[0], str(value)) for path in paths for value in _values(place[1], route)]
    for path in paths:
        queries = next((queries for end, queries in QUERIES.items() if route.endswith(end)), [""])
        yield from (path + query for query in queries)


@cache
def _dispute() -> int:
    return Sentence.objects.filter(project__slug="lab", state=State.DISPUTED).earliest("rank").pk


def _values(name: str, route: str) -> list[Any]:
    if name == "slug":
        return ["lab"]
    if name == "sentence_id":
        return [_dispute()]
    if values := next((values for part, values in NAMES.items() if part in route and name != "run_id"), None):
        return values
    if name not in MODELS:
        return []
    model, field = MODELS[name]
    return list(apps.get_model(model).objects.order_by("-pk").values_list(field, flat=True)[:1])


def surplus(given: dict[int, int]) -> int:
    """From how often each sentence was given out, the times beyond its number of curators."""
    sentences = Sentence.objects.filter(pk__in=given).annotate(saved=Count("revisions"))
    return sum(max(given[each.pk], each.saved, each.needed) - each.needed for each in sentences)
