"""Writing a graph and its evidence as files. SVG is saved by the explorer, since only the browser knows the layout."""

import io
import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain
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
_NEED_A_SERVER = {"knowledge-page.js", "causes-page.js", "api.js", "view-form.js"}
_PACKED_IF_SET = ("negated", "attributes", "head_attributes", "tail_attributes", "document_attributes")
_NOTHING_AGAINST: dict[str, Cell] = {
    f"{kind}_{name}": nothing
    for kind in ("negated", "predicted_negated")
    for name, nothing in (("papers", 0), ("sentences", 0), ("documents", ""))
}
_IMPORT = re.compile(r'from "(?:\./|\.\./(common)/)([\w-]+)\.js"')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _edge_columns(graph: Graph, evidence: EvidenceByEdge) -> Iterator[tuple[Edge, dict[str, Cell]]]:
    attributes = sorted({name for edge in graph.edges for name in edge.attributes})
    directed = {label.name for label in graph.labels if label.directed}
    for edge in graph.edges:
        columns: dict[str, Cell] = {"directed": "yes" if edge.label in directed else "no", "papers": edge.papers}
        for kind, support in (("curated", edge.curated), ("predicted", edge.predicted)):
            papers = dict.fromkeys(
                s.document for s in evidence[edge.id] if s.predicted == (kind == "predicted") and not s.negated
            )
            columns[f"{kind}_papers"] = support.papers if support else 0
            columns[f"{kind}_sentences"] = support.sentences if support else 0
            columns[f"{kind}_documents"] = "; ".join(papers)
        columns["confidence"] = edge.predicted.confidence if edge.predicted else None
        yield edge, columns | {name: edge.attributes.get(name, "") for name in attributes}


def _against_and_attributes(edge: Edge, evidence: Sequence[Evidence]) -> dict[str, Cell]:
    """The columns on the sentences that deny the edge, and a count of the attributes of those that support it."""
    columns = _NOTHING_AGAINST | {"attributes": ""}
    for kind, support in (("negated", edge.negated), ("predicted_negated", edge.predicted_negated)):
        if support:
            papers = dict.fromkeys(s.document for s in evidence if s.negated and s.predicted == (kind != "negated"))
            columns[f"{kind}_papers"], columns[f"{kind}_sentences"] = support.papers, support.sentences
            columns[f"{kind}_documents"] = "; ".join(papers)
    if stated := [pair for each in evidence if not each.negated for pair in _attribute_cells(each).items()]:
        columns["attributes"] = "; ".join(
            f"{name}={value} ({n})" for (name, value), n in sorted(Counter(stated).items())
        )
    return columns


def _attribute_cells(each: Evidence) -> dict[str, str]:
    owners = (each.attributes, each.head_attributes, each.tail_attributes, each.document_attributes)
    if not any(owners):
        return {}
    return {
        f"{owner}_{name}": value if isinstance(value, str) else "yes"
        for owner, attributes in zip(("relation", "head", "tail", "document"), owners, strict=True)
        for name, value in attributes.items()
    }


def _relation_cell(edge: Edge, negated: bool) -> str:
    """So that a row cannot be taken for a claim by someone who reads only its first three columns."""
    return f"not {edge.label}" if negated else edge.label


def _csv(rows: list[dict[str, Cell]]) -> bytes:
    """The first row gives the order of the columns. A later row may add more."""
    header = list(dict.fromkeys(chain.from_iterable(rows))) or ["head", "relation", "tail"]
    return csv_download("", [header, *(list(map(row.get, header)) for row in rows)]).content


def relations_csv(graph: Graph, evidence: EvidenceByEdge) -> bytes:
    nodes = {node.id: node for node in graph.nodes}
    rows: list[dict[str, Cell]] = []
    for edge, columns in _edge_columns(graph, evidence):
        head, tail = nodes[edge.head], nodes[edge.tail]
        concepts = {"head_concept": head.concept, "tail_concept": tail.concept}
        claim = {"head": head.name, "relation": _relation_cell(edge, not edge.papers), "tail": tail.name}
        rows.append({**claim, **columns, **concepts, **_against_and_attributes(edge, evidence[edge.id])})
    return _csv(rows)


def evidence_csv(graph: Graph, evidence: EvidenceByEdge) -> bytes:
    names = {node.id: node.name for node in graph.nodes}
    rows: list[dict[str, Cell]] = [
        {
            "head": names[edge.head],
            "relation": _relation_cell(edge, each.negated),
            "tail": names[edge.tail],
            "evidence": "predicted" if each.predicted else "curated",
            "confidence": each.confidence,
            "document": each.document,
            "link": each.link,
            "sentence": each.text,
            "negated": "yes" if each.negated else "no",
            **_attribute_cells(each),
        }
        for edge in graph.edges
        for each in evidence[edge.id]
    ]
    return _csv(rows)


