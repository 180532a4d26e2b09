"""Gathering a concept with its parts and kinds."""

import pytest

from tests.exchange.support import add_terms
from tests.graph.support import curate, edges
from tests.graph.test_exports import export, rows
from tests.lab import command, line

ONTOLOGY = b"""format-version: 1.2
[Term]
id: U:1
name: stomach
synonym: "gaster" EXACT []
is_a: U:9
[Term]
id: U:2
name: fundus
relationship: part_of U:1
relationship: part_of U:3
[Term]
id: U:3
name: gastric wall
relationship: part_of U:1
relationship: part_of U:2
[Term]
id: U:4
name: pylorus
relationship: part_of U:1
relationship: part_of U:5
[Term]
id: U:5
name: duodenum
is_a: U:9
[Term]
id: U:9
name: viscus
"""


def add_parts(lab):
    """No sentence names the stomach itself. The fundus and the wall are each part of the other."""
    add_terms(lab, ONTOLOGY, "anatomy.obo")
    curate(
        lab,
        line(
            "The [vagus] supplies the [fundus] and [pylorus].",
            (1, 2, "anatomical"),
            (1, 3, "anatomical"),
            document="PMC1",
        ),
        line("The [gastric wall] has fibres of the [vagus].", (1, 2, "anatomical"), document="PMC1"),
        line("The [vagus] supplies the [pylorus].", (1, 2, "anatomical"), document="PMC2"),
        line("The [vagus] supplies the [duodenum].", (1, 2, "anatomical"), document="PMC3"),
        line("The [fundus] signals to the [pylorus].", (1, 2, "functional"), document="PMC3"),
    )


def counts(lab, query):
    """By the end that is not the vagus."""
    return {
        ({*key[::2]} - {"vagus nerve"}).pop(): (edge["papers"], edge["curated"]["sentences"])
        for key, edge in edges(lab.lead, query).items()
    }


@pytest.mark.parametrize("name", ["stomach", "Gaster", "U:1"])
def test_a_parent_counts_each_paper_and_sentence_of_its_parts_once(lab, name):
    add_parts(lab)
    assert counts(lab, f"?gather={name}") == {"stomach": (2, 3), "duodenum": (1, 1)}
    edge = edges(lab.lead, f"?gather={name}&node=stomach")["stomach", "anatomical", "vagus nerve"]
    assert lab.lead.api("GET", f"knowledge/edges/{edge['id']}/evidence/?gather={name}").json()["count"] == 3
    assert len(edges(lab.lead)) == 5


def test_a_part_of_two_chosen_parents_goes_to_the_narrower(lab):
    add_parts(lab)
    assert counts(lab, "?gather=viscus") == {"viscus": (3, 4)}
    assert counts(lab, "?gather=viscus&gather=stomach") == {"stomach": (2, 3), "viscus": (1, 1)}


def test_the_command_gathers_as_the_api_does_and_a_near_miss_is_refused(lab, tmp_path):
    add_parts(lab)
    command("export_knowledge", "lab", "--format", "csv", "--output", tmp_path / "out.csv", "--gather", "stomach")
    assert (tmp_path / "out.csv").read_bytes() == export(lab.lead, "csv", gather=["stomach"])
    assert "U:1" in rows((tmp_path / "out.csv").read_bytes())[0].values()
    assert "The nearest are: stomach" in lab.lead.api("GET", "knowledge/?gather=stomac").json()["detail"]
    offered = lab.lead.api("GET", "knowledge/search/?name=stom&parents=true").json()["parents"]
    assert offered == [{"concept": "U:1", "name": "stomach"}]


def test_a_node_has_its_concepts_name_even_if_that_name_marks_another_concept(lab):
    add_terms(lab, b"term,concept\nstomach,OTHER:1\n")
    add_terms(lab, ONTOLOGY, "anatomy.obo")
    curate(lab, line("The [vagus] supplies the [gaster].", (1, 2, "anatomical")))
    assert list(counts(lab, "")) == ["stomach"]


@pytest.mark.parametrize("name", ["stomach", "D000001"])
def test_mentions_that_are_linked_to_mesh_are_gathered_by_the_ontologys_cross_references(lab, name):
    xrefs = {b"stomach": 1, b"fundus": 2, b"pylorus": 3, b"duodenum": 3}
    ontology = ONTOLOGY
    for term, number in xrefs.items():
        ontology = ontology.replace(b"name: %s\n" % term, b"name: %s\nxref: MESH:D00000%d\n" % (term, number))
    add_terms(lab, ontology, "anatomy.obo")
    lines = []
    for number, words in enumerate(("belly", "dome", "gut"), 1):
        lines.append(line(f"The [vagus] supplies the [{words}].", (1, 2, "anatomical"), document=f"PMC{number}"))
        lines[-1]["mentions"][1]["concept"] = f"D00000{number}"
    curate(lab, *lines)
    # The duodenum gives the third id too, so that id is broader than the stomach.
    gathered = counts(lab, f"?gather={name}")
    assert (gathered.pop("gut"), list(gathered.values())) == ((1, 1), [(2, 2)])
