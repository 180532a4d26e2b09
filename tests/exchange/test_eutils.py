"""Fetching, from a loopback server that replays NCBI's recorded replies."""

import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from annotator.exchange import formats
from annotator.exchange.imports.pubmed import eutils
from benchmarks.support.data import SHARED
from ml.errors import InputError
from tests.shared import needs_corpora

pytestmark = needs_corpora


def recorded(name):
    return (SHARED / "formats" / "eutils" / f"{name}.xml").read_bytes()


@pytest.fixture
def ncbi(monkeypatch):
    """`replies` are bodies or statuses, given in turn; after them `answer` is asked. The clock only counts sleep."""
    state = SimpleNamespace(replies=[], asked=[], times=[], lost=[], now=0.0, answer=lambda form: 500)

    def sleep(seconds):
        state.now += seconds

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            state.asked.append(form)
            state.times.append(state.now)
            reply = state.replies.pop(0) if state.replies else state.answer(form)
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(b"" if isinstance(reply, int) else reply)

    def fetch(wanted, **options):
        url = f"http://127.0.0.1:{server.server_port}"
        sources = eutils.fetch(wanted, base_url=url, **{"set_aside": state.lost.append} | options)
        return list(dict.fromkeys(record.document for source in sources for record in formats.read(source, print)))

    monkeypatch.setattr(eutils, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: state.now))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state.fetch = fetch
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()


def test_ids_that_are_not_found_are_reported(ncbi):
    ncbi.replies = [recorded("efetch_ok"), recorded("efetch_ok")]
    assert ncbi.fetch("PMID: 12091962, 9997\n9997 5", email="lead@example.org") == ["12091962", "9997"]
    assert [item.where for item in ncbi.lost] == ["5"]
    assert ncbi.asked[0].items() >= {"id": "12091962,9997,5", "tool": "axonote", "email": "lead@example.org"}.items()
    with pytest.raises(InputError, match=r"no record of 5$"):
        ncbi.fetch(["9997", "5"], set_aside=None)


def test_a_pmcid_brings_the_full_text(ncbi):
    article = (SHARED / "formats/pmc_jats/pone.0046493.nxml").read_bytes()
    missing = b'<error id="1">The following PMCID is not available</error>'
    ncbi.replies = [b"<pmc-articleset>%s%s</pmc-articleset>" % (article[article.index(b"<article ") :], missing)]
    assert ncbi.fetch(["pmc3460867", "PMC1"]) == ["PMC3460867"]
    assert (ncbi.asked[0]["db"], [item.where for item in ncbi.lost]) == ("pmc", ["PMC1"])


def test_passing_faults_are_tried_again(ncbi):
    ncbi.replies = [429, 502, recorded("efetch_ok")[:900], b"<html/>", recorded("efetch_ok")]
    assert "9997" in ncbi.fetch("9997")
    assert ncbi.times == [0, 7, 14, 18, 26]


@pytest.mark.parametrize(
    ("wanted", "reply", "message", "tries"),
    [
        ("abcXYZ", "esearch_empty_phrase_not_found", "finds nothing", 1),
        ("5", "efetch_error", "id parameter is empty", 1),
        ("5", "efetch_empty", "no record of 5", 1),
        ("5", 400, "refused", 1),
        ("5", 503, "6 tries", 6),
        (["5", "five"], 500, "'five' is neither", 0),
        (" ", 500, "give a PubMed query", 0),
    ],
)
def test_failures_name_their_cause(ncbi, wanted, reply, message, tries):
    ncbi.answer = lambda form: reply if isinstance(reply, int) else recorded(reply)
    with pytest.raises(InputError, match=message):
        ncbi.fetch(wanted)
    assert len(ncbi.asked) == tries


def test_a_query_stops_at_the_limit_and_says_so(ncbi):
    ncbi.replies = [recorded("esearch_ok").replace(b"41282813", b"9997"), recorded("efetch_ok")]
    ncbi.fetch("biopython", limit=1)
    assert (ncbi.asked[1]["id"], [item.why for item in ncbi.lost]) == ("9997", ["papers past the limit of 1: 62"])


@pytest.mark.parametrize(("api_key", "rate"), [("", 3), ("a-key", 10)])
def test_a_large_search_is_split_on_dates_within_the_rate_limit(ncbi, api_key, rate):
    days = {str(n): f"{date(1990, 1, 1) + timedelta(days=n // 3):%Y/%m/%d}" for n in range(1, 10_501)}
    paper = "<MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>Guts</ArticleTitle></Article></MedlineCitation>"

    def answer(form):
        if "id" in form:
            return f"<PubmedArticleSet>{''.join(map(paper.format, form['id'].split(',')))}</PubmedArticleSet>".encode()
        hits = [pmid for pmid, day in days.items() if form.get("mindate", "0") <= day <= form.get("maxdate", "9")]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in hits[: min(int(form["retmax"]), 9999)])
        return f"<eSearchResult><Count>{len(hits)}</Count><IdList>{ids}</IdList></eSearchResult>".encode()

    ncbi.answer = answer
    assert (sorted(ncbi.fetch("gut", api_key=api_key)), ncbi.lost) == (sorted(days), [])
    assert all(later - earlier > 1 for earlier, later in zip(ncbi.times, ncbi.times[rate:], strict=False))
