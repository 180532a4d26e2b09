"""What a lab stored with the released version opens whole in this one, by `restore` and by `migrate`."""

import csv
import hashlib
import io
import json

import pytest
from django.core.management import call_command
from django.test import Client

from annotator.corpus.models import Sentence
from annotator.curation.gold import read_annotated
from annotator.projects.models import Project
from ml.causal.extraction.pipeline import extract
from ml.markup import Example, Markup
from models_app.causal.storage import load_model, model_in_use
from models_app.learning.storage import active_version, load_pipeline
from tests.backup.support import LAB, all_files, check_every_row, entries_of, quiet, restore_unmigrated
from tests.lab import PASSWORD, Person, command

DISPUTED, ADJUDICATED, DRAFTED, WAITING, UNUSABLE = 19, 20, 21, 26, 27


def fetch(token, path):
    response = Client(headers={"Authorization": f"Token token-of-{token}"}).get(f"/api/projects/lab/{path}")
    assert response.status_code == 200, path
    return b"".join(response)


def holds(now, then):
    """Later versions may add keys, and nothing else."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def check_the_work(project):
    cases = read_annotated(list(Sentence.objects.of(project).exclude(state="open").values_list("pk", flat=True)))
    assert all(case.outcome(project.schema).state == case.stored_state for case in cases)
    not_gold = {case.id: case.stored_state for case in cases if case.stored_state != "gold"}
    assert (len(cases), not_gold) == (20, {DISPUTED: "disputed", WAITING: "waiting", UNUSABLE: "unusable"})
    # The verdict and the draft were saved as "topological", which was then merged into "general".
    outcome = read_annotated([ADJUDICATED])[0].outcome(project.schema)
    assert (outcome.verdict.comment, outcome.markup.relations[0].label) == ("It only passes by.", "general")
    draft = json.loads(fetch("ann-1", f"sentences/{DRAFTED}/annotation/"))["draft"]
    assert (draft["comment"], draft["unsure"], draft["relations"][0]["label"]) == ("Half done 🧠", True, "general")
    [pair, *_] = json.loads(fetch("viewer", "agreement/"))["curator_pairs"]
    assert (pair["curators"], pair["sentences"], pair["agreement"]) == (["ann", "bo"], 3, pytest.approx(1 / 3))
    for release, query in (("v1", ""), ("everyone", "&all_annotators=true")):
        then, now = fetch("lead", f"releases/{release}/file/"), fetch("lead", f"export/?format=jsonl{query}")
        assert then in entries_of(LAB).values()
        assert holds(*([json.loads(line) for line in each.splitlines()] for each in (now, then)))


def check_the_models(project):
    [read] = load_pipeline(active_version(project)).read("The Vagus nerve supplies the stomach.")
    assert [each["concept"] for each in read["mentions"]] == ["EX:1", "EX:2"]
    assert [(each["label"], each["confidence"]) for each in read["relations"]] == [
        ("anatomical", pytest.approx(0.32, abs=0.002))
    ]
    found = extract(load_model(model_in_use()), [Example("Smoking causes cancer.", Markup(), 0, "paper")], report=quiet)
    assert [(link.cause.start, link.effect.start) for each in found.readings for link in each.links] == [(0, 15)]
    edges = csv.DictReader(io.StringIO(fetch("viewer", "causes/1/files/edges.csv/").decode("utf-8-sig")))
    claims = {(row["cause"], row["effect"], row["certainty"]) for row in edges}
    assert claims >= {("sicca", "nephritis", "hedged"), ("acidosis", "osteomalacia", "asserted")}
    # The reviewers' judgements still belong to edges of the run.
    for sampled in project.extractions.get().sample.all():
        assert json.loads(fetch("viewer", f"causes/1/evidence/?edge={sampled.edge}"))


def check_the_pages(project):
    lead = Person(project.members.get(name="lab-lead"))
    shown = {
        "corpus/?status=skipped": "Is a plexus a structure?",
        "settings/team/": "First set",
        "settings/schema/": "branch-of",
        "settings/guidelines/": "Mark “α” fibres too.",
        "settings/vocabulary/terms/": "vagus nerve",
        "exports/": "everyone",
        "causes/1/about/": "papers.txt",
    }
    assert [path for path, words in shown.items() if words not in lead.client.get(lead.pages + path).text] == []


@pytest.mark.parametrize("way", ["restore", "migrate"])
def test_a_released_lab_opens_whole_and_work_goes_on(way):
    assert hashlib.sha256(LAB.read_bytes()).hexdigest().startswith("2f8b58a77b56f22b")
    if way == "restore":
        assert command("restore", LAB)["missing"] == []
    else:
        restore_unmigrated(LAB)
        call_command("migrate", verbosity=0)
    check_every_row(LAB)
    files = {name: content for name, content in entries_of(LAB).items() if name.startswith("files/")}
    assert {f"files/{path}": content for path, content in all_files().items()} == files
    project = Project.objects.get(archived=None)
    check_the_work(project)
    check_the_models(project)
    check_the_pages(project)
    assert json.loads(fetch("ann-2", "models/"))["results"][0]["test"]["target"]["f1"] == 0.8
    assert any("predicted" in edge for edge in json.loads(fetch("viewer", "knowledge/"))["edges"])
    assert Client().post("/accounts/login/", {"username": "bo", "password": PASSWORD}).url == "/"
    assert Person(project.members.get(name="bo")).label(1) == [WAITING]
    assert Sentence.objects.get(pk=WAITING).state == "disputed"
