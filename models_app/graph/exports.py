"""A graph and its evidence as files. The explorer itself saves SVG, since only it knows the layout."""

import io
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import msgspec
from django.conf import settings
from django.template.loader import render_to_string

from annotator.core.downloads import csv_download
from models_app.graph.search import spellings_of
from models_app.graph.structs import Edge, Evidence, Graph, Node

EvidenceByEdge = Mapping[str, Sequence[Evidence]]
Cell = str | float | None
Format = Literal["csv", "evidence", "graphml", "html"]

LIBRARIES = [
    "vendor/cytoscape/cytoscape.min.js",
    *(f"vendor/d3-force/d3-{name}.min.js" for name in ("dispatch", "quadtree", "timer", "force")),
]
_NEED_A_SERVER = {"knowledge-page.js", "causes-page.js", "api.js"}
_IMPORT = re.compile(r'from "(?:\./|\.\./(common)/)([\w-]+)\.js"')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _facts(graph: Graph, sentences: EvidenceByEdge) -> Iterator[tuple[Edge, dict[str, Cell]]]:
    attributes = sorted({name for edge in graph.edges for name in edge.attributes})
    directed = {label.name for label in graph.labels if label.directed}
    for edge in graph.edges:
        facts: dict[str, Cell] = {"directed": "yes" if edge.label in directed else "no", "papers": edge.papers}
        for kind, support in (("curated", edge.curated), ("predicted", edge.predicted)):
            papers = dict.fromkeys(s.document for s in sentences[edge.id] if s.predicted == (kind == "predicted"))
            facts[f"{kind}_papers"] = support.papers if support else 0
            facts[f"{kind}_sentences"] = support.sentences if support else 0
            facts[f"{kind}_documents"] = "; ".join(papers)
        facts["confidence"] = edge.predicted.confidence if edge.predicted else None
        yield edge, facts | {name: edge.attributes.get(name, "") for name in attributes}


def _csv(rows: list[dict[str, Cell]]) -> bytes:
    header = list(rows[0]) if rows else ["head", "relation", "tail"]
    return csv_download("", [header, *(row.values() for row in rows)]).content


def relations_csv(graph: Graph, sentences: EvidenceByEdge) -> bytes:
    nodes = {node.id: node for node in graph.nodes}
    rows: list[dict[str, Cell]] = []
    for edge, facts in _facts(graph, sentences):
        head, tail = nodes[edge.head], nodes[edge.tail]
        concepts = {"head_concept": head.concept, "tail_concept": tail.concept}
        rows.append({"head": head.name, "relation": edge.label, "tail": tail.name, **facts, **concepts})
    return _csv(rows)


def evidence_csv(graph: Graph, sentences: EvidenceByEdge) -> bytes:
    names = {node.id: node.name for node in graph.nodes}
    rows: list[dict[str, Cell]] = [
        {
            "head": names[edge.head],
            "relation": edge.label,
            "tail": names[edge.tail],
            "evidence": "predicted" if each.predicted else "curated",
            "confidence": each.confidence,
            "document": each.document,
            "link": each.link,
            "sentence": each.text,
        }
        for edge in graph.edges
        for each in sentences[edge.id]
    ]
    return _csv(rows)


def graphml(graph: Graph, sentences: EvidenceByEdge) -> bytes:
    """Few readers take a mixed graph, so it is directed if any edge is, and each edge says whether it is."""
    import networkx

    edges = list(_facts(graph, sentences))
    directed = any(facts["directed"] == "yes" for _, facts in edges)
    network = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    for node in graph.nodes:
        details = {"label": node.name, "type": node.type, "concept": node.concept, "aliases": "; ".join(node.aliases)}
        network.add_node(node.id, **for_xml(details))
    for edge, facts in edges:
        network.add_edge(edge.head, edge.tail, edge.id, **for_xml({"label": edge.label, **facts}))
    written = io.BytesIO()
    networkx.write_graphml(network, written, named_key_ids=False)
    return written.getvalue()


def for_xml(values: Mapping[str, Cell]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value not in (None, "")}
    return {name: _NOT_XML.sub(" ", value) if isinstance(value, str) else value for name, value in given.items()}


def _packed(sentences: EvidenceByEdge) -> dict[str, Any]:
    """For standalone.js: each paper and each sentence once, however many edges and factors they stand behind."""
    papers: dict[tuple[object, ...], int] = {}
    texts: dict[tuple[int, str], int] = {}

    def pack(each: Evidence) -> list[object]:
        paper = papers.setdefault((each.document, each.link, each.title, each.year), len(papers))
        text = texts.setdefault((paper, each.text), len(texts))
        lengths = [(len(piece), part) if part else len(piece) for piece, part in each.pieces]
        return [text, lengths, int(each.predicted), each.confidence, each.certainty, each.sign]

    evidence = {key: [pack(each) for each in listed] for key, listed in sentences.items()}
    return {"papers": list(papers), "texts": list(texts), "evidence": evidence}


def standalone_page(
    graph: Graph,
    sentences: EvidenceByEdge,
    template: str = "graph/standalone.html",
    named: Iterable[Node] | None = None,
) -> bytes:
    """The explorer in one file, whose own policy keeps it from calling any server.

    `named` is what its search can find, if that is more than the graph's nodes.
    """
    static = settings.ASSETS / "static"
    # A module at a data address cannot import by a relative path, so each gets a bare name.
    modules = {
        f"{path.parent.name}/{path.stem}": _IMPORT.sub(
            lambda match: f'from "{match[1] or "explorer"}/{match[2]}"', path.read_text("utf-8")
        )
        for path in [*sorted((static / "explorer").glob("*.js")), static / "common/dom.js"]
        if path.name not in _NEED_A_SERVER
    }
    addresses = {name: _address("text/javascript", code) for name, code in modules.items()}
    import_map = msgspec.json.encode({"imports": addresses})
    styles = "".join((static / "css" / name).read_text("utf-8") for name in ("site.css", "explorer.css"))
    context = {
        "graph": graph,
        "data": {"graph": msgspec.to_builtins(graph), **_packed(sentences), **spellings_of(named or graph.nodes)},
        "has_predictions": any(edge.predicted for edge in graph.edges),
        "import_map": import_map.decode(),
        "import_map_hash": b64encode(sha256(import_map).digest()).decode(),
        "main": addresses["explorer/standalone"],
        "libraries": [_address("text/javascript", (static / path).read_text("utf-8")) for path in LIBRARIES],
        "styles": _address("text/css", styles),
        "licences": [
            path.read_text("utf-8") for path in sorted({(static / each).with_name("LICENSE") for each in LIBRARIES})
        ],
    }
    return render_to_string(template, context).encode()


def _address(content_type: str, text: str) -> str:
    return f"data:{content_type};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


class GraphWriter(NamedTuple):
    write: Callable[[Graph, EvidenceByEdge], bytes]
    file_name: str
    content_type: str


WRITERS: dict[Format, GraphWriter] = {
    "csv": GraphWriter(relations_csv, "relations.csv", "text/csv"),
    "evidence": GraphWriter(evidence_csv, "evidence.csv", "text/csv"),
    "graphml": GraphWriter(graphml, "knowledge.graphml", "application/graphml+xml"),
    "html": GraphWriter(standalone_page, "knowledge.html", "text/html"),
}
