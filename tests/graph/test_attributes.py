"""Attributes in Knowledge and in search, and what a negated relation does to an edge."""

import io
import json
from urllib.parse import urlencode

import networkx
import pytest
from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.curation.schema.changes import change_schema
from ml.markup import Relation
from ml.schema import Attribute
from tests.graph.support import curate, edges, evidence
from tests.graph.test_exports import export, rows
from tests.lab import command, line
from tests.suggesting import suggest

STOMACH, SPLEEN, LIVER = ((name, "anatomical", "vagus nerve") for name in ("stomach", "spleen", "liver"))


def said(text, document, species=None, damaged=False, **attributes):
    found = line(text, (1, 2, "anatomical"), document=document)
    found["relations"][0]["attributes"] = attributes
    found["mentions"][1]["attributes"] = {"damaged": damaged}
    return found | ({"attributes": {"species": species}} if species else {})


def add_denials(lab):
    """The stomach has two papers for and one against. The spleen is only denied, and the liver by a machine."""
    change_schema(
        lab.project, lambda old: replace(old, attributes=(*old.attributes, Attribute("damaged", on="mention")))
    )
    curate(
        lab,
        said("The [vagus nerve] supplies the [stomach].", "PMC1", "rat", side="left"),
        said("The [vagus nerve] may supply the ulcerated [stomach].", "PMC2", "mouse", True, certainty="hedged"),
        said("The [vagus nerve] misses the [stomach].", "PMC3", certainty="negated"),
        said("The [vagus nerve] does not innervate the [spleen].", "PMC2", "mouse", certainty="negated"),
    )
    lab.load([line("The [vagus nerve] avoids the [liver].", document="PMC1a")])
    lab.sentences.update(split=Split.TRAINING)
    denial = Relation("m1", "m2", "anatomical", confidence=0.9, attributes={"certainty": "negated"})
    suggest(lab.project, [(lab.sentences.last().pk, (denial,))])


@pytest.fixture
def denied(lab):
    add_denials(lab)
    return lab


def asking(*filters, **more):
    return "?" + urlencode({"attribute": filters, **more}, doseq=True)


def papers(person, *filters):
    return {key[0]: edge["papers"] for key, edge in edges(person, asking(*filters)).items()}


def found(person, *filters, **more):
    response = person.api("GET", f"sentences/{asking(*filters, **more)}")
    assert response.status_code == 200, response.content
    documents = [each["document"] for each in response.json()["results"]]
    page = person.get("corpus/", attribute=filters, **more)
    assert [each["hit"].sentence.document.name for each in page.context["hits"]] == documents
    return documents


def test_a_negated_relation_counts_against_its_edge_and_never_for_it(denied):
    graph = edges(denied.lead)
    assert (graph[STOMACH]["papers"], graph[STOMACH]["curated"]["cited"]) == (2, ["PMC1", "PMC2"])
    assert graph[STOMACH]["negated"]["cited"] == ["PMC3"]
    assert (graph[SPLEEN]["papers"], graph[LIVER]["papers"], graph[LIVER]["predicted_negated"]["papers"]) == (0, 0, 1)
    assert not {"curated", "predicted"} & {*graph[SPLEEN], *graph[LIVER]}
    assert list(edges(denied.lead, "?node=spleen")) == [SPLEEN]
    assert LIVER not in edges(denied.lead, "?evidence=curated")
    _, hedged, against = evidence(denied.lead, graph[STOMACH])
    assert (hedged["attributes"], hedged["document_attributes"]) == ({"certainty": "hedged"}, {"species": "mouse"})
    [end] = [part for piece, part in hedged["pieces"] if piece == "stomach"]
    assert hedged[f"{end}_attributes"] == {"damaged": True}
    assert against["negated"]


def test_no_file_makes_a_claim_of_a_denial(denied):
    table = [
        (r["relation"], r["papers"], r["curated_documents"], r["confidence"]) for r in rows(export(denied.lead, "csv"))
    ]
    assert table == [("anatomical", "2", "PMC1; PMC2", ""), *[("not anatomical", "0", "", "")] * 2]
    sentences = rows(export(denied.lead, "evidence"))
    assert [(each["relation"], each["negated"], each["document_species"]) for each in sentences[:3]] == [
        ("anatomical", "no", "rat"),
        ("anatomical", "no", "mouse"),
        ("not anatomical", "yes", ""),
    ]
    graph = networkx.read_graphml(io.BytesIO(export(denied.lead, "graphml")))
    assert [(data["papers"], data["negated_documents"]) for *_, data in graph.edges(data=True)] == [(2, "PMC3")]
    assert any("(curated: PMC2)" in (text or "") for _, text in graph.nodes(data="only_negated"))


