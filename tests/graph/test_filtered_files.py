"""A file holds what the explorer shows, and its search knows every spelling that the graph does."""

import io
import json

import networkx
import pytest

from annotator.corpus.vocabulary import add_terms
from annotator.projects.archiving import archive
from benchmarks.support.causal_findings import findings_of, kidneys, lowers, says
from ml.causal.graph.edges import edge_id
from ml.text.vocabulary import VocabularyEntry
from tests.causal.runs import finished
from tests.graph.support import wiring
from tests.graph.test_exports import export, rows
from tests.lab import command


@pytest.mark.parametrize(
    ("kind", "papers", "absent"), [("curated", [2, 1, 1], b"PMC4"), ("predicted", [1, 1], b"PMC1")]
)
def test_no_format_holds_or_counts_the_other_kind_of_evidence(lab, tmp_path, kind, papers, absent):
    wiring(lab)
    files = {format: export(lab.lead, format, evidence=kind) for format in ("csv", "evidence", "graphml", "html")}
    assert [format for format, content in files.items() if absent + b'"' in content or absent + b"<" in content] == []
    assert [int(each["papers"]) for each in rows(files["csv"])] == papers
    assert [each["evidence"] for each in rows(files["evidence"])] == [kind] * sum(papers)
    graph = networkx.read_graphml(io.BytesIO(files["graphml"]))
    assert sorted((count for *_, count in graph.edges(data="papers")), reverse=True) == papers
    command("export_knowledge", "lab", "--format", "csv", "--output", tmp_path / "out.csv", "--evidence", kind)
    assert (tmp_path / "out.csv").read_bytes() == files["csv"]


def test_a_run_s_files_hold_the_chosen_edges_and_factors_even_once_archived(lab):
    run = finished(lab, kidneys())
    archive(lab.project)
    chosen = {"edges": [edge_id("sicca", "acidosis"), edge_id("acidosis", "osteomalacia")], "factors": ["dry eyes"]}

    def file(name):
        return lab.lead.api("POST", f"{run}export/", {"file": name, **chosen}).content

    assert [(each["effect"], each["certainty"]) for each in rows(file("edges.csv"))] == [
        ("osteomalacia", "asserted"),
        ("acidosis", "hedged"),
        ("acidosis", "negated"),
    ]
    assert [each["name"] for each in rows(file("factors.csv"))] == ["dry eyes"]
    assert [(each["structure"], each["through"]) for each in rows(file("structures.csv"))] == [("chain", "acidosis")]
    assert networkx.read_graphml(io.BytesIO(file("graph.graphml"))).number_of_edges() == 2
    assert [word in file("graph.html") for word in (b"osteomalacia", b"Smoking", b"Coffee")] == [True, False, False]
    assert [json.loads(file("summary.json"))[name] for name in ("edges", "factors")] == [2, 1]


def test_an_edge_that_is_exported_without_its_opposite_is_still_opposed(lab):
    run = finished(lab, findings_of(says("Statins", "stroke"), lowers("Statins", "stroke", document="PMC2")))
    file = lab.lead.api("POST", f"{run}export/", {"file": "graph.graphml", "edges": [edge_id("statins", "stroke")]})
    assert [count for *_, count in networkx.read_graphml(io.BytesIO(file.content)).edges(data="opposing")] == [1]


def test_search_knows_the_project_s_vocabulary(lab):
    wiring(lab)
    add_terms(lab.project, [VocabularyEntry("gaster", "stomach", "structure")])
    names = {each["id"]: each["name"] for each in lab.lead.api("GET", "knowledge/").json()["nodes"]}
    [match] = lab.lead.api("GET", "knowledge/search/?name=gaster").json()["results"]
    assert (names[match["node"]], match["exact"]) == ("stomach", True)
