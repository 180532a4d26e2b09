"""Percent agreement and Cohen's kappa for each two curators."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import Any

from ml.agreement.alignment import align
from ml.markup import Markup

Category = tuple[str, bool]


def curator_pairs(
    sentences: Iterable[Mapping[str, Markup]], directed: Collection[str], merges: Mapping[str, str]
) -> list[dict[str, Any]]:
    tables: defaultdict[tuple[str, str], Counter[tuple[Category | None, Category | None]]] = defaultdict(Counter)
    for work in sentences:
        names = sorted(work)
        groups = align([work[name].mentions for name in names])
        judged = {name: _judged(work[name], each, directed, merges) for name, each in zip(names, groups, strict=True)}
        for first, second in combinations(names, 2):
            ours, theirs = judged[first], judged[second]
            tables[first, second].update((ours.get(pair), theirs.get(pair)) for pair in ours.keys() | theirs.keys())
    return [{"curators": list(names), **_figures(tables[names])} for names in sorted(tables)]


def _judged(
    markup: Markup, groups: Mapping[str, int], directed: Collection[str], merges: Mapping[str, str]
) -> dict[frozenset[int], Category]:
    judged = {}
    for relation in markup.relations:
        head, tail, label = groups[relation.head], groups[relation.tail], merges.get(relation.label, relation.label)
        judged[frozenset((head, tail))] = label, label in directed and tail < head
    return judged


def _figures(table: Counter[tuple[Category | None, Category | None]]) -> dict[str, Any]:
    matched = [(first, second) for first, second in table.elements() if first and second]
    firsts, seconds = Counter(first for first, _ in matched), Counter(second for _, second in matched)
    observed = sum(first == second for first, second in matched) / len(matched) if matched else None
    chance = sum(count * seconds[label] for label, count in firsts.items()) / len(matched) ** 2 if matched else 1
    return {
        "matched": len(matched),
        "only_first": sum(count for (_, second), count in table.items() if second is None),
        "only_second": sum(count for (first, _), count in table.items() if first is None),
        "agreement": observed,
        "kappa": (observed - chance) / (1 - chance) if observed is not None and chance < 1 else None,
    }
