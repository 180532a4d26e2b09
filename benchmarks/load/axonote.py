"""Axonote under load, through its real web processes and a real training worker."""

import time
from collections import Counter
from typing import Any, NamedTuple

from benchmarks.load.clients import Client, Timing, at_human_pace, one_and_eight
from benchmarks.load.installations import Setup, call, copy_of, megabytes, start_web
from benchmarks.load.sentences import relations
from benchmarks.support.site import Site

API = "/api/projects/lab/"
# What a curator's browser also asks for. Looking up a concept loads the vocabulary.
EDITOR = ("/projects/lab/", "/projects/lab/curate/", "/projects/lab/guidelines/", f"{API}concepts/?q=vagus")
# Seconds to wait for a round to get past reading its data, which takes longer the more is labelled.
LEAD_IN = 90
PREPARING = ("", "Starting", "Gathering the labels", "Loading the encoder")


class Crowd(NamedTuple):
    timing: Timing
    given_twice: int
    # What the round was doing when the curators began, and when they stopped.
    stages: tuple[str, str]


class Measured(NamedTuple):
    one: Timing
    eight: Timing
    cpu_milliseconds: float
    megabytes: float
    crowd: Crowd | None = None
    megabytes_after_pages: float | None = None


class Curator:
    def __init__(self, site: Site, token: str) -> None:
        self.client = Client(site.url, Authorization=f"Token {token}")
        self.given: list[int] = []
        self._next()

    def _next(self) -> None:
        self.sentence = self.client.call("POST", f"{API}next/")
        self.given.append(self.sentence["id"])

    def save_and_next(self) -> None:
        sentence = self.sentence
        work = {"mentions": sentence["mentions"], "relations": relations(sentence), "revision": sentence["revision"]}
        self.client.call("PUT", f"{API}sentences/{sentence['id']}/annotation/", work)
        self._next()


def measure(setup: Setup, *, sentences: int, seconds: float, pace: float, pages: bool) -> Measured:
    with copy_of(setup) as site:
        visit = call(site, "site_queries.visit")
        # The rivals train nothing, so the rounds that these curators ask for wait until the crowd comes.
        pid = start_web(site)
        curators = [Curator(site, token) for token in visit["tokens"][:8]]
        timings = one_and_eight(curators, sentences, pid)
        lead = Client(site.url, Cookie=f"sessionid={visit['session']}")
        # Fails unless they are signed in.
        lead.call("GET", API)
        for path in EDITOR:
            lead.send("GET", path)
        measured = Measured(*timings, megabytes(pid))
        if pages:
            for path in call(site, "site_queries.readable"):
                lead.send("GET", path)
            measured = measured._replace(megabytes_after_pages=megabytes(pid))
        if seconds:
            curators += [Curator(site, token) for token in visit["tokens"][8:]]
            measured = measured._replace(crowd=_crowd(site, curators, lead, seconds, pace))
    return measured


def _crowd(site: Site, curators: list[Curator], lead: Client, seconds: float, pace: float) -> Crowd:
    worker = site.spawn("worker", "--queue", "training")
    try:
        deadline = time.monotonic() + LEAD_IN
        while (before := _stage(lead)) in PREPARING and time.monotonic() < deadline:
            time.sleep(0.5)
        timing = at_human_pace(curators, seconds, pace)
        stages = before, _stage(lead)
    finally:
        worker.kill()
        worker.wait()
    given = Counter(pk for curator in curators for pk in curator.given)
    surplus = call(site, "site_queries.surplus", dict(given))
    repeated = sum(len(curator.given) - len(set(curator.given)) for curator in curators)
    return Crowd(timing, surplus + repeated, stages)


def _stage(lead: Client) -> str:
    jobs: list[dict[str, Any]] = lead.call("GET", f"{API}jobs/")["results"]
    return next((job["stage"] for job in jobs if job["state"] == "running"), "")
