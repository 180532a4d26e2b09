"""The files of an extraction. The command writes them, and the site offers the same."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path

import msgspec
import networkx

from annotator.exchange.exports.saving import save_folder
from ml.causal import structures
from ml.causal.centrality import centrality_of
from ml.causal.factors import mentions_by_node
from ml.causal.findings import Certainty, Findings, Phrase
from ml.causal.graph import FIRMNESS, claims_of, edge_id, edges_of, network_of, papers_of
from ml.errors import InputError
from ml.text.spreadsheets import guarded
from models_app.causal.drawing import NOT_REVIEWED, evidence_of, factor_evidence_of, graph_of, names_of
from models_app.learning.knowledge.exports import for_xml, standalone_page

Verdicts = Mapping[str, str]


def _csv(columns: str, rows: Iterable[Sequence[str | float]]) -> list[bytes]:
    """The caller guards whatever a user wrote, as offsets have to allow for the guard."""
    written = io.StringIO()
    writer = csv.writer(written)
    writer.writerow(columns.split())
    # Quoted, or a spreadsheet that splits at semicolons could find a formula in the middle of a sentence.
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return [written.getvalue().encode()]


def _in_cell(text: str, phrase: Phrase) -> tuple[int, int]:
    """Offsets in the sentence's cell, where an apostrophe stands before a sentence that looks like a formula."""
    shift = len(guarded(text)) - len(text)
    return phrase.start + shift, phrase.end + shift


def edges_csv(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    names = names_of(findings)

    def rows() -> Iterator[Sequence[str | float]]:
        for _, reading, link in claims_of(findings):
            edge = edge_id(link.cause.node, link.effect.node)
            words = (names[link.cause.node], names[link.effect.node], reading.text, reading.document)
            judged = (round(link.confidence, 4), link.certainty, edge, verdicts.get(edge, NOT_REVIEWED))
            offsets = (*_in_cell(reading.text, link.cause), *_in_cell(reading.text, link.effect))
            yield *map(guarded, words), *judged, *offsets

    public = "cause effect sentence document confidence certainty"
    return _csv(f"{public} edge review cause_start cause_end effect_start effect_end", rows())


def _unlike_a_formula(cell: str, start: int, end: int) -> int:
    """A factor's cell must equal its span, and so cannot be guarded. "-Ro" takes in the word before it instead."""
    while start and guarded(cell[start:end]) != cell[start:end]:
        start = cell[:start].rstrip().rfind(" ") + 1
    return start


def factors_csv(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    names = names_of(findings)

    def rows() -> Iterator[Sequence[str | float]]:
        for reading in findings.readings:
            cell, document = guarded(reading.text), guarded(reading.document)
            for factor in reading.factors:
                start, end = _in_cell(reading.text, factor.phrase)
                start, name = _unlike_a_formula(cell, start, end), guarded(names[factor.phrase.node])
                yield cell[start:end], guarded(factor.kind), factor.route, cell, start, end, document, name

    return _csv("factor class route sentence start end document name", rows())


def structures_csv(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    """`papers` and `certainty` are those of the weakest edge, and `edges` are ids in edges.csv."""
    edges, names, certainties = edges_of(findings), names_of(findings), list(FIRMNESS)
    # Worked out once: each edge is a step of many rows.
    facts = {(edge.cause, edge.effect): (len(edge.papers), FIRMNESS[edge.certainty], edge.id) for edge in edges}
    network, cells = network_of(edges), {node: guarded(name) for node, name in names.items()}

    def row(kind: str, nodes: structures.Nodes, *steps: tuple[str, str]) -> Sequence[str | float]:
        papers, firmness, ids = zip(*[facts[step] for step in steps], strict=True)
        through = " → ".join([cells[nodes[1]], *[names[node] for node in nodes[2:-1]]])
        return kind, cells[nodes[0]], through, cells[nodes[-1]], min(papers), certainties[max(firmness)], " ".join(ids)

    rows = chain(
        (row("chain", nodes, *pairwise(nodes)) for nodes in structures.chains(network)),
        (row("mediator", (a, m, b), (a, m), (m, b), (a, b)) for a, m, b in structures.mediators(network)),
        (row("confounder", (a, c, b), (c, a), (c, b), (a, b)) for a, c, b in structures.confounders(network)),
    )
    return _csv("structure cause through effect papers certainty edges", rows)


def graphml(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    """An edge that is only denied is left out: any other program would take it for a plain one."""
    edges = [edge for edge in edges_of(findings) if edge.links]
    concepts = {concept.id: concept for concept in findings.concepts}
    centrality = centrality_of(network_of(edges))
    # A concept's id may hold what XML cannot.
    ids = {node: f"n{rank}" for rank, node in enumerate(centrality)}
    written, network = io.BytesIO(), networkx.DiGraph(**for_xml({"name": title, "entities_by": findings.entities_by}))
    for node, score in centrality.items():
        concept = concepts[node]
        names = {"label": concept.name, "concept": concept.identifier, "aliases": "; ".join(concept.aliases)}
        network.add_node(ids[node], **for_xml(names), centrality=score)
    for edge in edges:
        facts = {
            "certainty": edge.certainty.value,
            "review": verdicts.get(edge.id, NOT_REVIEWED),
            "documents": "; ".join(edge.papers),
            "sentence": edge.links[0].reading.text,
        }
        counts = {"papers": len(edge.papers), "sentences": len(edge.links), "negating": len(papers_of(edge.denials))}
        confidence = round(float(edge.confidence), 4)
        network.add_edge(
            ids[edge.cause], ids[edge.effect], id=edge.id, confidence=confidence, **for_xml(facts | counts)
        )
    networkx.write_graphml(network, written, edge_id_from_attribute="id")
    return [written.getvalue()]


def graph_html(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    factors = {f"factor {node}": sentences for node, sentences in factor_evidence_of(findings).items()}
    graph = graph_of(findings, title, verdicts)
    return [standalone_page(graph, evidence_of(findings) | factors, "causal/explorer_file.html")]


def summary_of(findings: Findings) -> dict[str, object]:
    """`nodes` and `edges` count what has support."""
    edges, certainties = edges_of(findings), [claim.link.certainty for claim in claims_of(findings)]
    network = network_of(edges)
    return {
        "disease": names_of(findings).get(findings.disease),
        "entities_by": findings.entities_by,
        "sentences": findings.sentences,
        "on_topic": findings.on_topic,
        "causal": findings.causal,
        "links": {certainty.value: certainties.count(certainty) for certainty in Certainty},
        "nodes": len(network),
        "edges": network.number_of_edges(),
        "contradicted_edges": sum(edge.contradicted for edge in edges),
        "negated_edges": sum(not edge.links for edge in edges),
        "factors": len(mentions_by_node(findings)),
        "factor_mentions": sum(len(reading.factors) for reading in findings.readings),
    }


def summary_json(findings: Findings, title: str, verdicts: Verdicts) -> list[bytes]:
    return [msgspec.json.format(msgspec.json.encode({"title": title, **summary_of(findings)})), b"\n"]


FILES: dict[str, Callable[[Findings, str, Verdicts], Iterable[bytes]]] = {
    "edges.csv": edges_csv,
    "factors.csv": factors_csv,
    "structures.csv": structures_csv,
    "graph.graphml": graphml,
    "graph.html": graph_html,
    "summary.json": summary_json,
}


def write_all(findings: Findings, title: str, folder: Path) -> None:
    """Every file is made before the first is put in place. None is replaced that an earlier run did not write."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        save_folder(folder, ((name, write(findings, title, {})) for name, write in FILES.items()))
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
