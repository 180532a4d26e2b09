"""What lowers a thing is never shown, chained, ranked, reviewed or corrected as its cause."""

import csv
import io
import json

import msgspec
import networkx
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from benchmarks.support.causal_findings import findings_of, lowers, reading, says
from benchmarks.support.causal_stand_in import finding, install_card
from ml.causal.extraction.findings_migration import upgrade_findings
from ml.causal.graph.edges import edge_id, edges_of
from ml.causal.graph.factors import ranked_factors
from models_app.causal.explorer import RunEvidenceQuery, graph_of, sentences_of
from models_app.causal.models import Extraction
from tests.causal.runs import upload
from tests.causal.test_outputs import made, rows
from tests.causal.test_review import edges, judge, sampled

RISK = "risk factors"


def disputed():
    return findings_of(
        lowers("Statins", "stroke"),
        lowers("Statins", "stroke", document="PMC2"),
        says("Statins", "stroke", document="PMC3"),
        lowers("Statins", "stroke", "negated", "PMC4"),
    )


def table(person, address):
    return list(csv.DictReader(io.StringIO(person.api("GET", address).content.decode("utf-8-sig"))))


def test_papers_that_disagree_give_two_edges_and_a_denial_counts_against_its_own_sign():
    down, up = graph_of(disputed(), "").edges
    assert (down.sign, down.papers, down.opposed.cited, down.negated.cited) == ("decreases", 2, ("PMC3",), ("PMC4",))
    assert (up.sign, up.papers, up.opposed.papers, up.negated) == ("increases", 1, 2, None)
    assert [each.sign for each in sentences_of(disputed(), RunEvidenceQuery(edge=down.id))] == ["decreases"] * 2


def test_a_denial_of_any_link_counts_against_both_signs_and_one_of_the_other_sign_stands_alone():
    none = reading("[A] has no effect on [b].", (1, 2, "negated", 0.9, "unknown"))
    findings = findings_of(says("A", "b"), lowers("A", "b"), none)
    assert [edge.contradicted for edge in edges_of(findings)] == [True, True]
    assert {row["edge"] for row in rows("edges.csv", findings)} == {edge.id for edge in edges_of(findings)}
    apart = edges_of(findings_of(says("A", "b"), lowers("A", "b", "negated")))
    assert [(e.sign, e.certainty, e.contradicted) for e in apart] == [
        ("increases", "asserted", False),
        ("decreases", "negated", False),
    ]


def test_every_file_has_the_sign():
    assert [row["sign"] for row in rows("edges.csv", disputed())] == [
        "decreases",
        "decreases",
        "increases",
        "decreases",
    ]
    graph = networkx.read_graphml(io.BytesIO(made("graph.graphml", disputed())))
    found = [(facts["sign"], facts["papers"], facts["opposing"]) for *_, facts in graph.edges(data=True)]
    assert found == [("decreases", 2, 1), ("increases", 1, 2)]
    summary = json.loads(made("summary.json", disputed()))
    assert (summary["edges"], summary["signs"]) == (2, {"increases": 1, "decreases": 1, "unknown": 0})


def test_a_chain_multiplies_its_signs_and_a_mediator_agrees_with_its_edge():
    def structures(*readings):
        return {row["structure"]: (row["sign"], row["signs"]) for row in rows("structures.csv", findings_of(*readings))}

    way = lowers("a", "m"), says("m", "b")
    assert structures(*way) == {"chain": ("decreases", "decreases increases")}
    assert structures(lowers("a", "m"), lowers("m", "b"))["chain"][0] == "increases"
    assert structures(way[0], reading("[m] affects [b].", (1, 2, "asserted", 0.9, "unknown")))["chain"][0] == "unknown"
    assert structures(*way, lowers("a", "b"))["mediator"] == ("decreases", "decreases increases decreases")
    assert "mediator" not in structures(*way, says("a", "b"))
    assert not any(edge.mediators for edge in graph_of(findings_of(*way, says("a", "b")), "").edges)


def factors(*readings):
    ranked = ranked_factors(upgrade_findings(findings_of(*readings, disease="stroke")))
    return {each.node: (each.kind, each.increasing, each.decreasing) for each in ranked}


@pytest.mark.parametrize(
    ("marked", "links", "kind", "route", "expected"),
    [
        ("[Tea] prevents [stroke].", [(1, 2)], RISK, "both", ("", 0, 1)),
        ("[Tea] prevents [stroke].", [(1, 2)], "diagnostic tests", "causal", ("", 0, 1)),
        ("[Tea] causes [stroke].", [(1, 2)], "diagnostic tests", "causal", (RISK, 1, 0)),
        ("[Tea] is associated with [stroke].", [(1, 2, "associative")], "diagnostic tests", "causal", ("", 0, 0)),
        ("[Tea] protects against stroke.", [], RISK, "tagger", ("", 0, 1)),
        ("[Tea] protects against stroke.", [], "diagnostic tests", "tagger", ("", 0, 1)),
        ("[Tea] improves [gait].", [(1, 2)], "diagnostic tests", "tagger", ("", 0, 0)),
        ("[Tea] was lower in stroke.", [], "diagnostic tests", "tagger", ("diagnostic tests", 0, 0)),
        ("[Tea] is not a risk factor for stroke.", [], RISK, "tagger", ("", 0, 0)),
        ("[Tea] is a major risk factor for [stroke].", [(1, 2, "associative")], "", "causal", (RISK, 1, 0)),
        ("[Tea] was recorded.", [], RISK, "tagger", ("", 0, 0)),
        ("[Tea] is a risk factor for stroke.", [], RISK, "tagger", (RISK, 1, 0)),
        ("[Tea] was associated with a lower risk.", [], RISK, "tagger", ("", 0, 1)),
    ],
)
def test_a_factor_has_only_the_class_that_its_sentence_supports(marked, links, kind, route, expected):
    assert factors(reading(marked, *links, factors=[(1, kind, route)]), reading("On [stroke].")) == {"tea": expected}


