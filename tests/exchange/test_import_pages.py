"""The preview, the set-aside list, PubMed and the API, as a lead meets them."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotator.corpus.models import Import, Upload
from annotator.exchange.imports import previews
from tests.exchange.support import TERMS, add_terms, everything, jsonl, labelled_lines, preview
from tests.lab import Lab, command, line, pool_lines

TABLE = b"Key,Words,Note\nk1,The vagus supplies the heart. It beats.,<b>The heart</b> and the stomach.\nk2,No.,No.\n"


def shown(lab, path):
    lab.work()
    return lab.lead.get(path).text


def figures(page):
    return [int(each.replace(",", "")) for each in re.findall(r"<b>([\d,]+)</b>", page)]


def test_a_preview_writes_nothing_and_its_counts_are_those_of_the_import(lab):
    lab.load(labelled_lines(1), annotator="first")
    before = everything(lab)
    path = preview(lab.lead, {"a.jsonl": jsonl([*labelled_lines(3), line("One [nerve].")]), "b.pdf": b"%PDF-1.4"})
    page = shown(lab, path)
    for words in ("<mark>vagus nerve</mark>", "b.pdf: this is a PDF", "Fewer than two mentions"):
        assert words in page
    assert everything(lab) == before
    for _ in range(2):
        lab.lead.post(path, **{"import": ""})
    lab.work()
    counts = Import.objects.get(name="a.jsonl").counts
    assert figures(page) == [counts[name] for name in ("sentences", "mentions", "repeats", "set_aside")] == [2, 4, 1, 1]


def test_columns_are_picked_in_the_preview(lab):
    add_terms(lab)
    path = preview(lab.lead, {"a.csv": TABLE})
    assert '<option value="Note">' in shown(lab, path)
    lab.lead.post(path, column_text="Note", column_document="Key")
    assert "<mark>stomach</mark>" in shown(lab, path)
    lab.lead.post(path, column_text="Words", column_document="Key", **{"import": ""})
    lab.work()
    assert lab.sentences.values_list("document__name", "text").get() == ("k1", "The vagus supplies the heart.")


def test_a_preview_reads_only_the_start_and_discarding_removes_the_file(lab, monkeypatch):
    monkeypatch.setattr(previews, "MAX_SENTENCES_READ", 100)
    path = preview(lab.lead, {"a.jsonl": jsonl(pool_lines(1000, 1000)) + b"{"})
    page = shown(lab, path)
    assert re.search("the first 100 sentences.*about 1,000 sentences", page)
    assert "broken" not in page
    [[_, stored, _]] = Upload.objects.get().files
    assert "a.jsonl</a> waits" in lab.lead.get("imports/").text
    lab.lead.post(path, discard="")
    assert (default_storage.exists(stored), Upload.objects.count(), Import.objects.count()) == (False, 0, 0)


def test_a_long_set_aside_list_is_counted_by_reason_and_can_be_narrowed(lab, tmp_path):
    add_terms(lab)
    lines = [{"text": f"The heart of rat {n}."} for n in range(2500)] + [{"text": "The vagus is the vagus nerve."}]
    (tmp_path / "a").write_bytes(jsonl(lines + pool_lines(1)))
    assert len(command("import_corpus", "lab", tmp_path / "a")["set_aside"]) == 2501
    path = f"imports/{Import.objects.get().pk}/"
    assert re.search(r"Fewer than two mentions</a></td><td[^>]*>2,500", lab.lead.get(path).text)
    assert "a, line 2501" in lab.lead.get(path, kind="its mentions all name one thing").text
    assert lab.lead.get(path, q="rat 2499").text.count("a, line") == 1
    assert lab.lead.api("GET", f"{path}set-aside/?page=26").json()["results"][0]["where"] == "a, line 2501"


def test_too_many_files_are_refused_with_advice_and_an_upload_needs_its_token(lab):
    files = [SimpleUploadedFile(f"{n}.txt", b"a") for n in range(101)]
    assert "Pack them into a zip" in lab.lead.post("imports/", uploads=files).text
    lab.lead.client.handler.enforce_csrf_checks = True
    assert lab.lead.post("imports/", uploads=SimpleUploadedFile("a.txt", b"a")).status_code == 403
    assert not Upload.objects.exists()


def send(person, path, name, content, **fields):
    return person.client.post(f"/api{person.pages}{path}", {"files": SimpleUploadedFile(name, content), **fields})


def test_the_api_goes_from_a_vocabulary_to_an_import(lab):
    assert send(lab.lead, "vocabulary/", "terms.csv", TERMS, focus="true").json()["terms"] == 5
    job = send(lab.lead, "imports/", "a.csv", TABLE, column=["text=Words", "document=Key"], focus="true").json()
    lab.work()
    assert lab.lead.api("GET", f"jobs/{job['id']}/").json()["result"]["sentences"] == 1
    [listed] = lab.lead.api("GET", f"imports/?job={job['id']}").json()["results"]
    assert lab.lead.api("GET", f"imports/{listed['id']}/").json() == listed
    assert (listed["name"], listed["counts"]["set_aside"], listed["error"]) == ("a.csv", 3, "")
    for fields in ({"format": "pdf"}, {"column": "Words"}, {"per_focus": 0}, {"keepall": "true"}):
        assert send(lab.lead, "imports/", "a.csv", TABLE, **fields).status_code == 400


def test_imports_are_for_the_projects_leads_alone(lab):
    lab.load(pool_lines(1))
    one, waiting = f"imports/{Import.objects.get().pk}/", preview(lab.lead, {"a.csv": TABLE})
    calls = [("GET", "imports/"), ("POST", "imports/"), ("GET", one), ("DELETE", one), ("GET", f"{one}set-aside/")]
    for person in (lab.person("first"), lab.person("viewer", "viewer")):
        for method, path in [*calls, ("POST", "vocabulary/"), ("POST", "imports/pubmed/")]:
            assert person.api(method, path).status_code == 403
        for path in (waiting, f"{one}undo/", "imports/pubmed/"):
            assert person.post(path, discard="").status_code == 403
    other = Lab("other").lead
    assert other.api("DELETE", one).status_code == 404
    other.post(waiting, discard="")
    assert Upload.objects.exists()


ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{0}</PMID><Article><Journal><JournalIssue><PubDate><Year>2020</Year>"
    "</PubDate></JournalIssue></Journal><ArticleTitle>Paper {0}</ArticleTitle><Abstract><AbstractText Label='RESULTS'>"
    "The vagus supplies the heart.</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
)


@pytest.fixture
def ncbi(monkeypatch):
    """A loopback server that finds two papers for any query. It gives the requests that it got."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(form := parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            reply = "<eSearchResult><Count>2</Count><IdList><Id>1001</Id><Id>1002</Id></IdList></eSearchResult>"
            if "efetch" in self.path:
                papers = "".join(ARTICLE.format(each) for each in form["id"][0].split(",") if each != "9999")
                reply = f"<PubmedArticleSet>{papers}</PubmedArticleSet>"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AXONOTE_NCBI_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("AXONOTE_NCBI_KEY", "a-key")
        yield asked
        server.shutdown()


