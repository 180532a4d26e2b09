"""A web process stays small by importing the heavy pages only when somebody opens them."""

import json
import os
import subprocess
import sys
from urllib.parse import urlsplit

from django.db import connection

from benchmarks.support.site import CHECKOUT, PATIENCE

HEAVY = {"numpy", "scipy", "networkx", "lxml", "python_calamine", "torch", "spacy", "sklearn", "transformers", "modAL"}

CURATING = """
import json, sys
from annotator.config.wsgi import application
from annotator.config.management.commands import serve, web
from django.contrib.auth.models import User
from django.test import Client

browser = Client(headers={"Host": "localhost"})
browser.force_login(User.objects.get(username=sys.argv[1]))

def ask(method, path, body=None):
    response = browser.generic(method, path, json.dumps(body), content_type="application/json")
    assert response.status_code < 300, (path, response.status_code)
    return response

pages, api = "/projects/lab/", "/api/projects/lab/"
for path in ("/healthz", "/accounts/me/", *(pages + page for page in ("", "curate/", "guidelines/", "corpus/"))):
    ask("GET", path)
sentence = ask("POST", api + "claims/").json()["sentences"][0]
for panel in ("context", "history"):
    ask("GET", f"{pages}sentences/{sentence['id']}/{panel}/")
for kind in ("draft", "annotation"):
    ask("PUT", f"{api}sentences/{sentence['id']}/{kind}/", {"mentions": sentence["mentions"], "revision": 0})
ask("POST", api + "next/")
curating = list(sys.modules)
ask("GET", pages + "agreement/")
print(json.dumps([curating, list(sys.modules)]))
"""


def test_curating_imports_none_of_the_heavy_libraries(lab):
    lab.fill(3)
    name = connection.settings_dict["NAME"]
    server = os.environ["DATABASE_URL"] if connection.vendor == "postgresql" else None
    url = urlsplit(server)._replace(path=f"/{name}").geturl() if server else f"sqlite:///{name}"
    env = {**os.environ, "DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "annotator.config.settings"}
    command = [sys.executable, "-c", CURATING, lab.lead.member.user.username]
    done = subprocess.run(command, env=env, cwd=CHECKOUT, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    curating, later = json.loads(done.stdout)
    assert HEAVY.intersection(curating) == set()
    assert "numpy" in later
