"""Triples gathered into nodes and edges. Adding or removing a sentence recomputes only what it touches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from msgspec.structs import replace

from ml.text.abbreviations import as_short_form
from models_app.graph.name_resolver import NameResolver
from models_app.graph.node_names import broader_names
from models_app.graph.structs import Edge, Node, Support
from models_app.graph.triples import NodeSpelling, Triple, short_id, writable

MAX_CITED = 3
# By whether the triples are negated, and whether they are predicted.
_SUPPORT_FIELDS = {
    (False, False): "curated",
    (False, True): "predicted",
    (True, False): "negated",
    (True, True): "predicted_negated",
}


class GraphIndex:
    def __init__(self, resolver: NameResolver, concept_names: Callable[[set[str]], dict[str, str]]) -> None:
        self.resolver = resolver
        self._read_concept_names = concept_names
        # "" for a concept that the vocabulary lacks.
        self._concept_names: dict[str, str] = {}
        self._by_sentence: defaultdict[int, list[Triple]] = defaultdict(list)
        # By the triple's `id()`, as a sentence can hold several pairs for one edge.
        self._by_edge: defaultdict[str, dict[int, Triple]] = defaultdict(dict)
        self._spellings: defaultdict[str, Counter[NodeSpelling]] = defaultdict(Counter)
        # Caches. An entry is dropped when one of its triples is added or removed.
        self._edges: dict[str, Edge] = {}
        self._nodes: dict[str, Node] = {}

    def add(self, triples: Iterable[Triple]) -> None:
        for each in triples:
            self._by_sentence[each.sentence].append(each)
            self._by_edge[each.edge][id(each)] = each
            self._count(each, 1)

    def remove(self, sentence_ids: Iterable[int]) -> list[Triple]:
        removed = [each for pk in sentence_ids for each in self._by_sentence.pop(pk, ())]
        for each in removed:
            del self._by_edge[each.edge][id(each)]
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

    def triples(self, edge_id: str | None = None) -> Iterable[Triple]:
        """Those of one edge or of all, in no order."""
        if edge_id is None:
            return chain.from_iterable(self._by_sentence.values())
        return self._by_edge[edge_id].values() if edge_id in self._by_edge else ()

    def edges(self) -> list[Edge]:
        for edge_id in self._by_edge.keys() - self._edges.keys():
            self._edges[edge_id] = edge_of(as_evidence(self.triples(edge_id)))
        return best_supported_first(self._edges.values())

    def nodes(self) -> list[Node]:
        new = self._spellings.keys() - self._nodes.keys()
        concepts = {each.name.identifier for node_id in new for each in self._spellings[node_id]}
        if unread := concepts - self._concept_names.keys() - {""}:
            self._concept_names |= dict.fromkeys(unread, "") | self._read_concept_names(unread)
        for node_id in new:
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
        if (known := self._concept_names.get(first.name.identifier)) and known != first.name.identifier:
            name = writable(known)
        aliases = {each.words.lower(): each.words for each in reversed(spellings) if each.words.lower() != name.lower()}
        broader = {short_id(first.type, self.resolver.key_of(each)) for each in broader_names(name)} - {first.node}
        ordered = tuple(sorted(aliases.values(), key=str.lower))
        return Node(first.node, name, first.type, first.name.identifier, ordered, tuple(sorted(broader)))


def as_evidence(triples: Iterable[Triple]) -> list[Triple]:
    """An edge's triples, with a sentence counted once for it and at most once against it.

    Those for it come first. Among them the curated are first, and then the surest predictions.
    """
    ordered = sorted(
        triples,
        key=lambda s: (s.negated, s.confidence is not None, -(s.confidence or 0), s.document, s.sentence),
    )
    if len(ordered) == 1:
        return ordered
    once: dict[tuple[int, bool], Triple] = {}
    for each in ordered:
        once.setdefault((each.sentence, each.negated), each)
    return list(once.values())


def edge_of(evidence: Sequence[Triple]) -> Edge:
    """`evidence` is from `as_evidence`."""
    kinds: defaultdict[tuple[bool, bool], list[Triple]] = defaultdict(list)
    for each in evidence:
        kinds[each.negated, each.confidence is not None].append(each)
    first, papers = evidence[0], len({each.document for each in evidence if not each.negated})
    supports: dict[str, Any] = {_SUPPORT_FIELDS[kind]: _support(triples) for kind, triples in kinds.items()}
    return Edge(first.edge, first.head.node, first.tail.node, first.label, papers, **supports)


def best_supported_first(edges: Iterable[Edge]) -> list[Edge]:
    return sorted(edges, key=lambda e: (-e.papers, -(e.curated.papers if e.curated else 0), e.id))


def _support(triples: Sequence[Triple]) -> Support:
    papers = tuple(dict.fromkeys(each.document for each in triples))
    return Support(len(papers), len(triples), papers[:MAX_CITED], triples[0].confidence)
