"""The graph that the explorer draws and the exports write. Both Knowledge and Causes build one."""

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Literal

import msgspec
from msgspec.structs import replace

from ml.markup import Attributes

EvidenceKind = Literal["all", "curated", "predicted"]


class Node(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    type: str = ""
    # An ontology's identifier, if it has one.
    concept: str = ""
    # The other spellings that were merged into it.
    aliases: tuple[str, ...] = ()
    # The broader nodes that this one is part of: "left vagus nerve" is within "vagus nerve".
    within: tuple[str, ...] = ()
    # From 0 to 1, in a graph of causes.
    centrality: float = 0
    # For a parent concept that was asked to gather its parts and kinds: the names of the nodes that it stands for.
    gathers: tuple[str, ...] = ()


class Support(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    papers: int
    sentences: int
    # The first few of the papers.
    cited: tuple[str, ...]
    # The highest confidence among the predictions.
    confidence: float | None = None


class Edge(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An edge runs from head to tail if its label is directed. With 0 `papers` it is no claim: it is only negated."""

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
    # In a graph of causes: increases, decreases or unknown.
    sign: str = ""
    # In a graph of causes: the support of the edge with the same ends and the opposite sign.
    opposed: Support | None = None
    # The sentences that deny it, which are no part of `papers`. In Knowledge these are gold, and the next are not.
    negated: Support | None = None
    predicted_negated: Support | None = None
    # In a graph of causes: the nodes between its ends, and those that lead to both.
    mediators: tuple[str, ...] = ()
    confounders: tuple[str, ...] = ()

    @property
    def cited(self) -> Iterator[str]:
        for support in (self.curated, self.predicted, self.negated, self.predicted_negated):
            if support:
                yield from support.cited


class EdgeLabel(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    directed: bool
    # The CSS class, in site.css, that gives the label its colour.
    hue: str
    # The words to show between two node names, if the label's own name does not read well there.
    verb: str = ""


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
        cited = {name for edge in edges for name in edge.cited}
        links = {name: link for name, link in self.links.items() if name in cited}
        nodes = [node for node in self.nodes if node.id in ends]
        return replace(self, nodes=nodes, edges=edges, links=links)


class KnowledgeGraph(Graph, frozen=True, omit_defaults=True):
    # The filters that its evidence has passed, in words, such as "curated only, species: rat".
    filters: str = ""
    # What each support's `sentences` counts: "sentence" or "abstract".
    unit: str = "sentence"


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One sentence behind an edge. Of an abstract, it quotes the sentences in which the two entities occur."""

    sentence: int
    document: str
    # The text in pieces, each with its part in the edge: "head", "tail" or "". A factor is "factor".
    pieces: list[tuple[str, str]]
    predicted: bool
    confidence: float | None = None
    link: str | None = None
    title: str = ""
    year: int | None = None
    # True if a lead has sent the sentence to the front of the queue.
    queued: bool = False
    # In a graph of causes: how firmly the sentence puts it, and the sign that it states or denies.
    certainty: str = ""
    sign: str = ""
    # True if the sentence denies the relation, and so counts against the edge.
    negated: bool = False
    # Of the relation, of its two mentions, and of the paper.
    attributes: Attributes = {}
    head_attributes: Attributes = {}
    tail_attributes: Attributes = {}
    document_attributes: Attributes = {}

    @property
    def text(self) -> str:
        return "".join(piece for piece, _ in self.pieces)


def in_pieces(text: str, parts: Iterable[tuple[tuple[int, int], str]]) -> list[tuple[str, str]]:
    """Cuts the text into an Evidence's `pieces`, given each span and its part in the edge."""
    # Where one span lies inside the other, the inner one shows.
    parts = sorted(parts, key=lambda part: part[0][1] - part[0][0])
    cuts = sorted({0, len(text), *(offset for span, _ in parts for offset in span)})
    return [
        (text[left:right], next((part for (start, end), part in parts if start <= left < end), ""))
        for left, right in pairwise(cuts)
    ]
