"""A project's graph and evidence, as one reader may see them. The page, the API and the exports all use these."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from annotator.core.chunks import chunks
from annotator.corpus.models import Document, Sentence
from annotator.curation.blinding import (
    show_derived,
    show_predictions,
    unblind_documents,
    withheld_documents,
    withheld_ids,
)
from annotator.curation.display import hue_of
from annotator.curation.document_attributes import document_outcomes
from annotator.projects.models import Member, Project
from ml.markup import Attributes
from ml.schema import NO_RELATION, Schema
from ml.text.excerpts import excerpt
from models_app.graph.cache import current_index
from models_app.graph.search import NodeMatch, search_nodes
from models_app.graph.selection import WHOLE, GraphView, Selection, read_view
from models_app.graph.structs import EdgeLabel, Evidence, Graph, KnowledgeGraph, in_pieces
from models_app.graph.triples import Triple

_COLUMNS = ("pk", "text", "document", "document__title", "document__year", "priority")


class _Row(NamedTuple):
    pk: int
    text: str
    document: int
    title: str
    year: int | None
    priority: int | None


@contextmanager
def _selected(project: Project, reader: Member | None, view: GraphView) -> Iterator[Selection]:
    """Leaves out the sentences that blinding withholds. A command has no reader, and sees everything."""
    hidden, criteria = list(withheld_ids(reader)), read_view(project, reader, view)
    with current_index(project) as index, index.without(hidden):
        yield Selection(project, index, criteria)


def visible_graph(project: Project, reader: Member | None, node: str = "", view: GraphView = WHOLE) -> Graph:
    """Given a `node` (an id, a concept or a name), only its edges and those of its parts, such as "left vagus"."""
    with _selected(project, reader, view) as selection:
        graph = _graph(project, selection)
    if not node.strip():
        return graph
    named = {node, *(each.node for each in search_nodes(graph.nodes, node, selection.resolver) if each.exact)}
    ends = named | {each.id for each in graph.nodes if named.intersection(each.within)}
    return graph.only({edge.id for edge in graph.edges if edge.head in ends or edge.tail in ends})


def find_nodes(reader: Member, name: str, view: GraphView = WHOLE) -> list[NodeMatch]:
    with _selected(reader.project, reader, view) as selection:
        nodes = selection.nodes()
    return search_nodes(nodes, name, selection.resolver)


def _graph(project: Project, selection: Selection) -> Graph:
    schema, edges = project.schema, selection.edges()
    labels = [
        EdgeLabel(label.name, label.directed, hue_of(label.name, schema))
        for label in schema.current_labels
        if label.name != NO_RELATION
    ]
    types = set(schema.type_names.values())
    links = {name: link for name in {name for edge in edges for name in edge.cited} if (link := _link(name))}
    title = f"{project.name}: {selection.described}" if selection.described else project.name
    noun = types.pop() if len(types) == 1 else "concept"
    return KnowledgeGraph(title, noun, labels, selection.nodes(), edges, links, selection.described, schema.noun)


@lru_cache(maxsize=1 << 16)
def _link(document: str) -> str | None:
    return Document(name=document).link


def edge_triples(reader: Member, edge_id: str, view: GraphView = WHOLE) -> list[Triple]:
    with _selected(reader.project, reader, view) as selection:
        return selection.evidence(edge_id)


def graph_with_evidence(
    project: Project, reader: Member | None, edge_ids: Iterable[str] | None = None, view: GraphView = WHOLE
) -> tuple[Graph, dict[str, list[Evidence]]]:
    """These edges, or all, with every sentence for and against each."""
    with _selected(project, reader, view) as selection:
        graph = _graph(project, selection)
        if edge_ids is not None or selection.described:
            graph = graph.only({edge.id for edge in graph.edges} if edge_ids is None else set(edge_ids))
        triples = [each for edge in graph.edges for each in selection.evidence(edge.id)]
    evidence: dict[str, list[Evidence]] = {edge.id: [] for edge in graph.edges}
    for triple, shown in _load_evidence(project, reader, triples):
        evidence[triple.edge].append(shown)
    return graph, evidence


def show_evidence(reader: Member, triples: Sequence[Triple]) -> list[Evidence]:
    return [evidence for _, evidence in _load_evidence(reader.project, reader, triples)]


def _load_evidence(
    project: Project, reader: Member | None, wanted: Sequence[Triple]
) -> Iterator[tuple[Triple, Evidence]]:
    """Also records the exposure: the reader could no longer label these sentences blind."""
    withheld = withheld_documents(reader)
    for chunk in chunks(wanted):
        sentences = Sentence.objects.filter(pk__in={each.sentence for each in chunk})
        rows = {row.pk: row for row in map(_Row._make, sentences.values_list(*_COLUMNS))}
        # An import may have been undone meanwhile.
        triples = [each for each in chunk if each.sentence in rows]
        papers = _show_document_attributes(
            project, reader, [each for each in rows.values() if each.document not in withheld]
        )
        show_predictions(reader, (rows[s.sentence] for s in triples if s.confidence is not None), lambda row: row.text)
        for each in show_derived(
            reader, triples, lambda s: s.sentence if s.confidence is None else None, unless_own=True
        ):
            yield each, _evidence(each, rows[each.sentence], papers, project.schema)


def _show_document_attributes(project: Project, reader: Member | None, rows: Sequence[_Row]) -> dict[int, Attributes]:
    """The gold of these sentences' papers. Seeing values that only others have given is an exposure."""
    outcomes = document_outcomes({each.document for each in rows}, project.schema)
    if reader:
        unblind_documents(reader, outcomes, {each.pk: each.document for each in rows})
    return {pk: each.gold for pk, each in outcomes.items()}


def _evidence(triple: Triple, row: _Row, papers: Mapping[int, Attributes], schema: Schema) -> Evidence:
    predicted = triple.confidence is not None
    return Evidence(
        triple.sentence,
        triple.document,
        _pieces(row.text, triple, schema),
        predicted,
        triple.confidence,
        link=_link(triple.document),
        title=row.title,
        year=row.year,
        queued=predicted and bool(row.priority),
        negated=triple.negated,
        attributes=triple.attributes.relation,
        head_attributes=triple.attributes.head,
        tail_attributes=triple.attributes.tail,
        document_attributes=papers.get(row.document, {}),
    )


def _pieces(text: str, triple: Triple, schema: Schema) -> list[tuple[str, str]]:
    head, tail = triple.head_spans, triple.tail_spans
    if schema.whole_documents:
        text, head, tail = excerpt(text, head, tail)
    return in_pieces(text, [(span, "head") for span in head] + [(span, "tail") for span in tail])
