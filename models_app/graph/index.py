"""Statements gathered into nodes and edges. Adding or removing a sentence costs only the edges that it touches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from models_app.graph.mention_text import short_form
from models_app.graph.node_names import NameResolver, broader_names
from models_app.graph.structs import Edge, Node, Support
from models_app.graph.triples import NodeSpelling, Triple, short_id

MAX_CITED = 3


class GraphIndex:
    def __init__(self, namer: NameResolver) -> None:
        self.namer = namer
        self._by_sentence: defaultdict[int, list[Triple]] = defaultdict(list)
        self._by_edge: defaultdict[str, dict[int, Triple]] = defaultdict(dict)
        self._namings: defaultdict[str, Counter[NodeSpelling]] = defaultdict(Counter)
        # What has been worked out, and has not changed since.
        self._edges: dict[str, Edge] = {}
        self._nodes: dict[str, Node] = {}

    def add(self, statements: Iterable[Triple]) -> None:
        for each in statements:
            self._by_sentence[each.sentence].append(each)
            self._by_edge[each.edge][each.sentence] = each
            self._count(each, 1)

    def remove(self, sentence_ids: Iterable[int]) -> list[Triple]:
        removed = [each for pk in sentence_ids for each in self._by_sentence.pop(pk, ())]
        for each in removed:
            del self._by_edge[each.edge][each.sentence]
            if not self._by_edge[each.edge]:
                del self._by_edge[each.edge]
            self._count(each, -1)
        return removed

    @contextmanager
    def without(self, sentence_ids: Iterable[int]) -> Iterator[None]:
        removed = self.remove(sentence_ids)
        try:
            yield
        finally:
            self.add(removed)

    def _count(self, statement: Triple, change: int) -> None:
        self._edges.pop(statement.edge, None)
        for naming in (statement.head, statement.tail):
            self._nodes.pop(naming.node, None)
            counts = self._namings[naming.node]
            counts[naming] += change
            if not counts[naming]:
                del counts[naming]
            if not counts:
                del self._namings[naming.node]

    def statements(self, edge_id: str) -> list[Triple]:
        """Curated first, then the surest predictions."""
        found = self._by_edge[edge_id].values() if edge_id in self._by_edge else ()
        return sorted(found, key=lambda s: (s.confidence is not None, -(s.confidence or 0), s.document, s.sentence))

    def edges(self) -> list[Edge]:
        """The best supported first."""
        for edge_id in self._by_edge.keys() - self._edges.keys():
            self._edges[edge_id] = _edge(self.statements(edge_id))
        return sorted(self._edges.values(), key=lambda e: (-e.papers, -(e.curated.papers if e.curated else 0), e.id))

    def nodes(self) -> list[Node]:
        for node_id in self._namings.keys() - self._nodes.keys():
            self._nodes[node_id] = self._node(self._namings[node_id])
        return [
            replace(node, within=tuple(each for each in node.within if each in self._nodes)) if node.within else node
            for _, node in sorted(self._nodes.items())
        ]

    def _node(self, counts: Counter[NodeSpelling]) -> Node:
        # Words before abbreviations, then the commonest; of those, the shortest, and one without a capital.
        namings = sorted(
            counts, key=lambda n: (bool(short_form(n.words)), -counts[n], len(n.words), n.words.swapcase())
        )
        first = namings[0]
        name = next((each.name.preferred for each in namings if each.name.preferred), first.words)
        aliases = {each.words.lower(): each.words for each in reversed(namings) if each.words.lower() != name.lower()}
        broader = {short_id(first.type, self.namer.name(each).key) for each in broader_names(name)} - {first.node}
        spellings = tuple(sorted(aliases.values(), key=str.lower))
        return Node(first.node, name, first.type, first.name.identifier, spellings, tuple(sorted(broader)))


def _edge(statements: Sequence[Triple]) -> Edge:
    first = statements[0]
    curated = _support([each for each in statements if each.confidence is None])
    predicted = _support([each for each in statements if each.confidence is not None])
    papers = len({each.document for each in statements})
    return Edge(first.edge, first.head.node, first.tail.node, first.label, papers, curated, predicted)


def _support(statements: Sequence[Triple]) -> Support | None:
    papers = tuple(dict.fromkeys(each.document for each in statements))
    return Support(len(papers), len(statements), papers[:MAX_CITED], statements[0].confidence) if papers else None
