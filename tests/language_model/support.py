import threading
from contextlib import contextmanager

from django.db import connection

from annotator.curation.suggestions.store import LANGUAGE_MODEL, read_suggestions
from annotator.jobs.models import Job
from annotator.jobs.runner import run_queued

PAGE = "model/language-model/"


def answers(lab):
    return read_suggestions(lab.project, LANGUAGE_MODEL)


def sent(server):
    return [request.sentence["text"] for request in server.requests]


def start(lab, server, **body):
    response = lab.lead.api("POST", "language-model/", {"address": server.url} | body)
    assert response.status_code == 202, response.content
    return Job.objects.get(pk=response.json()["id"])


def status(lab):
    return lab.lead.api("GET", "language-model/").json()


def work():
    """Leaves the rankings that answers ask for, which need an encoder."""
    while job := Job.objects.filter(kind="suggest", state=Job.State.QUEUED).first():
        run_queued(job.pk)


@contextmanager
def running(job):
    """Runs the job in a thread during the block, and waits for its end."""

    def run():
        run_queued(job.pk)
        connection.close()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield
    thread.join(120)
    assert not thread.is_alive()
    job.refresh_from_db()
