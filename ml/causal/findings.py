"""The result of an extraction. A run stores it as JSON, so the fields' names are fixed. Importable without torch."""

from collections.abc import Iterable
from enum import StrEnum

import msgspec

# Mention types of the disease-factors template.
RISK_FACTORS, DIAGNOSTIC_TESTS = "risk factors", "diagnostic tests"
SIGNS_AND_SYMPTOMS, ASSOCIATED_CONDITIONS = "signs and symptoms", "associated conditions"


class Certainty(StrEnum):
    ASSERTED = "asserted"
    HEDGED = "hedged"
    ASSOCIATIVE = "associative"
    NEGATED = "negated"


class Sign(StrEnum):
    """What more of the cause does to the effect."""

    INCREASES = "increases"
    DECREASES = "decreases"
    UNKNOWN = "unknown"


def product_of(signs: Iterable[Sign]) -> Sign:
    """The sign of several steps in a row: two decreases make an increase."""
    steps = list(signs)
    if Sign.UNKNOWN in steps:
        return Sign.UNKNOWN
    return Sign.DECREASES if steps.count(Sign.DECREASES) % 2 else Sign.INCREASES


def are_opposite(first: Sign, second: Sign) -> bool:
    return product_of([first, second]) == Sign.DECREASES


class Route(StrEnum):
    """How a factor was found: linked to the disease in a cause-effect pair, marked by the mention tagger, or both."""

    CAUSAL = "causal"
    TAGGER = "tagger"
    BOTH = "both"


class Concept(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A node of the graph, with all the names that were merged into it."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    # The vocabulary's identifier for it, if there is one.
    identifier: str = ""


class Phrase(msgspec.Struct, frozen=True, gc=False):
    """A stretch of a sentence that names a possible cause, effect or factor."""

    start: int
    end: int
    # The id of its concept.
    node: str = ""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


class Link(msgspec.Struct, frozen=True, gc=False):
    """One sentence's statement that a cause acts on an effect. An edge gathers the links between two concepts."""

    cause: Phrase
    effect: Phrase
    confidence: float
    certainty: Certainty
    # A negated link has the sign that it denies.
    sign: Sign = Sign.UNKNOWN
    # Whether it follows curators' gold. That is applied on reading, so no stored link does.
    curated: bool = False


class Factor(msgspec.Struct, frozen=True, gc=False):
    """One mention of a disease's factor."""

    phrase: Phrase
    # A mention type of the disease-factors template, or empty if nothing in the sentence supports one.
    kind: str
    route: Route
    # The factor's effect on the disease, according to this sentence.
    sign: Sign = Sign.UNKNOWN


class SentenceFindings(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One sentence, verbatim, and what was found in it. Variables and stored JSON call it a `reading`."""

    document: str
    text: str
    # Everything that could be a cause or an effect, linked or not. No two overlap.
    phrases: tuple[Phrase, ...] = ()
    links: tuple[Link, ...] = ()
    factors: tuple[Factor, ...] = ()
    # The model's uncertainty, from 0 to 1. The most uncertain sentences are sent to curators first.
    doubt: float = 0


class Findings(msgspec.Struct, frozen=True):
    # Only the sentences with a phrase or a factor, in the order given.
    readings: list[SentenceFindings]
    concepts: list[Concept]
    # The id of the disease's concept, if one was asked for.
    disease: str
    # How many sentences were read, named the disease (all, if there is none), and were taken for causal.
    sentences: int
    on_topic: int
    causal: int
    # Which recognisers found the entities, in words for the user.
    entities_by: str
    # False in a file from before links had signs. extraction/findings_migration.py brings it up to date.
    signed: bool = False
