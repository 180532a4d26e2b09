"""A project's graph and evidence, as one reader may see them. The page, the API and the exports all use these."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from annotator.core.chunks import chunks
from annotator.corpus.models import Document, Sentence
from annotator.curation.blinding import show_derived, show_predictions, withheld_ids
from annotator.curation.display import hue_of
from annotator.projects.models import Member, Project
from ml.schema import NO_RELATION
from models_app.graph.cache import current_index
from models_app.graph.index import GraphIndex
from models_app.graph.search import NodeMatch, search_nodes
from models_app.graph.structs import EdgeLabel, Evidence, EvidenceKind, Graph, in_pieces
from models_app.graph.triples import Triple

_COLUMNS = ("pk", "text", "document__title", "document__year", "priority")


@contextmanager
def _visible_index(project: Project, reader: Member | None) -> Iterator[GraphIndex]:
    """The index without the sentences that blinding withholds. A command has no reader, and sees everything."""
    hidden = list(withheld_ids(reader))
    with current_index(project) as index, index.without(hidden):
        yield index


def visible_graph(project: Project, reader: Member | None, node: str = "") -> Graph:
    """Given a `node` (an id, a concept or a name), only its edges and those of its parts, such as "left vagus"."""
    with _visible_index(project, reader) as index:
        graph, resolver = _graph(project, index), index.resolver
    if not node.strip():
        return graph
    named = {node, *(each.node for each in search_nodes(graph.nodes, node, resolver) if each.exact)}
    ends = named | {each.id for each in graph.nodes if named.intersection(each.within)}
    return graph.only({edge.id for edge in graph.edges if edge.head in ends or edge.tail in ends})


def find_nodes(reader: Member, name: str) -> list[NodeMatch]:
    with _visible_index(reader.project, reader) as index:
        nodes, resolver = index.nodes(), index.resolver
    return search_nodes(nodes, name, resolver)


def _graph(project: Project, index: GraphIndex) -> Graph:
    schema, edges = project.schema, index.edges()
    labels = [
        EdgeLabel(label.name, label.directed, hue_of(label.name, schema))
        for label in schema.current_labels
        if label.name != NO_RELATION
    ]
    types = set(schema.type_names.values())
    cited = {name for edge in edges for each in (edge.curated, edge.predicted) if each for name in each.cited}
    links = {name: link for name in cited if (link := _link(name))}
    return Graph(project.name, types.pop() if len(types) == 1 else "concept", labels, index.nodes(), edges, links)


@lru_cache(maxsize=1 << 16)
def _link(document: str) -> str | None:
    return Document(name=document).link


def edge_triples(reader: Member, edge_id: str) -> list[Triple]:
    with _visible_index(reader.project, reader) as index:
        return index.triples(edge_id)


def graph_with_evidence(
    project: Project, reader: Member | None, edge_ids: Iterable[str] | None = None, kind: EvidenceKind = "all"
) -> tuple[Graph, dict[str, list[Evidence]]]:
    """These edges, or all, with every sentence of this kind behind each."""
    with _visible_index(project, reader) as index:
        graph = _graph(project, index) if edge_ids is None else _graph(project, index).only(set(edge_ids))
        graph = graph.backed_by(kind)
        triples = [each for edge in graph.edges for each in index.triples(edge.id) if kind in ("all", each.kind)]
    evidence: dict[str, list[Evidence]] = {edge.id: [] for edge in graph.edges}
    for chunk in chunks(triples):
        for triple, shown in _load_evidence(reader, chunk):
            evidence[triple.edge].append(shown)
    return graph, evidence


def show_evidence(reader: Member, triples: Sequence[Triple]) -> list[Evidence]:
    return [evidence for _, evidence in _load_evidence(reader, triples)]


def _load_evidence(reader: Member | None, triples: Sequence[Triple]) -> Iterator[tuple[Triple, Evidence]]:
    """Also records the exposure: the reader could no longer label these sentences blind."""
    sentences = Sentence.objects.filter(pk__in={each.sentence for each in triples})
    rows = {pk: rest for pk, *rest in sentences.values_list(*_COLUMNS)}
    # An import may have been undone meanwhile.
    triples = [each for each in triples if each.sentence in rows]
    show_predictions(reader, (s for s in triples if s.confidence is not None), lambda s: rows[s.sentence][0])
    for each in show_derived(reader, triples, lambda s: s.sentence if s.confidence is None else None, unless_own=True):
        (text, title, year, priority), predicted = rows[each.sentence], each.confidence is not None
        paper = {"link": _link(each.document), "title": title, "year": year, "queued": predicted and bool(priority)}
        yield each, Evidence(each.sentence, each.document, _pieces(text, each), predicted, each.confidence, **paper)


def _pieces(text: str, triple: Triple) -> list[tuple[str, str]]:
    parts = [(span, "head") for span in triple.head_spans] + [(span, "tail") for span in triple.tail_spans]
    return in_pieces(text, parts)
