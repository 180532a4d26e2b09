"""Made-up Findings, written as marked sentences."""

import re
from collections.abc import Sequence
from typing import Any

from ml.causal.findings import Certainty, Concept, Factor, Findings, Link, Phrase, Route, SentenceFindings, Sign

_MARKED = re.compile(r"\[([^\]|]+)(?:\|([^\]]+))?\]")


def reading(
    marked: str, *links: tuple[Any, ...], document: str = "PMC1", factors: Sequence[tuple[int, str, str]] = ()
) -> SentenceFindings:
    """A phrase is [words], or [words|node] if its node is not its words in lower case. They count from 1.

    A link is (cause, effect[, certainty[, confidence[, sign]]]), and a factor (phrase, class, route).
    """
    phrases, lost = [], 0
    for match in _MARKED.finditer(marked):
        start = match.start() - lost
        phrases.append(Phrase(start, start + len(match[1]), match[2] or match[1].lower()))
        lost += len(match[0]) - len(match[1])

    def link(
        cause: int, effect: int, certainty: str = "asserted", confidence: float = 0.9, sign: str = "increases"
    ) -> Link:
        return Link(phrases[cause - 1], phrases[effect - 1], confidence, Certainty(certainty), Sign(sign))

    found = tuple(Factor(phrases[at - 1], kind, Route(route)) for at, kind, route in factors)
    return SentenceFindings(
        document, _MARKED.sub(r"\1", marked), tuple(phrases), tuple(link(*each) for each in links), found
    )


def says(cause: str, effect: str, certainty: str = "asserted", document: str = "PMC1") -> SentenceFindings:
    verb = {"asserted": "causes", "hedged": "may cause", "associative": "goes with", "negated": "does not cause"}
    return reading(f"[{cause}] {verb[certainty]} [{effect}].", (1, 2, certainty), document=document)


def lowers(cause: str, effect: str, certainty: str = "asserted", document: str = "PMC1") -> SentenceFindings:
    verb = {"asserted": "prevents", "negated": "does not prevent"}[certainty]
    return reading(f"[{cause}] {verb} [{effect}].", (1, 2, certainty, 0.9, "decreases"), document=document)


def findings_of(*readings: SentenceFindings, disease: str = "") -> Findings:
    """A concept's name is its id, and its other spellings are its aliases."""
    spellings: dict[str, dict[str, None]] = {disease: {}} if disease else {}
    for each in readings:
        for phrase in each.phrases:
            spellings.setdefault(phrase.node, {})[each.text[phrase.start : phrase.end]] = None
    concepts = [Concept(node, node, tuple(w for w in words if w.lower() != node)) for node, words in spellings.items()]
    causal = sum(bool(each.links) for each in readings)
    counts = len(readings), len(readings), causal
    return Findings(list(readings), concepts, disease, *counts, "the vocabulary matcher", signed=True)


def kidneys() -> Findings:
    """A chain of three edges, a triangle, a contradiction, an edge that is only denied, and a part on its own."""
    sign, condition = "signs and symptoms", "associated conditions"
    return findings_of(
        reading("[Sicca] causes [nephritis].", (1, 2), factors=[(2, condition, "both")]),
        reading(
            "[Nephritis] may follow [SS|sicca].",
            (2, 1, "hedged", 0.95),
            document="PMC2",
            factors=[(1, condition, "causal")],
        ),
        reading("[Nephritis] causes [acidosis], which causes [osteomalacia].", (1, 2), (2, 3), document="PMC3"),
        reading("[Sicca] may cause [acidosis].", (1, 2, "hedged"), document="PMC3", factors=[(2, condition, "causal")]),
        says("Sicca", "acidosis", "negated", "PMC4"),
        says("Coffee", "sicca", "negated", "PMC4"),
        says("Smoking", "cough", "associative", "PMC5"),
        reading("Most had [dry eyes].", document="PMC5", factors=[(1, sign, "tagger")]),
        disease="sicca",
    )
