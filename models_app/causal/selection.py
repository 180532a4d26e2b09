"""The part of a run that a file holds: what passes the explorer's filters, or has one verdict."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ml.causal.findings import Factor, Findings, SentenceFindings
from ml.causal.graph.edges import CausalEdge, edges_of


class RunSelection(NamedTuple):
    """None selects everything. Edges keep their counts, and nodes their centrality, from the whole graph."""

    edge_ids: Collection[str] | None = None
    factor_ids: Collection[str] | None = None
    # Whether a table has rows for the sentences that deny a chosen edge.
    denials: bool = True

    def has_edge(self, edge_id: str) -> bool:
        return self.edge_ids is None or edge_id in self.edge_ids

    def has_factor(self, node: str) -> bool:
        return self.factor_ids is None or node in self.factor_ids

    def edges(self, findings: Findings) -> list[CausalEdge]:
        return [edge for edge in edges_of(findings) if self.has_edge(edge.id)]

    def factors(self, findings: Findings) -> Iterator[tuple[SentenceFindings, Factor]]:
        mentions = ((reading, factor) for reading in findings.readings for factor in reading.factors)
        return ((reading, factor) for reading, factor in mentions if self.has_factor(factor.phrase.node))

    def texts(self, findings: Findings) -> set[str]:
        """Every sentence that a file of this selection can hold."""
        evidence = (item for edge in self.edges(findings) for item in edge.links + edge.denials)
        return {item.reading.text for item in evidence} | {reading.text for reading, _ in self.factors(findings)}


EVERYTHING = RunSelection()
