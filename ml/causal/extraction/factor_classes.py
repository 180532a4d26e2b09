"""Gives each mention of a factor its sign, and no class that its sentences do not support."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ml.causal.extraction.paper_filter import disease_spans
from ml.causal.findings import DIAGNOSTIC_TESTS, RISK_FACTORS, Certainty, Factor, Route, SentenceFindings, Sign
from ml.causal.graph.factors import mostly_lowers
from ml.causal.names.glossary import Glossary
from ml.causal.names.phrases import overlap
from ml.causal.wording.certainty import certainty_of
from ml.causal.wording.signs import sign_of
from ml.markup import Example, Markup, Span

# A paper about the disease often leaves its name out: "Smokers had a lower risk."
_RISK = re.compile(r"\b(?:risk|odds|incidence)\b(?! (?:of|for|factors?)\b)", re.IGNORECASE)
# These say that one thing acts on another. An association does not: a symptom is "more common" in the disease too.
_CAUSAL = (Certainty.ASSERTED, Certainty.HEDGED)


def classify_factors(readings: Sequence[SentenceFindings], disease: str, glossary: Glossary) -> list[SentenceFindings]:
    """`disease` is its node. The tagger's classes were learnt on one disease, so the sentences overrule them."""
    judged = [
        replace(each, factors=tuple(_judged(factor, each, disease, glossary) for factor in each.factors))
        for each in readings
    ]
    lowering = _lowering(judged)

    def classed(factor: Factor) -> Factor:
        is_bare = factor.phrase.node in lowering and factor.sign == Sign.UNKNOWN
        return replace(factor, kind="") if is_bare else factor

    return [replace(each, factors=tuple(map(classed, each.factors))) for each in judged]


def _lowering(readings: Sequence[SentenceFindings]) -> set[str]:
    papers: defaultdict[str, defaultdict[Sign, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reading in readings:
        for factor in reading.factors:
            papers[factor.phrase.node][factor.sign].add(reading.document)
    return {node for node, by in papers.items() if mostly_lowers(len(by[Sign.INCREASES]), len(by[Sign.DECREASES]))}


def _judged(factor: Factor, reading: SentenceFindings, disease: str, glossary: Glossary) -> Factor:
    kind = "" if factor.route == Route.CAUSAL else factor.kind
    own = [each for each in reading.links if overlap(each.cause.span, factor.phrase.span)]
    links = [(each.certainty, each.sign) for each in own if disease and each.effect.node == disease]
    if not links and kind in (RISK_FACTORS, DIAGNOSTIC_TESTS):
        # A test's result may well be lower in the disease.
        stated = _stated(factor.phrase.span, reading, glossary)
        links = [each for each in stated if kind == RISK_FACTORS or each[0] in _CAUSAL]
    if kind == DIAGNOSTIC_TESTS and any(each.certainty in _CAUSAL for each in own):
        # A test detects things, and changes none.
        kind = ""
    signs = {sign for certainty, sign in links if certainty != Certainty.NEGATED} - {Sign.UNKNOWN}
    is_denied = bool(links) and all(certainty == Certainty.NEGATED for certainty, _ in links)
    if Sign.DECREASES in signs or (is_denied and kind == RISK_FACTORS):
        kind = ""
    elif not kind and any((certainty, Sign.INCREASES) in links for certainty in _CAUSAL):
        kind = RISK_FACTORS
    return replace(factor, kind=kind, sign=signs.pop() if len(signs) == 1 else Sign.UNKNOWN)


def _stated(span: Span, reading: SentenceFindings, glossary: Glossary) -> list[tuple[Certainty, Sign]]:
    """What the wording says that a factor does to the disease, where the pair model found no link."""
    text = reading.text
    diseases = disease_spans(Example(text, Markup(), 0, reading.document), glossary) if glossary.disease_id else []
    targets = [each for each in diseases or [found.span() for found in _RISK.finditer(text)] if not overlap(each, span)]
    if not targets:
        return []
    target = min(targets, key=lambda each: abs(each[0] - span[0]))
    others = [each.phrase.span for each in reading.factors if each.phrase.span != span]
    return [(certainty_of(text, span, target, others), sign_of(text, span, target, others, of_disease=True))]
