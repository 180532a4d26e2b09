"""Previews, imports, fetches and undos are separate kinds of job, which the API shows as one."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from annotator.jobs.models import Job
from tests.exchange.support import jsonl, labelled_lines, upload


def test_jobs_that_were_queued_under_the_one_kind_still_run(lab):
    lab.fill(2)
    lab.lead.api("DELETE", f"imports/{lab.project.imports.get().pk}/")
    upload(lab.lead, {"new.jsonl": jsonl(labelled_lines(3))})
    fetch = lab.lead.api("POST", "imports/pubmed/", {"query": "vagus"}).json()
    lab.lead.api("POST", f"jobs/{fetch['id']}/cancel/")
    jobs = Job.objects.filter(kind__startswith="import").order_by("pk")
    kinds = ["import", "import.undo", "import.preview", "import", "import.pubmed"]
    assert [job.kind for job in jobs.all()] == kinds
    assert [job["kind"] for job in lab.lead.api("GET", "jobs/?kind=import").json()["results"]] == ["import"] * 5

    jobs.update(kind="import")
    migration = import_module("annotator.exchange.migrations.0001_import_job_kinds")
    migration.split_kinds(apps, SimpleNamespace(connection=connection))
    assert [job.kind for job in jobs.all()] == kinds
    lab.work()
    assert [job.state for job in jobs.all()] == ["done", "done", "cancelled", "done", "cancelled"]
    assert ([each.name for each in lab.project.imports.all()], lab.sentences.count()) == (["new.jsonl"], 3)
