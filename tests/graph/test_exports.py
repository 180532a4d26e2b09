import csv
import io

import networkx
import pytest
from django.core.management import CommandError

from tests.graph.support import curate, edges, wiring
from tests.lab import command, line


def export(person, format, **choice):
    response = person.api("POST", "knowledge/export/", {"format": format, **choice})
    assert response.status_code == 200, response.content
    return response.content


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_tables_and_the_graph_hold_the_chosen_edges_with_their_papers(lab):
    wiring(lab)
    chosen = [edges(lab.lead)["stomach", "anatomical", "vagus nerve"]["id"]]
    [row] = rows(export(lab.lead, "csv", edges=chosen))
    assert (row["papers"], row["curated_documents"], row["predicted_documents"]) == ("3", "PMC1; PMC2", "PMC4")
    sentences = rows(export(lab.lead, "evidence", edges=chosen))
    assert [each["evidence"] for each in sentences] == ["curated", "curated", "predicted"]
    assert sentences[0]["sentence"] == "The vagus nerve supplies the stomach."
    graph = networkx.read_graphml(io.BytesIO(export(lab.lead, "graphml")))
    assert not graph.is_directed()
    assert sorted((e["curated_papers"], e["predicted_papers"]) for *_, e in graph.edges(data=True)) == [
        (0, 1),
        (1, 0),
        (1, 0),
        (2, 1),
    ]
    assert b"diaphragm" not in export(lab.lead, "html", edges=chosen)


def test_what_people_wrote_stays_text(lab):
    curate(lab, line("[=1+1] meets [<b>a\x01&</script>].", (1, 2, "anatomical"), document="@paper\x02"))
    for format in ("csv", "evidence"):
        [row] = rows(export(lab.lead, format))
        assert "'=1+1" in row.values()
        assert not any(cell.startswith(("=", "@")) for cell in row.values())
    graph = networkx.read_graphml(io.BytesIO(export(lab.lead, "graphml")))
    assert {name for _, name in graph.nodes(data="label")} == {"=1+1", "<b>a &</script>"}
    assert b"<b>" not in export(lab.lead, "html")


@pytest.mark.parametrize("format", ["csv", "evidence", "graphml", "html"])
def test_an_empty_project_exports(lab, format):
    assert export(lab.lead, format)


def test_the_command_writes_one_node_s_relations(lab, tmp_path):
    wiring(lab)
    arguments = ("export_knowledge", "lab", "--format", "csv", "--output", tmp_path / "out.csv", "--node")
    assert command(*arguments, "vagus") == {"nodes": 5, "edges": 3}
    assert len(rows((tmp_path / "out.csv").read_bytes())) == 3
    with pytest.raises(CommandError, match="No relation names 'elbow'"):
        command(*arguments, "elbow")
