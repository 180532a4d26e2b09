import random
import re

import networkx
import numpy as np
import pytest

from benchmarks.support.causal_findings import findings_of, kidneys, reading, says
from ml.causal.graph import structures
from ml.causal.graph.centrality import BACKGROUND_WEIGHT, centrality_of
from ml.causal.graph.edges import edge_id, edges_of, network_of
from ml.causal.graph.factors import ranked_factors


def network(*pairs):
    """Each pair is a sentence in a paper of its own."""
    return network_of(edges_of(findings_of(*(says(*pair, document=f"doc{n}") for n, pair in enumerate(pairs)))))


def by_ends(findings):
    return {(edge.cause, edge.effect): edge for edge in edges_of(findings)}


def test_an_edge_id_is_stable_directed_and_safe_in_an_address():
    pairs = [("a b", "c"), ("a", "b c"), ("c", "a b"), ("a", "bc"), ("ab", "c"), ("ö/?#", "\0")]
    ids = {edge_id(*pair) for pair in pairs}
    assert len(ids) == len(pairs)
    assert all(re.fullmatch("[0-9a-f]+", each) for each in ids)
    # Verdicts are stored under it.
    assert edge_id("sicca", "nephritis") == "38905487afdea219"


def test_an_edge_has_its_papers_and_its_best_certainty_and_confidence():
    first = edges_of(kidneys())[0]
    assert (first.cause, first.effect, first.papers) == ("sicca", "nephritis", ("PMC1", "PMC2"))
    assert (first.certainty, first.confidence) == ("asserted", 0.95)


def test_a_sentence_counts_once_and_nothing_causes_itself():
    twice = reading("[A] and [a] cause [b], or [B].", (1, 3, "hedged"), (2, 4), (1, 2))
    (edge,) = edges_of(findings_of(twice))
    assert [claim.link.certainty for claim in edge.links] == ["asserted"]


def test_a_denial_is_kept_but_is_no_support():
    edges = by_ends(kidneys())
    contradicted, denied = edges["sicca", "acidosis"], edges["coffee", "sicca"]
    assert (contradicted.papers, contradicted.certainty, contradicted.contradicted) == (("PMC3",), "hedged", True)
    assert [claim.reading.document for claim in contradicted.denials] == ["PMC4"]
    assert (denied.papers, denied.certainty, denied.contradicted) == ((), "negated", False)
    assert "coffee" not in network_of(list(edges.values()))


def test_a_denial_completes_no_chain_or_triangle_and_moves_no_centrality():
    plain = [("a", "b"), ("a", "m")]
    denied = network(*plain, ("m", "b", "negated"), ("a", "b", "negated"))
    assert structures.chains(denied) == structures.mediators(denied) == structures.confounders(denied) == []
    assert centrality_of(denied) == centrality_of(network(*plain))


def test_centrality_ranks_an_acyclic_and_disconnected_graph():
    scores = centrality_of(network(("hub", "a"), ("hub", "a"), ("hub", "b"), ("c", "hub"), ("x", "y")))
    assert list(scores) == ["hub", "a", "b", "c", "x", "y"]
    assert 1 == scores["hub"] > scores["a"] > scores["b"] == scores["c"] > scores["x"] == scores["y"] > 0
    assert centrality_of(network()) == {}
    assert centrality_of(network(("a", "b"), ("c", "d"))) == dict.fromkeys("abcd", 1)


@pytest.mark.parametrize("seed", range(8))
def test_centrality_agrees_with_the_plain_method_in_any_order(seed):
    dice = random.Random(seed)
    pairs = [dice.sample("abcdefghij", 2) for _ in range(1 + 3 * seed)]
    graph = network(*pairs)
    nodes = sorted(graph)
    weights = networkx.to_numpy_array(graph, nodes)
    leading = np.abs(np.linalg.eigh(weights + weights.T + BACKGROUND_WEIGHT / len(nodes))[1][:, -1])
    assert centrality_of(graph) == pytest.approx(dict(zip(nodes, leading / leading.max(), strict=True)), rel=1e-5)
    assert list(centrality_of(graph).items()) == list(centrality_of(network(*pairs[::-1])).items())


def test_chains_mediators_and_confounders():
    graph = network_of(edges_of(kidneys()))
    assert structures.chains(graph)[0] == ("sicca", "nephritis", "acidosis", "osteomalacia")
    assert list(structures.chains_from(graph, "sicca", "acidosis")) == [("sicca", "acidosis", "osteomalacia")]
    assert structures.mediators(graph) == [("sicca", "nephritis", "acidosis")]
    assert structures.confounders(graph) == [("nephritis", "sicca", "acidosis")]
    assert structures.mediators_of(graph, "nephritis", "osteomalacia") == []
    assert structures.chains(network(("a", "b"), ("b", "a"))) == []


def test_a_hub_gives_a_bounded_number_of_chains_and_keeps_the_best():
    causes, effects = [f"c{n}" for n in range(100)], [f"e{n}" for n in range(100)]
    spokes = [*((each, "hub") for each in causes), *(("hub", each) for each in effects)]
    graph = network(*spokes, ("c7", "hub"), ("hub", "e9"), *((each, "end") for each in effects), ("e9", "end"))
    chains = structures.chains(graph)
    assert len(chains) == 100 * structures.MAX_BRANCHES * 2 + 100
    assert chains[0] == ("c7", "hub", "e9", "end")


def test_factors_rank_by_papers_then_sentences_with_their_commonest_class_and_routes():
    def named(name, document, kind="", route="tagger"):
        return reading(f"It has [{name}].", document=document, factors=[(1, kind, route)])

    findings = findings_of(
        *[named("rash", "1")] * 4,
        named("ache", "1", "sign"),
        named("fever", "1", "test", "causal"),
        named("fever", "2", "sign"),
        named("Fever", "2", "sign"),
        named("sicca", "3"),
        disease="sicca",
    )
    assert [(f.node, f.kind, f.route, f.papers, len(f.mentions)) for f in ranked_factors(findings)] == [
        ("fever", "sign", "both", 2, 3),
        ("rash", "", "tagger", 1, 4),
        ("ache", "sign", "tagger", 1, 1),
    ]
