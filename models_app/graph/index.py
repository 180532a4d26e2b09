"""Triples gathered into nodes and edges. Adding or removing a sentence recomputes only what it touches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from ml.text.abbreviations import as_short_form
from models_app.graph.node_names import NameResolver, broader_names
from models_app.graph.structs import Edge, Node, Support
from models_app.graph.triples import NodeSpelling, Triple, short_id

MAX_CITED = 3


class GraphIndex:
    def __init__(self, resolver: NameResolver) -> None:
        self.resolver = resolver
        self._by_sentence: defaultdict[int, list[Triple]] = defaultdict(list)
        self._by_edge: defaultdict[str, dict[int, Triple]] = defaultdict(dict)
        self._spellings: defaultdict[str, Counter[NodeSpelling]] = defaultdict(Counter)
        # Caches. An entry is dropped when one of its triples is added or removed.
        self._edges: dict[str, Edge] = {}
        self._nodes: dict[str, Node] = {}

    def add(self, triples: Iterable[Triple]) -> None:
        for each in triples:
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
        """Hides these sentences for the duration of the block."""
        removed = self.remove(sentence_ids)
        try:
            yield
        finally:
            self.add(removed)

    def _count(self, triple: Triple, change: int) -> None:
        self._edges.pop(triple.edge, None)
        for spelling in (triple.head, triple.tail):
            self._nodes.pop(spelling.node, None)
            counts = self._spellings[spelling.node]
            counts[spelling] += change
            if not counts[spelling]:
                del counts[spelling]
            if not counts:
                del self._spellings[spelling.node]

    def triples(self, edge_id: str) -> list[Triple]:
        """Curated first, then the surest predictions."""
        found = self._by_edge[edge_id].values() if edge_id in self._by_edge else ()
        return sorted(found, key=lambda s: (s.confidence is not None, -(s.confidence or 0), s.document, s.sentence))

    def edges(self) -> list[Edge]:
        """The best supported first."""
        for edge_id in self._by_edge.keys() - self._edges.keys():
            self._edges[edge_id] = _edge(self.triples(edge_id))
        return sorted(self._edges.values(), key=lambda e: (-e.papers, -(e.curated.papers if e.curated else 0), e.id))

    def nodes(self) -> list[Node]:
        for node_id in self._spellings.keys() - self._nodes.keys():
            self._nodes[node_id] = self._node(self._spellings[node_id])
        return [
            replace(node, within=tuple(each for each in node.within if each in self._nodes)) if node.within else node
            for _, node in sorted(self._nodes.items())
        ]

    def _node(self, counts: Counter[NodeSpelling]) -> Node:
        # Prefer full words to an abbreviation, then the commonest spelling, then the shortest, then lower case.
        spellings = sorted(
            counts, key=lambda n: (bool(as_short_form(n.words)), -counts[n], len(n.words), n.words.swapcase())
        )
        first = spellings[0]
        name = next((each.name.preferred for each in spellings if each.name.preferred), first.words)
        aliases = {each.words.lower(): each.words for each in reversed(spellings) if each.words.lower() != name.lower()}
        broader = {short_id(first.type, self.resolver.resolve(each).key) for each in broader_names(name)} - {first.node}
        ordered = tuple(sorted(aliases.values(), key=str.lower))
        return Node(first.node, name, first.type, first.name.identifier, ordered, tuple(sorted(broader)))


def _edge(triples: Sequence[Triple]) -> Edge:
    first = triples[0]
    curated = _support([each for each in triples if each.confidence is None])
    predicted = _support([each for each in triples if each.confidence is not None])
    papers = len({each.document for each in triples})
    return Edge(first.edge, first.head.node, first.tail.node, first.label, papers, curated, predicted)


def _support(triples: Sequence[Triple]) -> Support | None:
    papers = tuple(dict.fromkeys(each.document for each in triples))
    return Support(len(papers), len(triples), papers[:MAX_CITED], triples[0].confidence) if papers else None