def graphml(graph: Graph, evidence: EvidenceByEdge) -> bytes:
    """Few tools read a mixed graph, so the file is directed if any edge is, and each edge has a `directed` value.

    A tool would draw any edge and find paths through it, so pairs that are only negated are listed on their nodes.
    """
    import networkx

    edges = [(edge, columns) for edge, columns in _edge_columns(graph, evidence) if edge.papers]
    names, denials = {node.id: node.name for node in graph.nodes}, defaultdict(list)
    for edge in (each for each in graph.edges if not each.papers):
        papers = ", ".join(dict.fromkeys(each.document for each in evidence[edge.id]))
        kind = "curated" if edge.negated else "predicted"
        for end in (edge.head, edge.tail):
            denials[end].append(f"{names[edge.head]} not {edge.label} {names[edge.tail]} ({kind}: {papers})")
    directed = any(columns["directed"] == "yes" for _, columns in edges)
    network = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    for node in graph.nodes:
        details = {"label": node.name, "type": node.type, "concept": node.concept, "aliases": "; ".join(node.aliases)}
        details |= {"gathers": "; ".join(node.gathers), "only_negated": "; ".join(denials[node.id])}
        network.add_node(node.id, **for_xml(details))
    for edge, columns in edges:
        columns |= {name: cell for name, cell in _against_and_attributes(edge, evidence[edge.id]).items() if cell}
        network.add_edge(edge.head, edge.tail, edge.id, **for_xml({"label": edge.label, **columns}))
    written = io.BytesIO()
    networkx.write_graphml(network, written, named_key_ids=False)
    return written.getvalue()


def for_xml(values: Mapping[str, Cell]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value not in (None, "")}
    return {name: _NOT_XML.sub(" ", value) if isinstance(value, str) else value for name, value in given.items()}


def _pack_evidence(evidence: EvidenceByEdge) -> dict[str, Any]:
    """The compact form that standalone.js reads. Each paper and sentence is stored once, however many edges cite it."""
    papers: dict[tuple[object, ...], int] = {}
    texts: dict[tuple[int, str], int] = {}

    def pack(each: Evidence) -> list[object]:
        paper = papers.setdefault((each.document, each.link, each.title, each.year), len(papers))
        text = texts.setdefault((paper, each.text), len(texts))
        lengths = [(len(piece), part) if part else len(piece) for piece, part in each.pieces]
        more = {name: value for name in _PACKED_IF_SET if (value := getattr(each, name))}
        return [text, lengths, int(each.predicted), each.confidence, each.certainty, each.sign, *filter(None, [more])]

    packed = {key: [pack(each) for each in listed] for key, listed in evidence.items()}
    return {"papers": list(papers), "texts": list(texts), "evidence": packed}


def standalone_page(
    graph: Graph,
    evidence: EvidenceByEdge,
    template: str = "graph/standalone.html",
    named: Iterable[Node] | None = None,
) -> bytes:
    """The explorer in one file, whose Content Security Policy keeps it from calling any server.

    `named` is what its search can find, if that is more than the graph's nodes.
    """
    static = settings.ASSETS / "static"
    # A module at a data: URL cannot import by a relative path, so each gets a bare name.
    modules = {
        f"{path.parent.name}/{path.stem}": _IMPORT.sub(
            lambda match: f'from "{match[1] or "explorer"}/{match[2]}"', path.read_text("utf-8")
        )
        for path in [*sorted((static / "explorer").glob("*.js")), static / "common/dom.js"]
        if path.name not in _NEED_A_SERVER
    }
    urls = {name: _data_url("text/javascript", code) for name, code in modules.items()}
    import_map = msgspec.json.encode({"imports": urls})
    styles = "".join((static / "css" / name).read_text("utf-8") for name in ("site.css", "explorer.css"))
    context = {
        "graph": graph,
        "data": {"graph": msgspec.to_builtins(graph), **_pack_evidence(evidence), **spellings_of(named or graph.nodes)},
        "has_predictions": any(edge.predicted or edge.predicted_negated for edge in graph.edges),
        "import_map": import_map.decode(),
        "import_map_hash": b64encode(sha256(import_map).digest()).decode(),
        "main": urls["explorer/standalone"],
        "libraries": [_data_url("text/javascript", (static / path).read_text("utf-8")) for path in LIBRARIES],
        "styles": _data_url("text/css", styles),
        "licences": [
            path.read_text("utf-8") for path in sorted({(static / each).with_name("LICENSE") for each in LIBRARIES})
        ],
    }
    return render_to_string(template, context).encode()


def _data_url(content_type: str, text: str) -> str:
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
