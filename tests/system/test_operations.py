"""What an administrator relies on: the jobs page, pruning, the log, the proxy and the storage check."""

import logging
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from annotator.config.logs import Formatter
from annotator.core.database_errors import is_outage
from annotator.jobs.models import Job, Worker
from annotator.jobs.queue import enqueue
from annotator.jobs.recovery import report_alive
from annotator.projects.invitations import invite
from annotator.projects.models import Invitation
from tests.lab import Lab

LONG_AGO = timezone.now() - timedelta(days=40)


def failed_job(project, title, error="", **fields):
    fields = {"kind": "round", "queue": "training", "state": "failed", "finished": LONG_AGO} | fields
    return project.jobs.create(title=title, error=error, **fields)


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(Formatter())
    return caplog


def test_a_lead_sees_and_cancels_their_own_jobs_and_an_administrator_all(lab):
    other = Lab("other")
    ours, theirs = enqueue(lab.project, "round", "<b>Ours"), enqueue(other.project, "round", "Theirs")
    failed_job(other.project, "Broken", "It quoted a label")
    report_alive("short.1@lab-server", ["short"])

    page = lab.lead.client.get("/jobs/").text
    assert "&lt;b&gt;Ours" in page
    assert not any(text in page for text in ("Theirs", "It quoted", "lab-server", "--queue short"))
    assert "No worker is alive for training, prediction, causal" in page
    assert "axonote worker --queue training" in page
    assert lab.lead.client.post(f"/jobs/{theirs.pk}/cancel/").status_code == 404
    for role in ("curator", "viewer"):
        client = lab.person(role, role).client
        assert {client.get("/jobs/").status_code, client.post(f"/jobs/{ours.pk}/cancel/").status_code} == {403}
    assert Client().get("/jobs/").url.startswith("/accounts/login/")
    assert lab.lead.client.post(f"/jobs/{ours.pk}/cancel/").url == "/jobs/"
    assert [job.state for job in Job.objects.order_by("pk")] == ["cancelled", "queued", "failed"]

    User.objects.filter(username="lab-lead").update(is_superuser=True)
    page = lab.lead.client.get("/jobs/").text
    assert all(text in page for text in ("Theirs", "It quoted", "lab-server"))
    assert "Theirs" not in lab.lead.client.get("/jobs/?failed").text
    other.person("lab-lead", "curator")
    assert "It quoted" not in lab.lead.client.get("/jobs/").text


def test_healthz_counts_living_workers_and_names_none(db):
    report_alive("one@lab-server", ["short", "training"])
    Worker.objects.create(name="dead", queues=["causal"], seen=LONG_AGO)
    workers = {"short": 1, "training": 1, "prediction": 0, "causal": 0}
    assert Client().get("/healthz").json() == {"status": "ok", "workers": workers}


def test_pruning_takes_what_is_old_and_leaves_what_pages_need(lab):
    lab.fill(1)
    lab.load([])
    imported = lab.project.imports.order_by("pk").first().job
    Job.objects.update(finished=LONG_AGO)
    upload, answer = (default_storage.save(name, ContentFile(b"text")) for name in ("uploads/old", "predictions/old"))
    cancelled = failed_job(lab.project, "Cancelled", kind="import", arguments={"files": [["a.txt", upload, 4]]})
    asked = failed_job(lab.project, "Asked", kind="prediction")
    lab.lead.member.prediction_requests.create(job=asked, files=[], answer=answer)
    lab.lead.member.prediction_requests.update(created=LONG_AGO)
    gone = [cancelled, asked, failed_job(lab.project, "Old")]
    kept = [
        imported,
        failed_job(lab.project, "Recent", finished=timezone.now()),
        failed_job(lab.project, "Waiting", state="queued"),
        *(failed_job(lab.project, "Last of its kind", kind=kind) for kind in ("round", "import", "prediction")),
    ]
    fresh = lab.lead.member.prediction_requests.create(job=kept[1], files=[])
    report_alive("alive", ["short"])
    Worker.objects.create(name="dead", seen=LONG_AGO)
    Session.objects.create(session_key="expired", expire_date=LONG_AGO)
    invite(lab.project, "curator")
    Invitation.objects.update(expires=LONG_AGO)
    invite(lab.project, "viewer")

    call_command("prune")
    assert set(Job.objects.filter(pk__in=[job.pk for job in gone + kept])) == set(kept)
    assert not any(map(default_storage.exists, (upload, answer)))
    assert list(lab.lead.member.prediction_requests.all()) == [fresh]
    assert [each.name for each in Worker.objects.all()] == ["alive"]
    assert [each.role for each in Invitation.objects.all()] == ["viewer"]
    assert Session.objects.count() == 1
    assert lab.lead.get().status_code == 200


