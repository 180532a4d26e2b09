"""Eigenvector centrality that is defined on every graph."""

import networkx
import numpy as np

# The total weight of the weak ties that join a node to every other. An edge with one paper weighs 1.
BACKGROUND_WEIGHT = 0.1


def centrality_of(network: networkx.DiGraph) -> dict[str, float]:
    """Each node's centrality, scaled so that the highest is 1, in descending order.

    Plain eigenvector centrality is zero on an acyclic graph, and ambiguous on a disconnected one. So this is the
    leading eigenvector of W + Wᵀ + BACKGROUND_WEIGHT / n, where W holds each edge's papers. Counting an edge at both
    ends makes a root cause as central as a final effect. The weak tie between every two nodes makes the matrix
    positive, so by the Perron-Frobenius theorem there is one answer, in which every node is above zero.
    """
    # Imported late: 12 MB that a web process needs only once it draws a causal graph.
    from scipy.sparse.linalg import LinearOperator, eigsh

    nodes = sorted(network)
    if not nodes:
        return {}
    directed = networkx.to_scipy_sparse_array(network, nodes, dtype=float)
    weights = directed + directed.T
    matrix = LinearOperator(
        weights.shape, lambda vector: weights @ vector + BACKGROUND_WEIGHT * vector.mean(), dtype=float
    )
    vector = np.abs(eigsh(matrix, k=1, which="LA", v0=np.ones(len(nodes)), rng=0)[1][:, 0])
    # Rounded, so that floating-point noise does not break ties.
    scores = [float(f"{score:.6g}") for score in vector / vector.max()]
    return dict(sorted(zip(nodes, scores, strict=True), key=lambda pair: -pair[1]))
