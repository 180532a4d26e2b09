"""What the explorer draws and the exports write. Nothing here knows where a graph comes from."""

from collections.abc import Collection

import msgspec


class Node(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    type: str = ""
    # An ontology's identifier, if it has one.
    concept: str = ""
    # The other spellings that were merged into it.
    aliases: tuple[str, ...] = ()
    # The nodes of which it is one side or stretch, as the left vagus nerve is of the vagus nerve.
    within: tuple[str, ...] = ()


class Support(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    papers: int
    sentences: int
    # The first few of the papers.
    cited: tuple[str, ...]
    # Of the surest prediction.
    confidence: float | None = None


class Edge(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """It runs from head to tail if its label is directed."""

    id: str
    head: str
    tail: str
    label: str
    # A paper with both kinds of evidence counts once here.
    papers: int
    curated: Support | None = None
    predicted: Support | None = None
    # Each becomes a filter of the explorer, and a column of its table and of the exports.
    attributes: dict[str, str] = {}


class EdgeLabel(msgspec.Struct, frozen=True):
    name: str
    directed: bool
    # A class of site.css.
    hue: str


class Graph(msgspec.Struct, frozen=True):
    title: str
    # What a node is, such as "structure".
    noun: str
    labels: list[EdgeLabel]
    nodes: list[Node]
    edges: list[Edge]
    # The address of each cited paper that has one.
    links: dict[str, str]

    def only(self, edge_ids: Collection[str]) -> "Graph":
        edges = [edge for edge in self.edges if edge.id in edge_ids]
        ends = {end for edge in edges for end in (edge.head, edge.tail)}
        cited = {name for edge in edges for each in (edge.curated, edge.predicted) if each for name in each.cited}
        links = {name: link for name, link in self.links.items() if name in cited}
        nodes = [node for node in self.nodes if node.id in ends]
        return msgspec.structs.replace(self, nodes=nodes, edges=edges, links=links)


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One sentence behind an edge."""

    sentence: int
    document: str
    # The text in pieces, each with its part in the edge: "head", "tail" or "".
    pieces: list[tuple[str, str]]
    predicted: bool
    confidence: float | None = None
    link: str | None = None
    title: str = ""
    year: int | None = None
    # It has been sent to the front of the queue.
    queued: bool = False

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.pieces)
