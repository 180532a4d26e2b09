"""Curators who go on through any fault, as the editor's outbox does, and remember what they were told."""

import secrets
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import requests

from benchmarks.support.site import PATIENCE
from tests.lab import relations

PAUSE_SECONDS = 1
RETRY_SECONDS = 0.2


class Curator:
    def __init__(self, site, member, token):
        self.site, self.member = site, member
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Token {token}"
        self.given = []
        self.acknowledged = []
        self.failures = 0

    def call(self, method, path, body=None):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with suppress(requests.RequestException):
                url = f"{self.site.url}/api/projects/crowd/{path}"
                response = self.session.request(method, url, json=body, timeout=PATIENCE)
                if response.status_code != 503:
                    assert response.status_code == 200, (response.status_code, response.text)
                    return response.json()
            self.failures += 1
            time.sleep(RETRY_SECONDS)
        raise AssertionError("The site never came back.")

    def label(self):
        sentence, key = self.call("POST", "next/"), secrets.token_hex(8)
        self.given.append(sentence["id"])
        labels = relations((1, 2, "anatomical"))
        body = {"mentions": sentence["mentions"], "relations": labels, "revision": sentence["revision"], "key": key}
        # A kill seldom falls between a commit and its answer, so some answers are taken for lost.
        for _ in range(1 if len(self.given) % 3 else 2):
            assert self.call("PUT", f"sentences/{sentence['id']}/annotation/", body)["revision"] == 1
        self.acknowledged.append((self.member, sentence["id"], key))


class Crowd:
    def __init__(self, team):
        self.team = team
        self.curators = [Curator(team.site, *each) for each in team.tokens.items()]
        self._rushing, self._leaving = threading.Event(), threading.Event()
        self._lapsed = set()
        [(self._earlier,)] = team.sql("SELECT max(id) FROM curation_revision")

    def __enter__(self):
        self._threads = ThreadPoolExecutor(len(self.curators))
        self._working = [self._threads.submit(self._work, curator) for curator in self.curators]
        return self

    def __exit__(self, *error):
        try:
            self._each_does_more(lambda curator: len(curator.acknowledged))
        finally:
            self._leaving.set()
            self._rushing.set()
            self._threads.shutdown()
        for work in self._working:
            work.result()

    def _work(self, curator):
        while not self._leaving.is_set():
            curator.label()
            self._rushing.wait(PAUSE_SECONDS)

    def _each_does_more(self, count):
        def did():
            for work in self._working:
                assert not work.done(), work.result()
            return all(count(curator) > earlier for curator, earlier in before.items())

        before = {curator: count(curator) for curator in self.curators}
        self._rushing.set()
        self.team.site.wait_for(did)

    @contextmanager
    def in_a_rush(self):
        """With no pauses, so that a fault meets requests that are under way."""
        self._each_does_more(lambda curator: len(curator.acknowledged))
        yield
        self._rushing.clear()

    @contextmanager
    def cut_off(self, *, losing_claims=False):
        """Around a fault that every curator meets."""
        with self.in_a_rush():
            yield
            self._each_does_more(lambda curator: curator.failures)
        if losing_claims:
            # A claim is answered before it is flushed, so a crash of the database may free one that is not yet saved.
            self._lapsed |= {pk for each in self.curators for pk in each.given[len(each.acknowledged) :]}

    def audit(self):
        acknowledged = [save for curator in self.curators for save in curator.acknowledged]
        query = "SELECT member_id, sentence_id, key FROM curation_revision WHERE id > %s"
        assert sorted(self.team.sql(query, self._earlier)) == sorted(acknowledged)
        given = Counter(pk for curator in self.curators for pk in curator.given)
        assert {pk for pk, times in given.items() if times > 1} <= self._lapsed
