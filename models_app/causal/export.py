"""A run's files (CSV, GraphML, the one-file explorer, the summary), for the command and the site alike."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import msgspec
import networkx
from msgspec.structs import replace

from annotator.exchange.exports.disk import save_folder
from ml.causal.findings import Certainty, Findings, Phrase, Sign, product_of
from ml.causal.graph import structures
from ml.causal.graph.centrality import centrality_of
from ml.causal.graph.edges import CERTAINTY_RANK, CausalEdge, all_evidence, edge_id_of, edges_of, network_of, papers_of
from ml.causal.graph.factors import mentions_by_node
from ml.errors import InputError
from ml.text.spreadsheets import escape_formula
from models_app.causal.explorer import NOT_REVIEWED, evidence_of, factor_evidence_of, graph_of, names_of, nodes_of
from models_app.causal.selection import EVERYTHING, RunSelection
from models_app.graph.exports import for_xml, standalone_page

Verdicts = Mapping[str, str]


def _csv(columns: str, rows: Iterable[Sequence[str | float]]) -> list[bytes]:
    """The caller escapes formulas in users' text, since the offsets have to allow for the added apostrophe."""
    written = io.StringIO()
    writer = csv.writer(written)
    writer.writerow(columns.split())
    # Quoted, or a spreadsheet that splits at semicolons could find a formula in the middle of a sentence.
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return [written.getvalue().encode()]


def _cell_offsets(text: str, phrase: Phrase) -> tuple[int, int]:
    """Offsets in the sentence's cell, where an apostrophe stands before a sentence that looks like a formula."""
    shift = len(escape_formula(text)) - len(text)
    return phrase.start + shift, phrase.end + shift


def edges_csv(findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING) -> list[bytes]:
    """A denial has the id of the best supported edge that it counts against, and never that edge's verdict."""
    names = names_of(findings)
    denied = {(each.sentence, each.link): edge.id for edge in chosen.edges(findings)[::-1] for each in edge.denials}

    def rows() -> Iterator[Sequence[str | float]]:
        for sentence, reading, link in all_evidence(findings):
            edge = denied.get((sentence, link)) or edge_id_of(link)
            if not chosen.has_edge(edge) or (link.certainty == Certainty.NEGATED and not chosen.denials):
                continue
            review = NOT_REVIEWED if link.certainty == Certainty.NEGATED else verdicts.get(edge, NOT_REVIEWED)
            words = (names[link.cause.node], names[link.effect.node], reading.text, reading.document)
            judged = (round(link.confidence, 4), link.certainty, edge, review)
            offsets = (*_cell_offsets(reading.text, link.cause), *_cell_offsets(reading.text, link.effect))
            yield *map(escape_formula, words), *judged, *offsets, link.sign, "yes" if link.curated else "no"

    public = "cause effect sentence document confidence certainty"
    return _csv(f"{public} edge review cause_start cause_end effect_start effect_end sign curated", rows())


def _formula_safe_start(cell: str, start: int, end: int) -> int:
    """A factor's cell must equal its span, so it cannot be escaped. "-Ro" is extended over the word before instead."""
    while start and escape_formula(cell[start:end]) != cell[start:end]:
        start = cell[:start].rstrip().rfind(" ") + 1
    return start


def factors_csv(findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING) -> list[bytes]:
    names = names_of(findings)

    def rows() -> Iterator[Sequence[str | float]]:
        for reading, factor in chosen.factors(findings):
            cell, document = escape_formula(reading.text), escape_formula(reading.document)
            start, end = _cell_offsets(reading.text, factor.phrase)
            start, name = _formula_safe_start(cell, start, end), escape_formula(names[factor.phrase.node])
            yield (
                cell[start:end],
                escape_formula(factor.kind),
                factor.route,
                cell,
                start,
                end,
                document,
                name,
                factor.sign,
            )

    return _csv("factor class route sentence start end document name sign", rows())


def structures_csv(
    findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING
) -> list[bytes]:
    """`papers` and `certainty` are those of the weakest edge, `edges` are ids in edges.csv, and `signs` are theirs.

    `sign` is what the cause does to the effect: along the way through, or for a confounder by their own edge.
    """
    names, certainties = names_of(findings), list(CERTAINTY_RANK)
    network, cells = network_of(chosen.edges(findings)), {node: escape_formula(name) for node, name in names.items()}

    def row(kind: str, nodes: structures.Nodes, path: Sequence[CausalEdge], signed: slice) -> Sequence[str | float]:
        through = " → ".join([cells[nodes[1]], *[names[node] for node in nodes[2:-1]]])
        weakest = (
            min(len(edge.papers) for edge in path),
            certainties[max(CERTAINTY_RANK[edge.certainty] for edge in path)],
        )
        ids, signs = " ".join(edge.id for edge in path), [edge.sign for edge in path]
        return (
            kind,
            cells[nodes[0]],
            through,
            cells[nodes[-1]],
            *weakest,
            ids,
            product_of(signs[signed]),
            " ".join(signs),
        )

    def rows() -> Iterator[Sequence[str | float]]:
        for nodes in structures.chains(network):
            for path in structures.signed_paths(network, *pairwise(nodes)):
                yield row("chain", nodes, path, slice(None))
        for a, m, b in structures.mediators(network):
            for path in structures.signed_paths(network, (a, m), (m, b), (a, b)):
                if structures.can_mediate(*path):
                    yield row("mediator", (a, m, b), path, slice(2))
        for a, c, b in structures.confounders(network):
            for path in structures.signed_paths(network, (c, a), (c, b), (a, b)):
                yield row("confounder", (a, c, b), path, slice(2, None))

    return _csv("structure cause through effect papers certainty edges sign signs", rows())


