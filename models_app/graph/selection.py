"""The part of the graph that a reader asks for: filtered by evidence and attributes, and gathered by parent concepts.

Only the whole graph is cached. Any other view is made again from its triples, so that every count follows the filters.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.curation.search.attribute_filters import (
    AttributeFilter,
    AttributeTexts,
    choose_documents,
    filters_on,
    read_filters,
)
from annotator.projects.models import Member, Project
from ml.errors import InputError
from models_app.graph.index import GraphIndex, as_evidence, best_supported_first, edge_of
from models_app.graph.parents import Family, family_of, gather_nodes
from models_app.graph.structs import Edge, EvidenceKind, Node
from models_app.graph.triples import NodeSpelling, Triple

MAX_PARENTS = 20
MAX_PARENT_NAME = 200
ParentNames = Annotated[
    tuple[str, ...],
    msgspec.Meta(description="A concept's name or id. It becomes one node with its parts and kinds. May be repeated."),
]


class GraphView(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    evidence: EvidenceKind = "all"
    attribute: AttributeTexts = ()
    gather: ParentNames = ()


WHOLE = GraphView()


class Criteria(NamedTuple):
    """A view, with all that it needs from the database, which is read before the index is locked."""

    tests: list[Callable[[Triple], bool]]
    families: list[Family]
    # For the graph's title, such as "curated only" and "species: rat".
    described: list[str]


def read_view(project: Project, reader: Member | None, view: GraphView) -> Criteria:
    parents = [each for each in dict.fromkeys(view.gather) if each.strip()]
    if len(parents) > MAX_PARENTS or any(len(each) > MAX_PARENT_NAME or "\0" in each for each in parents):
        raise InputError(f"Gather by at most {MAX_PARENTS} concepts, each of at most {MAX_PARENT_NAME} characters.")
    filters = read_filters(view.attribute, project.schema)
    tests = [_sentence_test(each) for each in filters if each.attribute.on != "document"]
    described = [f"{each.attribute.name}: {each.answer}" for each in filters]
    if on_documents := filters_on("document", filters):
        tests.append(_document_test(project, reader, on_documents))
    if view.evidence != "all":
        tests.append(lambda triple: triple.kind == view.evidence)
        described.insert(0, f"{view.evidence} only")
    return Criteria(tests, [family_of(project, each) for each in parents], described)


def _sentence_test(wanted: AttributeFilter) -> Callable[[Triple], bool]:
    if wanted.attribute.on == "relation":
        return lambda triple: wanted.accepts(triple.attributes.relation)
    # "severe: yes" asks that either mention is, and so "severe: no" that neither is.
    ends = all if wanted.accepts_unset else any
    return lambda triple: ends(map(wanted.accepts, (triple.attributes.head, triple.attributes.tail)))


def _document_test(
    project: Project, reader: Member | None, filters: Sequence[AttributeFilter]
) -> Callable[[Triple], bool]:
    by_default, exceptions = choose_documents(project, reader, filters)
    documents = (project.documents.filter(pk__in=ids) for ids in chunks(exceptions))
    names = {name for each in documents for name in each.values_list("name", flat=True)}
    return lambda triple: by_default != (triple.document in names)


class Selection:
    """Use it only while the index is locked."""

    def __init__(self, project: Project, index: GraphIndex, criteria: Criteria) -> None:
        self.resolver = index.resolver
        self.described = ", ".join(criteria.described)
        self._index, self._criteria, self._directed = index, criteria, project.schema.directed
        self._is_whole = not (criteria.tests or criteria.families)

    def evidence(self, edge_id: str) -> list[Triple]:
        if self._criteria.families:
            return as_evidence(self._by_edge.get(edge_id, ()))
        return as_evidence(self._passing(self._index.triples(edge_id)))

    def edges(self) -> list[Edge]:
        if self._is_whole:
            return self._index.edges()
        return best_supported_first(edge_of(as_evidence(triples)) for triples in self._by_edge.values())

    def nodes(self) -> list[Node]:
        if self._is_whole:
            return self._index.nodes()
        nodes = {each.id: each for each in (*self._index.nodes(), *self._gathered.values())}
        ends = {end.node for triples in self._by_edge.values() for end in (triples[0].head, triples[0].tail)}
        # "vagus nerve" stays while "left vagus nerve" has a relation, so that asking for it still finds that relation.
        broader = {each for end in ends for each in nodes[end].within if each not in self._gathered}
        return [nodes[each] for each in sorted(ends | broader)]

    @cached_property
    def _gathered(self) -> dict[str, Node]:
        families = self._criteria.families
        return gather_nodes(self._index.nodes(), families, self.resolver) if families else {}

    @cached_property
    def _by_edge(self) -> dict[str, list[Triple]]:
        found, gathered = defaultdict(list), self._gathered
        for triple in self._passing(self._index.triples()):
            if triple.head.node in gathered or triple.tail.node in gathered:
                triple = triple.between(self._end(triple.head), self._end(triple.tail), triple.label in self._directed)
            if triple.head.node != triple.tail.node:
                found[triple.edge].append(triple)
        return found

    def _end(self, spelling: NodeSpelling) -> NodeSpelling:
        parent = self._gathered.get(spelling.node)
        return replace(spelling, node=parent.id) if parent else spelling

    def _passing(self, triples: Iterable[Triple]) -> Iterable[Triple]:
        for test in self._criteria.tests:
            triples = filter(test, triples)
        return triples
