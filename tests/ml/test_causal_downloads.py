"""Downloading, from a loopback server that serves the shared corpora at their published addresses."""

import gzip
import re
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from benchmarks.support.data import SHARED
from ml.causal.corpora import downloader
from ml.causal.corpora.catalogue import CATALOGUE
from ml.errors import InputError
from tests.shared import needs_corpora

pytestmark = needs_corpora

CORPORA = SHARED / "corpora"
NAMES = {
    listing.address_of(file, ""): f"{corpus}/{file.name}"
    for corpus, listing in CATALOGUE.items()
    for file in listing.files
}
FIRST, SECOND, *_ = NAMES.values()


@cache
def published(name):
    path = CORPORA / name
    return path.read_bytes() if path.exists() else gzip.decompress((CORPORA / f"{name}.gz").read_bytes())


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def reply(request, body, length=None):
    request.send_response(200)
    request.send_header("Content-Length", str(length or len(body)))
    request.end_headers()
    request.wfile.write(body)


@pytest.fixture
def host(monkeypatch, tmp_path):
    """`faults` holds, by file, what answers in place of the right reply."""
    state = SimpleNamespace(asked=[], faults={}, over=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(name := NAMES[self.path])
            self.over = state.over
            with suppress(ConnectionError):
                state.faults.get(name, reply)(self, published(name))

        def log_message(self, *args):
            pass

    def download(progress=lambda done, total: None):
        downloader.download(tmp_path, progress, origin=f"http://127.0.0.1:{server.server_port}/")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state.download = download
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        state.over.set()
        server.shutdown()


def test_every_file_arrives_as_published(host, tmp_path):
    heard = []
    host.download(lambda *step: heard.append(step))
    assert files_in(tmp_path) == set(NAMES.values())
    assert len(NAMES) == 20
    assert all((tmp_path / name).read_bytes() == published(name) for name in NAMES.values())
    total = sum(len(published(name)) for name in NAMES.values())
    assert heard == sorted(heard)
    assert heard[-1] == (total, total)


@pytest.mark.parametrize("corpus", CATALOGUE)
def test_addresses_are_those_that_the_corpus_was_taken_from(corpus):
    listing, source = CATALOGUE[corpus], (CORPORA / corpus / "SOURCE.md").read_text(encoding="utf-8")
    for file in listing.files:
        if corpus == "sjogren":
            facts = [listing.repository, listing.commit, *file.path.rsplit("/", 1)]
        else:
            facts = [f"{listing.repository}\n- Path: `{file.path}`\n- Commit: {listing.commit}"]
        assert [fact for fact in facts if fact not in source] == []


def test_only_missing_and_damaged_files_are_fetched_again(host, tmp_path):
    host.download()
    (tmp_path / FIRST).unlink()
    (tmp_path / SECOND).write_bytes(published(SECOND)[::-1])
    host.asked.clear()
    host.download()
    assert host.asked == [FIRST, SECOND]
    assert (tmp_path / SECOND).read_bytes() == published(SECOND)


def endless(request, body):
    request.send_response(200)
    request.end_headers()
    while not request.over.is_set():
        request.wfile.write(body)


def trickle(request, body):
    reply(request, b"", len(body))
    while not request.over.wait(0.01):
        request.wfile.write(b" ")


@pytest.mark.parametrize(
    ("fault", "limit", "why"),
    [
        (lambda request, body: reply(request, body[::-1]), None, "checksum"),
        (lambda request, body: reply(request, body + b"\n"), None, "larger than"),
        (endless, None, "larger than"),
        (lambda request, body: reply(request, body[:1000], len(body)), None, "ended after 1,000 of"),
        (lambda request, body: request.send_error(404), None, "HTTP 404"),
        (lambda request, body: None, None, "connection failed"),
        (lambda request, body: request.over.wait(30), "READ_TIMEOUT", "timed out"),
        (trickle, "FILE_TIMEOUT", "took more than"),
    ],
)
def test_a_failure_names_the_file_and_leaves_none_of_it(host, tmp_path, monkeypatch, fault, limit, why):
    (tmp_path / FIRST).parent.mkdir()
    (tmp_path / FIRST).write_bytes(published(FIRST))
    host.faults[SECOND] = fault
    if limit:
        monkeypatch.setattr(downloader, limit, 0.1)
    with pytest.raises(InputError, match=f"{re.escape(SECOND)}.*{why}.*give a folder"):
        host.download()
    assert files_in(tmp_path) == {FIRST}


def test_cancelling_leaves_no_half_file(host, tmp_path):
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        host.download(cancel)
    assert files_in(tmp_path) == set()


def test_a_folder_that_cannot_be_written_is_named(host, tmp_path):
    (tmp_path / FIRST).parent.write_text("a file, where the folder should be")
    with pytest.raises(InputError, match=r"cannot be saved in .*semeval2010_task8"):
        host.download()
