"""Names that clash with each other or with our own words, removing the only label, and adding people."""

import csv
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from annotator.projects import schemas
from annotator.projects.members import join
from annotator.projects.models import Project, Role
from ml.schema import Label, Schema, SchemaTerm
from tests.lab import Lab, command, line, relations

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("arguments", ["--version", "version", "train --version", "migrate --version"])
def test_the_program_prints_its_own_version(arguments):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    printed = subprocess.check_output([sys.executable, ROOT / "manage.py", *arguments.split()], text=True)
    assert printed == f"axonote {version}\n"


def test_projects_with_different_names_never_clash(lab):
    def start(name):
        return lab.lead.client.post("/new/", {"name": name, "template": "connectivity"})

    Lab("project-2")
    names = ["迷走神经", "Блуждающий нерв", "Vagus 研究", "Vagus 调查", "x" * 60 + "a", "x" * 60 + "b", "LAB!"]
    assert {start(name).status_code for name in names} == {302}
    assert list(Project.objects.order_by("pk").values_list("name", flat=True))[2:] == names
    assert "in a project called “迷走神经” already" in start("迷走神经").text


def test_a_name_that_is_one_of_our_headings_keeps_its_own_row(lab):
    names = ["(unmatched)", "“(unmatched)”x", "causes →", "Either curator", "items"]
    labels = (Label("causes", directed=True, target=True), *map(Label, names))
    lab.configure(schema_json=schemas.encode_schema(Schema((SchemaTerm("All types"), SchemaTerm("organ")), labels)))
    for who in ("first", "second"):
        given = [line(f"[Nerve] {n} and [gut].", (1, 2, name)) for n, name in enumerate(["causes", *names])]
        given[0]["mentions"][0]["type"] = "organ"
        lone = line("[Heart] and [lung] and [gut].", (1, 2, "causes"), *[(1, 3, "items")] * (who == "first"))
        lab.load([*given, lone], annotator=who)
    categories = lab.lead.api("GET", "agreement/").json()["confusion"]["categories"]
    assert (len(set(categories)), categories[-1]) == (9, "(unmatched)")
    cells = {
        ("“(unmatched)”", "“(unmatched)”"): "Nerve</mark> 1",
        ("“causes →”", "“causes →”"): "Nerve</mark> 3",
        ("causes →", "causes →"): "Nerve</mark> 0",
        ("items", "(unmatched)"): "Heart",
    }
    for (row, column), words in cells.items():
        assert words in lab.lead.get("agreement/cell/", row=row, column=column).text
    assert next(csv.reader(lab.lead.get("agreement/confusion.csv").text.splitlines()))[1:] == categories
    types = [row[0] for row in csv.reader(lab.lead.get("agreement/mentions.csv").text.splitlines())]
    assert types[1:] == ["“All types”", "organ", "All types"]
    assert 'value="items=no-relation" selected' in lab.lead.get("agreement/", merge="items=no-relation").text


@pytest.mark.parametrize("pairs", ["none", "draft", "submitted"])
def test_the_only_label_is_removed_unless_a_labelled_pair_needs_it(transactional_db, pairs):
    lab = Lab(template="disease-factors")
    before = lab.project.schema
    lab.load([line('[Smoking] "label": causes [cancer].'), line("[Age] and [diet].")])
    assert lab.lead.submit(lab.lead.next(), comment='"label":').status_code == 200
    lab.lead.post("settings/schema/label/", name="causes", target="on")
    sentence = lab.lead.next()
    if pairs != "none":
        body = {"mentions": sentence["mentions"], "relations": relations((1, 2, "no-relation")), "revision": 0}
        path = f"sentences/{sentence['id']}/{'draft' if pairs == 'draft' else 'annotation'}/"
        assert lab.lead.api("PUT", path, body).status_code < 300
    page = lab.lead.post("settings/schema/label/act/", name="causes", action="retire").text
    lab.project.refresh_from_db()
    assert (lab.project.schema == before, "would be lost" in page) == (pairs == "none", pairs != "none")


def test_a_lead_adds_only_accounts_from_their_own_projects(lab, admin_client):
    def add(name, role="viewer"):
        return lab.lead.api("POST", "members/", {"name": name, "role": role})

    own, foreign = Lab("own"), Lab("foreign")
    join(own.project, lab.lead.member.user, Role.LEAD)
    colleague = own.person("colleague")
    foreign.person("stranger")
    # In no project, so any lead who could add it could then reset its password.
    User.objects.create(username="dormant")
    assert re.findall(r'<option value="([^"]+)">(?=<)', lab.lead.get("settings/team/").text) == [
        "colleague",
        "own-lead",
    ]
    refusals = {add(name).text.replace(name, "") for name in ("stranger", "dormant", "nonesuch")}
    assert len(refusals) == 1
    assert "invitation link" in refusals.pop()
    assert add(" Colleague ").json()["role"] == "viewer"
    assert colleague.client.get("/projects/lab/").status_code == 200
    assert "already" in add("lab-lead").json()["detail"]
    admin_client.post("/projects/lab/settings/team/", {"form": "account", "name": "stranger", "role": "curator"})
    roles = dict(lab.project.members.values_list("name", "role"))
    assert roles == {"lab-lead": "lead", "colleague": "viewer", "admin": "lead", "stranger": "curator"}


def test_the_command_changes_a_role_as_the_team_page_does(lab):
    with pytest.raises(CommandError, match="needs a lead"):
        command("add_member", "lab", "lab-lead", "--role", "viewer")
    assert join(lab.project, lab.lead.member.user, Role.CURATOR).leads
    lab.fill(1)
    curator = lab.person("curator")
    curator.next()
    assert command("add_member", "lab", "curator", "--role", "viewer")["role"] == "viewer"
    assert not curator.member.claims.exists()