def test_a_sentence_that_states_and_denies_a_pair_counts_once_each_way(lab):
    both = line(
        "The [vagus] reaches the [stomach] and [stomach], not the [stomach].",
        *((1, n, "anatomical") for n in (2, 3, 4)),
    )
    both["relations"][1]["attributes"] = {"side": "left"}
    both["relations"][2]["attributes"] = {"certainty": "negated"}
    curate(lab, both)
    edge = edges(lab.lead)[STOMACH]
    assert (edge["curated"]["sentences"], edge["negated"]["sentences"]) == (1, 1)
    assert papers(lab.lead, "side=left") == {"stomach": 1}


def test_counts_and_files_follow_each_filter(denied, tmp_path):
    assert papers(denied.lead, "certainty=asserted") == papers(denied.lead, "damaged=yes") == {"stomach": 1}
    assert papers(denied.lead, "species=mouse") == {"stomach": 1, "spleen": 0}
    assert papers(denied.lead, "species=mouse", "damaged=no") == {"spleen": 0}
    assert papers(denied.lead, "document:Species=") == {"stomach": 0, "liver": 0}
    for format in ("csv", "evidence", "graphml", "html"):
        command(
            "export_knowledge", "lab", "--format", format, "--output", tmp_path / format, "--attribute", "species=rat"
        )
        content = (tmp_path / format).read_bytes()
        assert content == export(denied.lead, format, attribute=["species=rat"])
        assert (b"PMC1" in content, b"PMC2" in content, b"spleen" in content) == (True, False, False)


@pytest.mark.parametrize(
    "filters", [["colour=red"], ["side=up"], ["side"], ["damaged=maybe"], ["side=left", "side=right"]]
)
def test_a_filter_that_cannot_hold_is_refused(denied, filters):
    for path in ("knowledge/", "sentences/"):
        assert denied.lead.api("GET", path + asking(*filters)).status_code == 400
    for path in ("knowledge/", "corpus/"):
        assert b"notice error" in denied.lead.get(path, attribute=filters).content


def test_a_change_of_attributes_alone_shows_at_once(lab):
    lab.fill(1)
    sentence = lab.lead.next()
    lab.lead.submit(sentence, (1, 2, "anatomical"), attributes={"species": "rat"})
    assert papers(lab.lead, "species=rat") == {"stomach": 1}
    denial = {"head": "m1", "tail": "m2", "label": "anatomical", "attributes": {"certainty": "negated"}}
    lab.lead.submit(lab.lead.open(sentence["id"]), relations=[denial], attributes={"species": "cat"})
    assert (papers(lab.lead, "species=rat"), papers(lab.lead, "species=cat")) == ({}, {"stomach": 0})


def test_search_filters_by_each_level_and_by_former_names(denied):
    viewer = denied.person("viewer", "viewer")
    for person in (denied.lead, viewer):
        assert found(person, "certainty=negated") == ["PMC3", "PMC2"]
        assert found(person, "certainty=asserted") == ["PMC1"]
        assert found(person, "species=mouse", "damaged=yes", mention="stomach") == ["PMC2"]
        assert found(person, "damaged=yes", mention="vagus") == found(person, "side=left", label="functional") == []
    assert (found(denied.lead, "species="), found(viewer, "species=")) == (["PMC3", "PMC1a"], ["PMC3"])
    assert viewer.api("GET", "sentences/").json()["results"][0]["attributes"] == {"species": "rat"}

    def renamed(old):
        values = {"values": ("asserted", "hedged", "a=no"), "former_values": {"negated": "a=no"}}
        first = replace(old.attributes[0], name="status", former_names=("certainty",), **values)
        return replace(old, attributes=(first, *old.attributes[1:]))

    change_schema(denied.project, renamed)
    assert found(denied.lead, "status=a=no") == found(denied.lead, "certainty=negated") == ["PMC3", "PMC2"]
    assert papers(denied.lead, "status=a=no") == {"stomach": 0, "spleen": 0, "liver": 0}


def test_filters_give_away_nobody_elses_attributes(lab):
    lab.load([line(f"In rat {n} the [vagus nerve] supplies the [stomach].", document="PMC1") for n in range(2)])
    ann, bob = lab.person("ann"), lab.person("bob")
    denial = {"head": "m1", "tail": "m2", "label": "anatomical", "attributes": {"certainty": "negated"}}
    ann.submit(ann.next(), relations=[denial], attributes={"species": "rat"})
    assert found(ann, "species=rat") == found(lab.lead, "species=rat") == ["PMC1", "PMC1"]
    assert lab.lead.api("GET", "annotations/").json()["results"][0]["attributes"] == {"species": "rat"}
    assert found(bob, "species=rat") == found(bob, "certainty=negated") == []
    assert 'rat"}' not in json.dumps(bob.api("GET", "sentences/").json())
    # The lead now holds the paper's other sentence, and may have to give its species.
    lab.lead.next()
    assert (found(lab.lead, "species=rat"), found(lab.lead, "species=rat", curator="ann")) == ([], [])
    assert papers(lab.lead, "species=rat") == {}
    assert "document_attributes" not in evidence(lab.lead, edges(lab.lead)[STOMACH])[0]
    assert "species" not in json.dumps(lab.lead.api("GET", "sentences/").json())
