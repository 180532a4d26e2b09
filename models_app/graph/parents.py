"""Gathering nodes under a parent concept: "stomach" with its parts, or "neoplasm" with its kinds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from annotator.corpus.concept_search import search_concepts
from annotator.corpus.concepts import concept_names, concept_of, cross_referrers, descendants, with_cross_references
from annotator.corpus.models import ConceptLink
from annotator.projects.models import Project
from ml.entities import concept_ids
from ml.errors import InputError
from ml.normalize.concepts import XREF, id_key
from ml.text.vocabulary import term_key
from models_app.graph.name_resolver import NameResolver
from models_app.graph.structs import Node
from models_app.graph.triples import short_id, writable


class ParentConcept(msgspec.Struct, frozen=True):
    concept: str
    name: str


class Family(NamedTuple):
    parent: ParentConcept
    # The parent, and its parts and kinds at any depth, each with its ids in other ontologies.
    concepts: set[str]


def find_parents(project: Project, query: str) -> list[ParentConcept]:
    """The concepts that match the query, and have parts or kinds."""
    found = {each.concept: each.name for each in search_concepts(project, query)} if query.strip() else {}
    parents = _with_children(project, list(found))
    return [ParentConcept(concept, name) for concept, name in found.items() if concept in parents]


def _with_children(project: Project, ids: Sequence[str]) -> set[str]:
    links = ConceptLink.objects.filter(project=project, target_key__in=set(map(id_key, ids)), target__in=ids)
    return set(links.exclude(relation=XREF).values_list("target", flat=True).distinct())


def family_of(project: Project, wanted: str) -> Family:
    """`wanted` is a concept's id, name or synonym. A near miss is refused, and never guessed at."""
    concept = _concept_called(project, wanted.strip())
    name = concept_names(project, [concept]).get(concept, concept)
    # Annotations may use MeSH's ids, while only an ontology that refers to those has the parents.
    same = set() if _with_children(project, [concept]) else cross_referrers(project, [concept]).get(concept, set())
    members = descendants(project, {concept, *same} if len(same) == 1 else {concept})
    return Family(ParentConcept(concept, name), with_cross_references(project, members))


def _concept_called(project: Project, wanted: str) -> str:
    # A list may give a parent that it does not itself describe.
    if _with_children(project, [wanted]):
        return wanted
    found, key = search_concepts(project, wanted), term_key(wanted)
    named = [each for each in found if key in (term_key(each.concept), term_key(each.name))]
    named = named or [each for each in found if key == term_key(each.term)]
    # An import and an ontology may each have a concept of this name, and only the ontology's has parts.
    parents = _with_children(project, [each.concept for each in named])
    named = [each for each in named if each.concept in parents] or named
    if len(named) > 1:
        choices = ", ".join(f"{each.concept} ({each.name})" for each in named)
        raise InputError(f"Several concepts are called {wanted!r}. Give the id of one: {choices}.")
    if concept := named[0].concept if named else concept_of(project, wanted):
        return concept
    near = f" The nearest are: {', '.join(each.name for each in found[:3])}." if found else ""
    raise InputError(f"The vocabulary has no concept called {wanted!r} to gather by.{near}")


def gather_nodes(nodes: Sequence[Node], families: Iterable[Family], resolver: NameResolver) -> dict[str, Node]:
    """By the id of each node that is in a family, the node that stands for it.

    A node that is in several goes to the smallest alone, so that nothing is counted twice. Types stay apart.
    """
    gathered: dict[str, Node] = {}
    types = {each.type for each in nodes}
    for parent, concepts in sorted(families, key=lambda each: len(each.concepts)):
        # By key, as a concept may be a plain name, which a node does not record.
        ids = {short_id(kind, resolver.key_of(concept)) for kind in types for concept in concepts}
        members = defaultdict(list)
        for node in (each for each in nodes if each.id not in gathered):
            # A mention such as "breast and ovarian cancer" has several concepts.
            linked = node.concept and concepts.issuperset(concept_ids(node.concept))
            if linked or node.id in ids or (not node.concept and ids.intersection(node.within)):
                members[node.type].append(node)
        resolved = resolver.resolve(parent.concept)
        for kind, parts in members.items():
            node_id = short_id(kind, resolved.key)
            own = next((each for each in parts if each.id == node_id), None)
            own = own or Node(node_id, writable(parent.name), kind, writable(resolved.identifier))
            whole = replace(own, within=(), gathers=tuple(sorted({each.name for each in parts}, key=str.lower)))
            gathered |= dict.fromkeys((each.id for each in parts), whole)
    return gathered
