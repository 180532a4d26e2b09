"""What people write stays text, in every page and download of a project in which all of it is hostile."""

import csv
import io
import json
import re
import zipfile
from urllib.parse import urlsplit

import pytest
from django.test import Client
from lxml import etree, html
from markdown_it import MarkdownIt

from annotator.agreement import plots, tables
from annotator.exchange.formats import WRITERS
from models_app.causal.export import FILES
from models_app.graph import exports as knowledge
from tests.security.rules import RULES
from tests.security.trials import Trials
from tests.security.world import EVIL

RULE = {str(rule): rule for rule in RULES}
FORMULA = re.compile(r"\s*[=+\-@](?![\d.]+$)")
ACTIVE = "//*[@evil or @*[starts-with(name(), 'on')]] | //script[contains(., 'evil') and not(@type='application/json')]"
ADDRESSES = "//@href | //@src | //@action | //@*[name()='hx-get' or name()='hx-post']"


def check_tree(tree):
    assert tree.xpath(ACTIVE) == []
    for address in tree.xpath(ADDRESSES):
        assert urlsplit(address).scheme in ("", "http", "https", "data"), address
    assert tree.xpath("//img[contains(@src, 'evil')]") == []
    for script in tree.xpath("//script[@type='application/json']"):
        json.loads(script.text)


def check_file(name, data):
    """By the kind of program that opens it."""
    match name.rpartition(".")[2]:
        case "zip" | "xlsx":
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for entry in archive.namelist():
                    assert re.fullmatch(r"[\w.\[\]/-]+", entry), entry
                    assert not entry.startswith("/"), entry
                    assert ".." not in entry.split("/"), entry
                    check_file(entry, archive.read(entry))
        case "html":
            check_tree(html.fromstring(data.strip() or "<p>"))
        case "md":
            body = data.decode().partition("\n---\n")[2]
            anything_goes = MarkdownIt("commonmark").enable("table")
            anything_goes.validateLink = lambda url: True
            check_file("page.html", anything_goes.render(body))
        case "svg" | "xml" | "graphml":
            check_tree(tree := etree.fromstring(data))
            # A workbook's formulas.
            assert tree.findall(".//{*}f") == []
        case "tsv" if data.startswith(b"#FORMAT=WebAnno"):
            # Its header and its sentences' texts are not rows, and a token may be a lone sign, which is no formula.
            lines = [line.split("\t") for line in data.decode().split("\n")]
            assert len({len(cells) for cells in lines if cells[0] and not cells[0].startswith("#")}) == 1
            assert [cell for cells in lines for cell in cells if len(cell) > 1 and FORMULA.match(cell)] == []
        case "csv" | "tsv" as kind:
            text = io.StringIO(data.decode("utf-8-sig"), newline="")
            rows = list(csv.reader(text, delimiter="," if kind == "csv" else "\t"))
            assert {len(row) for row in rows} == {len(rows[0])}
            assert [cell for row in rows for cell in row if FORMULA.match(cell)] == []
        case "json":
            json.loads(data)
        case "jsonl":
            assert all(map(json.loads, data.splitlines()))


def check(response):
    """Whether it shows the hostile text at all."""
    data, where = getattr(response, "data", None) or b"".join(response), response.request
    assert response.status_code < 500, where
    try:
        if disposition := response.get("Content-Disposition"):
            check_file(re.fullmatch(r'attachment; filename="([\w.-]+)"', disposition)[1], data)
        elif data:
            check_file({"text/html": "html", "application/json": "json"}[response["Content-Type"].split(";")[0]], data)
    except Exception as error:
        error.add_note(f"In {where['REQUEST_METHOD']} {where['PATH_INFO']}?{where['QUERY_STRING']}")
        raise
    return b"evil" in data


def answers(world):
    """Each route as each role that may use it, and the page that it leads to, where its message is."""
    trials, client = Trials(), Client()
    for rule in RULES:
        for who in rule.allowed & {"lead", "curator", "viewer"} or rule.allowed:
            with trials.one():
                yield (response := world.ask(client, who, rule))
                if response.status_code == 302:
                    yield client.get(response.url, follow=True)


def downloads(world):
    lead, run = world.lab.lead, f"causes/{world.run.pk}"
    for name in WRITERS:
        yield lead.api("GET", f"export/?format={name}&all_annotators=true")
        yield lead.get("exports/", format=name, text=EVIL)
        yield lead.get("exports/", format=name, check=1)
    yield from (lead.get(f"agreement/{name}.svg") for name in plots.CHARTS)
    yield from (lead.get(f"agreement/{name}.csv") for name in tables.DOWNLOADS)
    yield from (lead.api("POST", "knowledge/export/", {"format": name}) for name in knowledge.WRITERS)
    yield from (lead.api("GET", f"{run}/files/{name}/") for name in FILES)


def echoes(world):
    """Pages that say back what was typed."""
    lead = world.lab.lead
    yield lead.get("corpus/", text="evil", comment=EVIL, mention=EVIL)
    yield lead.get("corpus/", label=EVIL)
    yield lead.get("agreement/", set=EVIL)
    yield lead.get("agreement/", curator=EVIL)
    yield lead.get("settings/vocabulary/terms/", q=EVIL)
    yield lead.get("settings/schema/label/", name=EVIL)
    yield lead.get(f"imports/{world.last_import.pk}/", q=EVIL, kind=EVIL)
    yield lead.get(f"imports/{world.failed_import.pk}/undo/")
    yield lead.post("settings/schema/label/act/", name=EVIL, action="retire")
    yield Client().post("/accounts/login/", {"username": EVIL, "password": EVIL, "next": EVIL})


def test_in_every_page_and_download(world):
    assert sum(map(check, answers(world))) > 200
    for response in downloads(world):
        assert response.status_code == 200, response.request
        check(response)
    assert all(map(check, echoes(world)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.html", f"<p>{EVIL}</p>"),
        ("page.html", f'<p title="{EVIL}">'),
        ("page.html", f'<script type="application/json">{json.dumps(EVIL)}</script>'),
        ("page.html", '<a href="javascript:evil()">'),
        ("README.md", "\n---\n<img evil>"),
        ("chart.svg", f"<text>{EVIL}</text>"),
        ("table.csv", "a,=1+1"),
        ("table.tsv", "a\t@b"),
        ("tokens.tsv", "#FORMAT=WebAnno TSV 3.3\n1-1\t0-1\ta\t=1+1"),
    ],
)
def test_the_checks_notice_text_that_is_not_escaped(name, content):
    with pytest.raises((AssertionError, etree.XMLSyntaxError)):
        check_file(name, content.encode())
