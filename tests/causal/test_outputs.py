import csv
import io
import json

import networkx
import pytest

from benchmarks.support.causal_findings import findings_of, kidneys, reading, says
from ml.causal.graph.edges import edge_id
from ml.errors import InputError
from ml.text.spreadsheets import unescape_formula
from models_app.causal import export
from models_app.causal.explorer import RunEvidenceQuery, evidence_of, graph_of, sentences_of

CONTRADICTED = edge_id("sicca", "acidosis")


def made(name, findings, verdicts=None):
    return b"".join(export.FILES[name](findings, "Kidneys", verdicts or {}))


def rows(name, findings):
    return list(csv.DictReader(io.StringIO(made(name, findings).decode(), newline="")))


def test_the_drawing_keeps_denials_apart_and_has_verdicts_and_triangles():
    graph = graph_of(kidneys(), "Kidneys", {CONTRADICTED: "disputed"})
    edges = {edge.id: edge for edge in graph.edges}
    edge, denied = edges[CONTRADICTED], edges[edge_id("coffee", "sicca")]
    assert (edge.label, edge.papers, edge.predicted.cited, edge.negated.cited) == ("hedged", 1, ("PMC3",), ("PMC4",))
    assert (edge.attributes, edge.mediators, edge.confounders) == ({"review": "disputed"}, ("nephritis",), ())
    assert (denied.label, denied.papers, denied.predicted) == ("negated", 0, None)
    assert denied.attributes == {"review": "not reviewed"}
    assert [node.name for node in graph.nodes if not node.centrality] == ["coffee"]
    assert [factor.name for factor in graph.factors] == ["nephritis", "acidosis", "dry eyes"]


def test_a_query_gets_the_support_the_denials_or_a_factors_sentences():
    findings = kidneys()
    support, denials = (sentences_of(findings, RunEvidenceQuery(edge=CONTRADICTED, negated=no)) for no in (False, True))
    assert support[0].pieces == [("Sicca", "head"), (" may cause ", ""), ("acidosis", "tail"), (".", "")]
    assert [each.certainty for each in support + denials] == ["hedged", "negated"]
    assert evidence_of(findings)[CONTRADICTED] == support + denials
    (named,) = sentences_of(findings, RunEvidenceQuery(factor="dry eyes"))
    assert named.pieces == [("Most had ", ""), ("dry eyes", "factor"), (".", "")]
    assert sentences_of(findings, RunEvidenceQuery(edge="unknown")) == []
    with pytest.raises(InputError, match="an edge or a factor"):
        sentences_of(findings, RunEvidenceQuery())


def test_an_edges_sentences_leave_out_their_other_links_and_keep_their_places():
    findings = kidneys()
    for edge, sentences in evidence_of(findings).items():
        assert [
            each for no in (False, True) for each in sentences_of(findings, RunEvidenceQuery(edge=edge, negated=no))
        ] == sentences


def test_the_tables_start_with_their_public_columns():
    edges, factors = rows("edges.csv", kidneys()), rows("factors.csv", kidneys())
    assert len(edges) == 8
    assert list(edges[1].items())[:6] == [
        ("cause", "sicca"),
        ("effect", "nephritis"),
        ("sentence", "Nephritis may follow SS."),
        ("document", "PMC2"),
        ("confidence", "0.95"),
        ("certainty", "hedged"),
    ]
    assert list(factors[1]) == ["factor", "class", "route", "sentence", "start", "end", "document", "name", "sign"]
    assert (factors[1]["factor"], factors[1]["name"]) == ("Nephritis", "nephritis")
    assert [(r["structure"], r["through"], r["certainty"]) for r in rows("structures.csv", kidneys())][-3:] == [
        ("chain", "acidosis", "hedged"),
        ("mediator", "nephritis", "hedged"),
        ("confounder", "sicca", "hedged"),
    ]


@pytest.mark.parametrize(
    ("marked", "factor"),
    [
        ('𝛼 "quoted",\r\n[rash] and [b]', "rash"),
        ("- A [rash] and [b]", "rash"),
        ("'=A [rash] and [b]", "rash"),
        ("[=1+1] and [b]", "'=1+1"),
        ("-[@rash] and [b]", "'-@rash"),
        ("It was anti[-Ro] and [b]", "anti-Ro"),
        ("It was  - [+ve] and [b]", "was  - +ve"),
    ],
)
def test_no_cell_is_a_formula_and_offsets_hold_in_the_cell(marked, factor):
    found = reading(marked, (1, 2), document="=doc", factors=[(1, "@class", "tagger")])
    (row,), (edge,) = (rows(name, findings_of(found)) for name in ("factors.csv", "edges.csv"))
    assert row["sentence"][int(row["start"]) : int(row["end"])] == row["factor"] == factor
    assert edge["sentence"][int(edge["effect_start"]) : int(edge["effect_end"])] == "b"
    assert unescape_formula(row["sentence"]) == unescape_formula(edge["sentence"]) == found.text
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in (*row.values(), *edge.values()))


def test_graphml_is_directed_has_centrality_and_no_edge_that_is_only_denied():
    graph = networkx.read_graphml(io.BytesIO(made("graph.graphml", kidneys(), {CONTRADICTED: "associative"})))
    graph = networkx.relabel_nodes(graph, dict(graph.nodes(data="label")))
    assert type(graph) is networkx.DiGraph
    assert "coffee" not in graph
    assert graph.nodes["smoking"]["centrality"] < graph.nodes["osteomalacia"]["centrality"] < 1
    edge = graph["sicca"]["acidosis"]
    assert (edge["id"], edge["review"], edge["papers"], edge["negating"]) == (CONTRADICTED, "associative", 1, 1)


def test_control_characters_neither_break_graphml_nor_merge_nodes():
    findings = findings_of(says("a\x01b", "<c> &", document="\x00"), says("a\x02b", "<c> &"))
    graph = networkx.read_graphml(io.BytesIO(made("graph.graphml", findings)))
    assert sorted(label for _, label in graph.nodes(data="label")) == ["<c> &", "a b", "a b"]


def test_the_page_holds_each_sentence_once():
    assert made("graph.html", kidneys()).count(b"Sicca causes nephritis.") == 1


@pytest.mark.parametrize(("findings", "edges"), [(kidneys(), 5), (findings_of(), 0)])
def test_every_file_is_written_even_if_nothing_was_found(findings, edges, tmp_path):
    folder = tmp_path / "new" / "out"
    export.write_all(findings, "Kidneys", folder)
    assert {path.name for path in folder.glob("[!.]*")} == set(export.FILES)
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["edges"], summary["entities_by"]) == (edges, "the vocabulary matcher")
    assert networkx.read_graphml(folder / "graph.graphml").number_of_edges() == edges


def test_a_failure_leaves_the_earlier_files_whole(tmp_path, monkeypatch):
    def full(*_):
        yield b"half"
        raise OSError(28, "No space left on device")

    export.write_all(kidneys(), "Kidneys", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setitem(export.FILES, "graph.html", full)
    with pytest.raises(InputError, match="No space left"):
        export.write_all(findings_of(), "Nothing", tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
