import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotator.config.urls import routes
from annotator.jobs.context import JobContext, JobStopped
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from annotator.projects.invitations import invite
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.learning.idle_rounds import request_idle_round
from tests.backup.support import all_files, all_rows
from tests.causal.runs import drugs, finished, upload
from tests.lab import PASSWORD, Lab, command

ARCHIVED = "is archived, so it is read-only"


@pytest.fixture
def lab(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return worked(Lab())


def worked(lab):
    lab.fill(3)
    lab.lead.label(2)
    assert lab.lead.api("POST", "releases/", {"name": "v1", "format": "jsonl"}).status_code == 201
    return lab


def add_version(project, number, **fields):
    file = default_storage.save(f"models/{project.pk}/{number}.zip", ContentFile(b""))
    blank = {"settings": {}, "data": {}, "test": {}, "sentences": 0, "pairs": 0, "seconds": 0}
    return project.versions.create(number=number, file=file, **blank, **fields)


def paths(kind):
    return [re.sub(r"<.*?>", "1", str(route.pattern)) for route in routes(kind)]


def test_no_page_or_route_changes_an_archived_project(lab):
    assert "Un-archive" in lab.lead.post("settings/archive/").text
    before, passed = all_rows(), set()
    for prefix, kind in (("", "pages"), ("/api", "api")):
        for path in paths(kind):
            for method in ("POST", "PUT", "PATCH", "DELETE"):
                if path.endswith("archive/undo/"):
                    continue
                response = lab.lead.client.generic(method, f"{prefix}/projects/lab/{path}")
                if response.status_code != 405 and ARCHIVED.encode() not in b"".join(response):
                    passed.add(f"{method} {prefix}/{path}")
    assert passed == {
        "POST /settings/archive/",
        "POST /settings/delete/",
        "POST /settings/delete/download/",
        "POST /api/export/all-work/",
        "POST /api/archive/",
        "POST /api/knowledge/export/",
        "POST /api/causes/1/export/",
        "DELETE /api/",
        "DELETE /api/tokens/1/",
        "POST /settings/team/tokens/1/revoke/",
    }
    assert all_rows() == before
    assert Lab("other").lead.client.post("/api/projects/lab/next/").status_code == 404
    lab.lead.post("settings/archive/undo/")
    assert lab.lead.label(1)


def test_an_archived_project_is_read_exported_and_listed_apart(lab, admin_client):
    def statuses():
        return {path: lab.lead.get(path).status_code for path in paths("pages")}

    before = statuses()
    assert lab.lead.api("POST", "archive/").json()["archived"]
    assert {re.sub(r"\d+", "N", path) for path, _ in statuses().items() - before.items()} <= {
        "curate/",
        "imports/N/undo/",
        "imports/pubmed/",
        # Read-only now, where it led to an editor.
        "sentences/N/",
        "disputes/adjudicate/",
        "review/labels/",
        "settings/schema/attribute/",
        "settings/schema/upload/",
        "settings/schema/label/",
        "settings/schema/type/",
    }
    assert ARCHIVED in lab.lead.get("curate/").text
    assert len(b"".join(lab.lead.api("GET", "export/?format=jsonl").streaming_content).splitlines()) == 2
    assert "Archived: read-only" in admin_client.get("/projects/lab/").text
    Lab("other")
    above, _, below = admin_client.get("/").text.partition("<h2>Archived</h2>")
    assert (re.findall(r"/projects/(\w+)/", above), re.findall(r"/projects/(\w+)/", below)) == (["other"], ["lab"])
    assert [each["slug"] for each in admin_client.get("/api/projects/?archived=false").json()["results"]] == ["other"]
    assert lab.lead.api("POST", "archive/undo/").json()["archived"] is None


def test_no_command_or_invitation_changes_an_archived_project(lab, tmp_path):
    link, file = invite(lab.project, "curator"), tmp_path / "paper.txt"
    file.write_text("The vagus nerve supplies the stomach.")
    lab.lead.api("POST", "archive/")
    before = all_rows(), all_files()
    for name, *arguments in (
        ("import_corpus", file, "--annotator", "first"),
        ("add_member", "first", "--role", "curator"),
        ("import_vocabulary", file),
        ("export_corpus", "--format", "jsonl", "--release", "v2"),
        ("train",),
        ("tune",),
    ):
        with pytest.raises(CommandError, match=ARCHIVED):
            command(name, "lab", *arguments)
    assert command("export_corpus", "lab", "--format", "jsonl", "--output", tmp_path / "gold.jsonl")["sentences"] == 2
    assert (all_rows(), all_files()) == before
    assert ARCHIVED in Client().post(link, {"username": "first", "password1": PASSWORD, "password2": PASSWORD}).text
    assert (lab.project.releases.count(), lab.project.members.count(), lab.project.invitations.count()) == (1, 1, 1)


def test_archiving_stops_jobs_and_starts_none(lab):
    upkeep = enqueue(lab.project, "upkeep", "Bringing gold up to date", task="states")
    assert upkeep.title in lab.lead.api("POST", "archive/").json()["detail"]
    lab.work()
    running = JobContext(lab.project.jobs.create(kind="round", queue="training", state="running"))
    waiting = enqueue(lab.project, "round", "Round")
    lab.lead.api("POST", "archive/")
    assert Job.objects.get(pk=waiting.pk).state == "cancelled"
    with pytest.raises(JobStopped), running.writing():
        pass
    with pytest.raises(InputError, match=ARCHIVED):
        enqueue(running.project, "round", "Round")
    running.row.update(state="cancelled")
    # An idle worker passes over it, and gets to other projects.
    other = Lab("other").project
    for project in (lab.project, other):
        add_version(project, 2, active=True, continued_from=add_version(project, 1))
        project.versions.update(created=timezone.now() - timedelta(hours=1))
    request_idle_round()
    request_idle_round()
    assert list(Job.objects.filter(state="queued").values_list("project", "kind")) == [(other.pk, "idle-round")]


def test_deleting_asks_for_the_name_and_offers_an_export(lab):
    lab.configure(name="Vagus  nerve, café")
    for link in re.findall(r'href="([^"]*exports/\?[^"]*)"', lab.lead.get("settings/delete/").text) or [None]:
        assert "Download lab" in lab.lead.client.get(link.replace("&amp;", "&")).text
    assert "Nothing was deleted" in lab.lead.post("settings/delete/", name="lab").text
    assert [lab.lead.api("DELETE", query).status_code for query in ("", "?name=", "?name=lab")] == [400] * 3
    lab.lead.post("settings/archive/")
    assert "is deleted" in lab.lead.post("settings/delete/", name=" Vagus nerve, cafe\u0301").text
    assert not Project.objects.exists()


def test_deleting_removes_all_that_is_the_projects_and_nothing_else(lab, admin_client):
    finished(lab, drugs(1))
    before, files = all_rows(), all_files()
    doomed = worked(Lab("doomed"))
    doomed.lead.post("causes/start/", uploads=upload())
    doomed.lead.post("imports/", uploads=upload())
    doomed.lead.client.post("/api/projects/doomed/imports/", {"files": upload()})
    add_version(doomed.project, 1, active=True)
    doomed.lead.api("POST", "predictions/", {"text": "The vagus nerve supplies the stomach."})
    default_storage.save(f"models/{doomed.project.pk}/half-written.zip", ContentFile(b""))
    invite(doomed.project, "curator")
    assert len(all_files()) == len(files) + 7
    assert doomed.lead.api("DELETE", "?name=doomed").status_code == 204
    # Before any worker has run.
    assert {client.get("/projects/doomed/").status_code for client in (admin_client, doomed.lead.client)} == {404}
    assert not doomed.project.invitations.exists()
    assert list(Job.objects.filter(state="queued").values_list("kind", flat=True)) == ["deletion"]
    lab.work()
    after = all_rows()
    assert len(after.pop("auth_user")) == len(before.pop("auth_user")) + 1
    assert ([name for name in before if after[name] != before[name]], all_files()) == ([], files)


def test_a_deletion_that_failed_is_finished_after_pruning(lab):
    lab.lead.api("DELETE", "?name=lab")
    Job.objects.filter(kind="deletion").update(state="failed")
    call_command("prune")
    lab.work()
    assert (Project.with_deleted.count(), all_files()) == (0, {})


def test_no_page_invites_the_lead_to_start_something(lab):
    lab.lead.post("settings/archive/")
    for path in ("agreement/", "settings/vocabulary/", "settings/vocabulary/terms/?q=nothing"):
        page = lab.lead.client.get(lab.lead.pages + path).content.decode()
        assert "Archived: read-only" in page
        assert not re.search("Start a calibration set|Set up the team|Import a list of terms", page)