@pytest.mark.parametrize(("kind", "expected"), [("associated conditions", ""), (RISK, RISK)])
def test_an_operation_is_no_condition_but_can_be_a_risk_factor(kind, expected):
    found = factors(reading("A [splenectomy] was predictive.", factors=[(1, kind, "tagger")]), reading("On [stroke]."))
    assert found == {"splenectomy": (expected, 0, 0)}


def test_what_mostly_lowers_the_disease_is_no_risk_factor_wherever_else_it_is_named():
    def paper(name, marked, *links):
        return reading(marked, *links, document=name, factors=[(1, RISK, "both" if links else "tagger")])

    lowering = [paper(name, "[Tea] prevents [stroke].", (1, 2)) for name in "ab"]
    others = paper("c", "[Tea] causes [stroke].", (1, 2)), paper("a", "[Tea] was recorded.")
    assert factors(*lowering, *others) == {"tea": ("", 1, 2)}


def test_the_strictly_causal_table_has_only_the_judged_sign_and_no_denial(lab):
    run, viewer = sampled(lab, disputed()), lab.person("viewer", "viewer")
    first = lab.person("first")
    for edge in edges(first, run):
        verdict = "strictly causal" if edge["sign"] == "decreases" else "unrelated"
        assert first.api("PUT", f"{run}review/edges/{edge['id']}/", {"verdict": verdict}).status_code == 204
    strict = table(viewer, f"{run}files/edges.csv/?review=strictly+causal")
    assert [(row["sign"], row["certainty"]) for row in strict] == [("decreases", "asserted")] * 2
    reviews = [row["review"] for row in table(viewer, f"{run}files/edges.csv/")]
    assert reviews == ["strictly causal", "strictly causal", "unrelated", "not reviewed"]
    graph = networkx.read_graphml(
        io.BytesIO(viewer.api("GET", f"{run}files/graph.graphml/?review=strictly+causal").content)
    )
    assert [(facts["sign"], facts["negating"]) for *_, facts in graph.edges(data=True)] == [("decreases", 1)]


def test_a_reviewer_is_shown_the_sign(lab):
    run = sampled(lab, findings_of(lowers("Statins", "stroke")))
    assert "decreases" in lab.person("first").get(run.replace("causes", "edges")).text


def test_a_run_from_before_signs_opens_with_them_and_keeps_its_verdicts(lab):
    old = findings_of(
        reading("[Statins] prevent [stroke].", (1, 2), factors=[(1, RISK, "causal")]),
        reading("We saw [fever].", document="PMC2", factors=[(1, "signs and symptoms", "tagger")]),
        reading("In CVA we saw [ataxia].", document="PMC3", factors=[(1, "signs and symptoms", "tagger")]),
        disease="stroke",
    )
    run, viewer = sampled(lab, old), lab.person("viewer", "viewer")
    judge(lab.person("first"), run, "c")
    assert Extraction.objects.get().sample.get().edge == edge_id("statins", "stroke")
    stored = msgspec.to_builtins(old)
    del stored["signed"]
    for each in stored["readings"]:
        for part in (*each.get("links", ()), *each.get("factors", ())):
            del part["sign"]
    path = default_storage.save("causal/runs/old.json", ContentFile(json.dumps(stored)))
    Extraction.objects.update(findings=path, aliases=["CVA"])

    graph = viewer.api("GET", f"{run}graph/").json()
    assert [(e["sign"], e["attributes"]["review"]) for e in graph["edges"]] == [("decreases", "strictly causal")]
    assert [(f["name"], f["kind"]) for f in graph["factors"]] == [("ataxia", "signs and symptoms"), ("statins", "")]
    assert viewer.api("GET", run).json()["summary"]["factors"] == 2
    assert lab.lead.api("PUT", f"{run}review/", {"size": 5}).json()["size"] == 1


def test_a_title_that_is_no_sentence_reaches_the_model(lab):
    install_card()
    lab.lead.post("causes/start/", uploads=upload("pmid,title,abstract\n12345,On lupus,It is rare.\n", "a.csv"))
    with finding(findings_of()) as model:
        lab.work()
    assert model.call_args.kwargs["titles"] == {"12345": "On lupus"}
