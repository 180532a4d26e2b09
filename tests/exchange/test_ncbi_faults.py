"""An import from a loopback stand-in for NCBI that fails or hangs."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection

from annotator.exchange.imports import uploads
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pubmed import cancellable_post, eutils
from annotator.exchange.imports.pubmed.fetch import PubMedSearch, start_fetch
from annotator.jobs import runner
from annotator.jobs.queue import cancel
from annotator.jobs.runner import run_queued
from tests.lab import Lab, command

PAPER = (
    "<MedlineCitation><PMID>{0}</PMID><Article><ArticleTitle>Guts of rat {0}</ArticleTitle></Article></MedlineCitation>"
)
TIMEOUT = "<eFetchResult><ERROR> Error: External viewer error: Bytes read: 0 Status: Timeout</ERROR></eFetchResult>"
HANG = (0, "")
EVERYTHING = ImportOptions(keep_all=True)


@pytest.fixture
def lab(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return Lab()


@pytest.fixture
def ncbi(monkeypatch):
    """`fault` is given the ids asked for, and may return a status and a body to send in place of the papers."""
    state = SimpleNamespace(fault=lambda ids: None, asked=[])
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            ids = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))["id"].split(",")
            state.asked.append(ids)
            papers = f"<PubmedArticleSet>{''.join(map(PAPER.format, ids))}</PubmedArticleSet>"
            status, body = state.fault(ids) or (200, papers)
            if not status:
                ended.wait()
                return
            self.send_response(status)
            self.send_header("Retry-After", "60")
            self.end_headers()
            self.wfile.write(body.encode())

    monkeypatch.setattr(eutils, "PAUSES", (0,))
    monkeypatch.setitem(eutils._BATCH, "pubmed", 1)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AXONOTE_NCBI_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AXONOTE_NCBI_KEY", "made-up-key")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        ended.set()
        server.shutdown()


def fetch(*ids):
    return command("import_corpus", "lab", "--keep-all", "--ids", *ids)


def in_worker(job):
    thread = threading.Thread(target=lambda: (run_queued(job.pk), connection.close()), daemon=True)
    thread.start()
    return thread


def until(condition):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def state_of(job):
    job.refresh_from_db()
    return job.state


@pytest.mark.parametrize(
    "body",
    [
        TIMEOUT,
        "Failed to connect to PubOne service",
        "<eFetchResult><ERROR>Error: &lt;html&gt;&lt;title&gt;502 Bad Gateway&lt;/ti",
    ],
)
def test_a_passing_fault_sent_as_400_is_tried_again(lab, ncbi, body):
    ncbi.fault = lambda ids: len(ncbi.asked) == 1 and (400, body)
    assert fetch(1)["documents"] == 1


def test_a_hanging_request_is_tried_again(lab, ncbi, monkeypatch):
    monkeypatch.setattr(cancellable_post, "WHOLE_SECONDS", 1)
    ncbi.fault = lambda ids: len(ncbi.asked) == 1 and HANG
    assert fetch(1)["documents"] == 1


def test_what_came_is_kept_and_a_second_fetch_adds_the_rest(lab, ncbi):
    ncbi.fault = lambda ids: ids[0] in "245" and (400, TIMEOUT)
    with pytest.raises(CommandError, match=r"4 of the 6 papers could not be fetched.*Status: Timeout") as error:
        fetch(1, 2, 3, 4, 5, 6)
    assert "query" not in str(error.value)
    assert ["6"] not in ncbi.asked
    assert lab.sentences.count() == 2
    assert "4 of the 6 papers" in lab.lead.get("imports/").text
    ncbi.fault = lambda ids: None
    assert fetch(1, 2, 3, 4, 5, 6)["documents"] == 4


def test_a_refusal_is_quoted_without_the_key(lab, ncbi):
    ncbi.fault = lambda ids: (400, '{"error":"API key invalid","api-key":"made-up-key"}')
    with pytest.raises(CommandError, match="API key invalid") as error:
        fetch(1)
    assert ("made-up-key" in str(error.value), len(ncbi.asked)) == (False, 1)


@pytest.mark.parametrize("fault", [HANG, (429, "")])
def test_a_waiting_fetch_lets_other_projects_import_and_can_be_cancelled(lab, ncbi, fault):
    ncbi.fault = lambda ids: fault
    job = start_fetch(lab.project, PubMedSearch("1"), EVERYTHING)
    worker = in_worker(job)
    until(lambda: ncbi.asked)
    other = Lab("other")
    files = uploads.store_uploads([SimpleUploadedFile("a.txt", b"The vagus nerve supplies the stomach.")])
    importing = uploads.start_import(other.project, files, EVERYTHING)
    until(lambda: state_of(importing) == "done")
    assert (state_of(job), other.sentences.count()) == ("running", 1)
    cancel(job)
    until(lambda: not worker.is_alive())
    assert (state_of(job), len(ncbi.asked)) == ("cancelled", 1)


def test_a_stopped_worker_puts_back_the_job_that_it_did_meanwhile(lab, monkeypatch):
    job, other = (start_fetch(each.project, PubMedSearch("1"), EVERYTHING) for each in (lab, Lab("other")))
    ended = threading.Event()

    def work(run):
        if run.job == other:
            return ended.wait()
        with runner.run_other_jobs_meanwhile(run):
            until(lambda: state_of(other) == "running")
            threads.extend(run.side_threads)
            raise SystemExit

    threads = []
    monkeypatch.setattr(runner, "_call_job_function", work)
    with pytest.raises(SystemExit):
        run_queued(job.pk)
    ended.set()
    threads[0].join()
    assert (state_of(job), state_of(other)) == ("queued", "queued")
