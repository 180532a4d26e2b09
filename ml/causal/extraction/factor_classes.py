"""Gives each mention of a factor its sign, and removes a class that the sentences do not support."""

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
# Without such wording, "a 40-year-old woman" only describes a patient.
_PREDISPOSITION = re.compile(
    r"\b(?:risks?\b|odds|predispos|predict|susceptib|predominan|preponderan|predilection"
    r"|(?:more|most) (?:common|frequent|prevalent|likely|often)|(?:mainly|mostly|primarily) affect)",
    re.IGNORECASE,
)
_IS_RISK_FACTOR = re.compile(r" (?:is|are|was|were|as|remains?) (?:[\w-]+ ){0,4}risk[ -]factors?\b")
# The certainties that state a cause. An association does not: a symptom is also "more common" in the disease.
_CAUSAL = (Certainty.ASSERTED, Certainty.HEDGED)
# The tagger must choose one of its four classes, and has none for an operation.
_OPERATION = re.compile(r"(?:ectomy|otomy|ostomy|plasty|surgery|transplantation)$", re.IGNORECASE)


def classify_factors(readings: Sequence[SentenceFindings], disease: str, glossary: Glossary) -> list[SentenceFindings]:
    """`disease` is the disease's node. The tagger learnt its classes on one disease, so the wording overrules it."""
    classified = [
        replace(each, factors=tuple(classified_factor(factor, each, disease, glossary) for factor in each.factors))
        for each in readings
    ]
    protective = _protective_nodes(classified)

    def without_unsupported_class(factor: Factor) -> Factor:
        is_unsupported = factor.phrase.node in protective and factor.sign == Sign.UNKNOWN
        return replace(factor, kind="") if is_unsupported else factor

    return [replace(each, factors=tuple(map(without_unsupported_class, each.factors))) for each in classified]


def _protective_nodes(readings: Sequence[SentenceFindings]) -> set[str]:
    """The factors that most papers say lower the disease."""
    papers: defaultdict[str, defaultdict[Sign, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reading in readings:
        for factor in reading.factors:
            papers[factor.phrase.node][factor.sign].add(reading.document)
    return {node for node, by in papers.items() if mostly_lowers(len(by[Sign.INCREASES]), len(by[Sign.DECREASES]))}


def classified_factor(factor: Factor, reading: SentenceFindings, disease: str, glossary: Glossary | None) -> Factor:
    """The mention with the class and the sign that its own sentence supports. With no glossary, only links count."""
    kind = "" if factor.route == Route.CAUSAL else factor.kind
    if kind not in (RISK_FACTORS, DIAGNOSTIC_TESTS) and _OPERATION.search(reading.text, *factor.phrase.span):
        kind = ""
    own = [each for each in reading.links if overlap(each.cause.span, factor.phrase.span)]
    links = [(each.certainty, each.sign) for each in own if disease and each.effect.node == disease]
    if glossary and not links and kind in (RISK_FACTORS, DIAGNOSTIC_TESTS):
        # A test keeps its class if it is only associated: its result may well be lower in the disease.
        stated = _effect_on_disease(factor.phrase.span, reading, glossary)
        links = [each for each in stated if kind == RISK_FACTORS or each[0] in _CAUSAL]
    if kind == DIAGNOSTIC_TESTS and any(each.certainty in _CAUSAL for each in own):
        # A diagnostic test causes nothing.
        kind = ""
    signs = {sign for certainty, sign in links if certainty != Certainty.NEGATED} - {Sign.UNKNOWN}
    is_denied = bool(links) and all(certainty == Certainty.NEGATED for certainty, _ in links)
    is_risk = not is_denied and (Sign.INCREASES in signs or _PREDISPOSITION.search(reading.text))
    if Sign.DECREASES in signs or (kind == RISK_FACTORS and not is_risk):
        kind = ""
    elif (not kind and any((certainty, Sign.INCREASES) in links for certainty in _CAUSAL)) or (
        Sign.INCREASES in signs and _IS_RISK_FACTOR.match(reading.text, factor.phrase.end)
    ):
        kind = RISK_FACTORS
    return replace(factor, kind=kind, sign=signs.pop() if len(signs) == 1 else Sign.UNKNOWN)


def _effect_on_disease(span: Span, reading: SentenceFindings, glossary: Glossary) -> list[tuple[Certainty, Sign]]:
    """Reads a factor's effect on the disease from the wording alone, for when the pair model found no link."""
    text = reading.text
    diseases = disease_spans(Example(text, Markup(), 0, reading.document), glossary) if glossary.disease_id else []
    targets = [each for each in diseases or [found.span() for found in _RISK.finditer(text)] if not overlap(each, span)]
    if not targets:
        return []
    target = min(targets, key=lambda each: abs(each[0] - span[0]))
    others = [each.phrase.span for each in reading.factors if each.phrase.span != span]
    return [(certainty_of(text, span, target, others), sign_of(text, span, target, others, of_disease=True))]