def graphml(findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING) -> list[bytes]:
    """An edge that is only denied is left out: any other program would take it for a plain one."""
    supported = [edge for edge in edges_of(findings) if edge.links]
    edges = [edge for edge in supported if chosen.has_edge(edge.id)]
    ends = {end for edge in edges for end in (edge.cause, edge.effect)}
    concepts = {concept.id: concept for concept in findings.concepts}
    centrality = {node: score for node, score in centrality_of(network_of(supported)).items() if node in ends}
    # A concept's id may hold what XML cannot.
    ids = {node: f"n{rank}" for rank, node in enumerate(centrality)}
    written, network = (
        io.BytesIO(),
        networkx.MultiDiGraph(**for_xml({"name": title, "entities_by": findings.entities_by})),
    )
    for node, score in centrality.items():
        concept = concepts[node]
        names = {"label": concept.name, "concept": concept.identifier, "aliases": "; ".join(concept.aliases)}
        network.add_node(ids[node], **for_xml(names), centrality=score)
    for edge in edges:
        facts = {
            "sign": edge.sign.value,
            "certainty": edge.certainty.value,
            "review": verdicts.get(edge.id, NOT_REVIEWED),
            "documents": "; ".join(edge.papers),
            "sentence": edge.links[0].reading.text,
        }
        counts = {"papers": len(edge.papers), "sentences": len(edge.links), "negating": len(papers_of(edge.denials))}
        counts["opposing"] = len(papers_of(edge.opposed))
        confidence = round(float(edge.confidence), 4)
        network.add_edge(
            ids[edge.cause], ids[edge.effect], id=edge.id, confidence=confidence, **for_xml(facts | counts)
        )
    networkx.write_graphml(network, written, edge_id_from_attribute="id")
    return [written.getvalue()]


def graph_html(findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING) -> list[bytes]:
    whole = graph_of(findings, title, verdicts)
    factors = [each for each in whole.factors if chosen.has_factor(each.id)]
    graph = replace(whole, factors=factors).only({edge.id for edge in whole.edges if chosen.has_edge(edge.id)})
    of_edges, of_factors = evidence_of(findings), factor_evidence_of(findings)
    sentences = {edge.id: of_edges[edge.id] for edge in graph.edges}
    sentences |= {f"factor {each.id}": of_factors[each.id] for each in factors}
    named = nodes_of(findings, {node.id for node in graph.nodes} | {each.id for each in factors})
    return [standalone_page(graph, sentences, "causal/explorer_file.html", named)]


def summary_of(findings: Findings, chosen: RunSelection = EVERYTHING) -> dict[str, object]:
    """`nodes` and `edges` count what has support."""
    edges = chosen.edges(findings)
    denials = {(each.sentence, each.link) for edge in edges for each in edge.denials}
    certainties = [
        link.certainty
        for sentence, _, link in all_evidence(findings)
        if chosen.has_edge(edge_id_of(link)) or (sentence, link) in denials
    ]
    network, supported = network_of(edges), [edge for edge in edges if edge.links]
    return {
        "disease": names_of(findings).get(findings.disease),
        "entities_by": findings.entities_by,
        "sentences": findings.sentences,
        "on_topic": findings.on_topic,
        "causal": findings.causal,
        "links": {certainty.value: certainties.count(certainty) for certainty in Certainty},
        "nodes": len(network),
        "edges": len(supported),
        "signs": {sign.value: sum(edge.sign == sign for edge in supported) for sign in Sign},
        "opposed_edges": sum(bool(edge.opposed) for edge in supported),
        "contradicted_edges": sum(edge.contradicted for edge in edges),
        "negated_edges": sum(not edge.links for edge in edges),
        "factors": sum(map(chosen.has_factor, mentions_by_node(findings))),
        "factor_mentions": len(list(chosen.factors(findings))),
    }


def summary_json(findings: Findings, title: str, verdicts: Verdicts, chosen: RunSelection = EVERYTHING) -> list[bytes]:
    return [msgspec.json.format(msgspec.json.encode({"title": title, **summary_of(findings, chosen)})), b"\n"]


FILES: dict[str, Callable[[Findings, str, Verdicts, RunSelection], Iterable[bytes]]] = {
    "edges.csv": edges_csv,
    "factors.csv": factors_csv,
    "structures.csv": structures_csv,
    "graph.graphml": graphml,
    "graph.html": graph_html,
    "summary.json": summary_json,
}


def write_all(findings: Findings, title: str, folder: Path) -> None:
    """Makes every file before it puts any in place, and replaces only files that an earlier run wrote."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        save_folder(folder, ((name, write(findings, title, {}, EVERYTHING)) for name, write in FILES.items()))
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
