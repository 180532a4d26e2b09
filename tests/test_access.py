"""Every page of a project, asked for by every kind of person. tests/api does the same for the API."""

import re
from fnmatch import fnmatch

from django.test import Client

from annotator.config.urls import routes
from tests.lab import Lab

LEADS = {"lead"}
CURATORS = {"lead", "curator"}
OVERSEERS = {"lead", "viewer"}
MEMBERS = {"lead", "curator", "viewer"}

# The first that matches. A page that none matches fails.
RULES = {
    "": MEMBERS,
    "guidelines/": MEMBERS,
    "corpus/": MEMBERS,
    "jobs/1/": MEMBERS,
    "model/": MEMBERS,
    "model/versions/1/": MEMBERS,
    "curate/": CURATORS,
    "sentences/1/*": CURATORS,
    "disputes/settled/": CURATORS,
    "agreement/cell/": LEADS,
    "agreement/*": OVERSEERS,
    "exports/*": OVERSEERS,
    "knowledge/": OVERSEERS,
    "model/try/*": OVERSEERS,
    "causes/": OVERSEERS,
    "causes/model/": OVERSEERS,
    "causes/1/": OVERSEERS,
    "causes/1/about/": OVERSEERS,
    "causes/1/review/": OVERSEERS,
    "causes/*": LEADS,
    "edges/*": CURATORS,
    "disputes/*": LEADS,
    "imports/*": LEADS,
    "jobs/1/cancel/": LEADS,
    "knowledge/predict/": LEADS,
    "model/train/": LEADS,
    "model/versions/1/*/": LEADS,
    "review/*": LEADS,
    "settings/*": LEADS,
    "vocabulary/upload/": LEADS,
}


def test_every_page_admits_only_whom_its_rule_names(lab):
    clients = {role: lab.person(role, role).client for role in MEMBERS}
    outsider, stranger = Lab("other").lead.client, Client()
    for route in routes("pages"):
        path = re.sub(r"<.*?>", "1", str(route.pattern))
        allowed = next((roles for pattern, roles in RULES.items() if fnmatch(path, pattern)), None)
        assert allowed, f"{path} has no rule"
        url = f"/projects/lab/{path}"
        assert stranger.get(url).url.startswith("/accounts/login/"), path
        assert {outsider.get(url).status_code, outsider.post(url).status_code} - {405} == {404}, path
        for role, client in clients.items():
            if role in allowed:
                assert client.get(url).status_code in (200, 302, 400, 404, 405), (path, role)
            else:
                assert {client.get(url).status_code, client.post(url).status_code} - {405} == {403}, (path, role)


def test_only_leads_start_projects_and_only_an_administrator_the_demo(lab):
    curator = lab.person("curator").client
    assert curator.post("/new/", {"name": "Mine", "template": "connectivity"}).status_code == 403
    assert lab.lead.client.post("/demo/").status_code == 403
    fields = {"name": "Second", "template": "connectivity"}
    assert "valid choice" in lab.lead.client.post("/new/", fields | {"encoder": "/etc"}).text
    assert lab.lead.client.post("/new/", fields).url == "/projects/second/imports/"