def test_pubmed_by_page_api_and_command(lab, ncbi, tmp_path):
    add_terms(lab)
    assert "National Library of Medicine" in lab.lead.get("imports/pubmed/").text
    lab.lead.post("imports/pubmed/", query="vagus nerve", limit=10)
    assert "copyright" in lab.lead.api("POST", "imports/pubmed/", {"query": "1003"}).json()["notice"]
    lab.work()
    (tmp_path / "ids.txt").write_text("1003\r\n1004\r\n")
    added = command("import_corpus", "lab", "--ids", tmp_path / "ids.txt", "9999")
    assert (added["sentences"], added["repeats"], added["set_aside"][-1]["where"]) == (1, 1, "9999")
    assert command("import_corpus", "lab", "--pubmed", "vagus")["repeats"] == 2
    first = lab.sentences.values_list("source__name", "document__title", "document__year", "section").first()
    assert (*first[:3], first[3].lower()) == ("PubMed: vagus nerve", "Paper 1001", 2020, "results")
    assert ncbi[0]["api_key"] == ["a-key"]
    assert "a-key" not in str(list(lab.project.jobs.values()))


def test_a_fetch_that_cannot_succeed_asks_nothing_of_ncbi(lab, ncbi):
    assert "no focus terms" in lab.lead.post("imports/pubmed/", query="vagus", limit=10, focus="on").text
    assert lab.lead.api("POST", "imports/pubmed/", {"query": " "}).status_code == 400
    with pytest.raises(CommandError, match="one of the three"):
        command("import_corpus", "lab")
    assert ncbi == []
