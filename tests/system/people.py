"""People at a running site, over plain HTTP."""

import json

import requests

from benchmarks.support.site import PATIENCE
from tests.lab import PASSWORD, pool_lines, relations

PAGES = "/projects/lab/"
# Enough for a batch of 25 training sentences and some more, whatever the project's salt.
POOL = 60


class Visitor:
    def __init__(self, site):
        self.site = site
        self.session = requests.Session()

    def request(self, method, path, **options):
        headers = {"X-CSRFToken": self.session.cookies.get("csrftoken", "")}
        return self.session.request(method, self.site.url + path, headers=headers, timeout=PATIENCE, **options)

    def get(self, path):
        return self.request("GET", path)

    def fill_in(self, path, files=None, **fields):
        self.get(path)
        return self.request("POST", path, data=fields, files=files)

    def api(self, method, path, body=None):
        response = self.request(method, f"/api{PAGES}{path}", json=body)
        assert response.ok, response.text
        return response.json()

    def label(self, count):
        for _ in range(count):
            sentence = self.api("POST", "next/")
            body = {"mentions": sentence["mentions"], "relations": relations((1, 2, "anatomical")), "revision": 0}
            self.api("PUT", f"sentences/{sentence['id']}/annotation/", body)

    def versions(self):
        return [(each["version"], each["active"]) for each in self.api("GET", "models/")["results"]]

    def serving(self):
        """The version whose ranking the queue follows."""
        return self.api("POST", "claims/")["batch"]["model"]

    def upload(self, lines):
        response = self.fill_in(f"{PAGES}imports/", files={"uploads": ("lines.jsonl", jsonl(lines))})
        response = self.request("POST", response.url.removeprefix(self.site.url), data={"import": ""})
        assert response.ok, response.text
        return response


def jsonl(lines):
    return "\n".join(map(json.dumps, lines))


def open_project(site, encoder="", lines=None):
    """Makes the project "lab" on a started site, and returns its lead, signed in."""
    site.run("create_project", "lab", "--encoder", encoder, "--test-share", 0, "--overlap-share", 0)
    site.run("add_member", "lab", "lead", "--role", "lead", "--password-stdin", stdin=PASSWORD)
    if lines:
        (site.folder / "lines.jsonl").write_text(jsonl(lines))
        site.run("import_corpus", "lab", "lines.jsonl", "--annotator", "first")
    lead = Visitor(site)
    assert lead.fill_in("/accounts/login/", username="lead", password=PASSWORD).url == f"{site.url}/"
    return lead


def go_round(site, encoder):
    """The whole loop on a started site. Returns the lead."""
    lead = open_project(site, encoder, pool_lines(POOL))
    lead.label(25)
    assert site.wait_for(lead.versions) == [(1, True)]
    assert lead.serving() == 1
    return lead