def test_a_database_that_is_away_gives_a_clean_503_and_one_line_of_log(lab, log):
    def refuse(*arguments):
        raise OperationalError("connection refused")

    lab.lead.client.raise_request_exception = False
    with connection.execute_wrapper(refuse):
        page, answer, health = lab.lead.get(), lab.lead.api("POST", "next/"), Client().get("/healthz")
    assert [each.status_code for each in (page, answer, health)] == [503] * 3
    assert "The database is away" in page.text
    assert answer.json() == {"detail": "The database is away. Try again in a moment."}
    assert "/projects/lab/ The database is away: connection refused" in log.text
    assert "Traceback" not in log.text
    assert lab.lead.get().status_code == 200


def test_a_faulty_query_is_no_outage(db):
    with pytest.raises(Exception, match="absent") as caught, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM absent")
    assert not is_outage(caught.value)


def test_a_crash_is_logged_with_its_path_but_no_secret(lab, log, monkeypatch):
    link = invite(lab.project, "curator")
    monkeypatch.setattr("annotator.projects.accounts.account_views.AccountForm", None)
    assert Client(raise_request_exception=False).get(link).status_code == 500
    logging.getLogger("annotator").warning("Cannot reach redis://:hidden@broker:6379/0")
    assert "Internal Server Error: /invitation/***\nTraceback" in log.text
    assert "redis://:***@broker:6379/0" in log.text
    assert link not in log.text


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "client", "secure"),
    [
        ([], "127.0.0.1", "192.0.2.1", "127.0.0.1", False),
        (["10.0.0.0/8"], "192.0.2.9", "192.0.2.1", "192.0.2.9", False),
        (["10.0.0.0/8"], "10.0.0.1", "192.0.2.66, 192.0.2.1, 10.0.0.2", "192.0.2.1", True),
        (["10.0.0.0/8"], "::ffff:10.0.0.1", "2001:db8::1", "2001:db8::1", True),
        (["10.0.0.0/8"], "10.0.0.1", "unknown", "10.0.0.1", True),
    ],
)
def test_only_a_named_proxy_is_believed(db, settings, proxies, peer, forwarded, client, secure):
    settings.PROXIES = [ip_network(each) for each in proxies]
    headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
    request = Client().get("/healthz", headers=headers, REMOTE_ADDR=peer).wsgi_request
    assert (request.META["REMOTE_ADDR"], request.is_secure()) == (client, secure)


def test_the_public_address_counts_as_tls_unless_the_proxy_denies_it(db, settings):
    settings.PUBLIC_URL, settings.PROXIES = "https://testserver", [ip_network("127.0.0.1")]
    settings.SECURE_SSL_REDIRECT = True
    client = Client(headers={"Host": "testserver"})
    assert client.get("/accounts/login/").status_code == 200
    assert client.get("/new/", headers={"X-Forwarded-Proto": "http"}).url == "https://testserver/new/"


def test_a_storage_that_cannot_be_written_in_is_named(db, settings, monkeypatch, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "file"
    settings.MEDIA_ROOT.touch()
    monkeypatch.setenv("AXONOTE_STORAGE", str(settings.MEDIA_ROOT))
    with pytest.raises(CommandError, match="The storage in AXONOTE_STORAGE cannot be used"):
        call_command("worker")
