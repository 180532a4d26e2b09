"""Chains, mediators and confounders in a network from `edges.network_of`, which holds no negated link."""

from collections.abc import Iterator
from itertools import islice, pairwise, product

import networkx

from ml.causal.findings import Sign, are_opposite, product_of
from ml.causal.graph.edges import CausalEdge

Nodes = tuple[str, ...]

# A hub with 300 causes and 700 effects is the middle of 210,000 chains, so only its best few edges are followed.
MAX_BRANCHES = 3
MAX_CHAIN_EDGES = 3


def _support_key(*weights: int) -> tuple[int, int]:
    """A sort key that puts first the path with the most papers behind its weakest step."""
    return -min(weights), -sum(weights)


def _weights(network: networkx.DiGraph, nodes: Nodes) -> list[int]:
    return [network[cause][effect]["weight"] for cause, effect in pairwise(nodes)]


def signed_paths(network: networkx.DiGraph, *steps: tuple[str, str]) -> Iterator[tuple[CausalEdge, ...]]:
    """Every way to choose one edge for each step. An edge of unknown sign is used only if a step has no other."""
    choices = (network[cause][effect]["edges"] for cause, effect in steps)
    return product(*([edge for edge in edges if edge.sign != Sign.UNKNOWN] or edges for edges in choices))


def can_mediate(first: CausalEdge, second: CausalEdge, direct: CausalEdge) -> bool:
    """False if the indirect path and the direct edge have opposite signs, as one cannot then explain the other."""
    return not are_opposite(product_of([first.sign, second.sign]), direct.sign)


def mediators_of_edge(network: networkx.DiGraph, edge: CausalEdge) -> list[str]:
    return [
        third
        for third in mediators_of(network, edge.cause, edge.effect)
        if any(
            can_mediate(one, two, edge) for one, two in signed_paths(network, (edge.cause, third), (third, edge.effect))
        )
    ]


def mediators_of(network: networkx.DiGraph, cause: str, effect: str) -> list[str]:
    """Each M with cause → M → effect, whatever the signs, the best supported first."""
    return _common_neighbours(network.succ[cause], network.pred[effect]) if network.has_edge(cause, effect) else []


def confounders_of(network: networkx.DiGraph, cause: str, effect: str) -> list[str]:
    """Each C with C → cause and C → effect, the best supported first."""
    return _common_neighbours(network.pred[cause], network.pred[effect]) if network.has_edge(cause, effect) else []


def _common_neighbours(
    one: networkx.classes.coreviews.AtlasView, other: networkx.classes.coreviews.AtlasView
) -> list[str]:
    few, many = sorted((one, other), key=len)
    shared = [node for node in few if node in many]
    return sorted(shared, key=lambda node: (_support_key(one[node]["weight"], other[node]["weight"]), node))


def mediators(network: networkx.DiGraph) -> list[Nodes]:
    """Each as (cause, mediator, effect)."""
    return [(a, third, b) for a, b in network.edges for third in mediators_of(network, a, b)]


def confounders(network: networkx.DiGraph) -> list[Nodes]:
    """Each as (cause, confounder, effect)."""
    return [(a, third, b) for a, b in network.edges for third in confounders_of(network, a, b)]


def chains_from(network: networkx.DiGraph, *start: str) -> Iterator[Nodes]:
    """The chains that begin with the path `start` and follow the best supported edges. No node is repeated."""
    if len(start) > MAX_CHAIN_EDGES or not network.has_edge(*start[-2:]):
        return
    for node in islice((node for node in network.succ[start[-1]] if node not in start), MAX_BRANCHES):
        yield (*start, node)
        yield from chains_from(network, *start, node)


def chains(network: networkx.DiGraph) -> list[Nodes]:
    """The chains from every edge, the best supported first."""
    found = [chain for edge in network.edges for chain in chains_from(network, *edge)]
    return sorted(found, key=lambda chain: (_support_key(*_weights(network, chain)), chain))
