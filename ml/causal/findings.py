"""What the causal pipeline finds in some sentences. Importable without torch."""

from enum import StrEnum

import msgspec


class Certainty(StrEnum):
    ASSERTED = "asserted"
    HEDGED = "hedged"
    ASSOCIATIVE = "associative"
    NEGATED = "negated"


class Route(StrEnum):
    """How a factor was found: opposite the disease in a cause-effect pair, or by the mention tagger."""

    CAUSAL = "causal"
    TAGGER = "tagger"
    BOTH = "both"


class Concept(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A node: all the names of one thing."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    # The vocabulary's, if it gives one.
    identifier: str = ""


class Phrase(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    # The id of its concept.
    node: str = ""


class Link(msgspec.Struct, frozen=True, gc=False):
    cause: Phrase
    effect: Phrase
    confidence: float
    certainty: Certainty


class Factor(msgspec.Struct, frozen=True, gc=False):
    phrase: Phrase
    # A mention type of the disease-factors template, or empty if no tagger was trained.
    kind: str
    route: Route


class Reading(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One sentence, verbatim, and what was found in it."""

    document: str
    text: str
    # Everything that could be a cause or an effect, linked or not. No two overlap.
    phrases: tuple[Phrase, ...] = ()
    links: tuple[Link, ...] = ()
    factors: tuple[Factor, ...] = ()
    # From 0 to 1: how much a curator's judgement of its phrases would teach the model.
    doubt: float = 0


class Findings(msgspec.Struct, frozen=True):
    # Only the sentences with a phrase or a factor, in the order given.
    readings: list[Reading]
    concepts: list[Concept]
    # The id of the disease's concept, if one was asked for.
    disease: str
    # How many sentences were read, named the disease (all, if there is none), and were taken for causal.
    sentences: int
    on_topic: int
    causal: int
    # What found the entities that phrases are normalised to, in words for the user.
    entities_by: str
