"""Mentions and labels on one sentence or abstract: the shapes that storage, files, the API and models share."""

from collections.abc import Iterable
from itertools import combinations

import msgspec

# Unicode code points, end exclusive.
Span = tuple[int, int]
# Ids differ between curators, so two annotations' mentions are compared by their place: their spans and their type.
Place = tuple[tuple[Span, ...], str]
# What PubTator files give as the concept of a mention that has none.
UNKNOWN_CONCEPTS = ("-", "-1")
# By attribute name, one of its values, or True for a yes. What is unset, or a no, is left out. Never changed in place.
Attributes = dict[str, str | bool]


class Mention(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    id: str
    spans: tuple[Span, ...]
    type: str = ""
    concept: str | None = None
    # Whether a person drew or moved this mention. If not, it is as a vocabulary, a tagger or a file marked it.
    edited: bool = False
    attributes: Attributes = {}
    # In an abstract, and with no concept: the id of the mention that heads its group. That one has no `group` itself.
    group: str | None = None
    # What each concept of a composite mention is called, as a PubTator file wrote it: "vision loss|hearing loss".
    parts: str = ""
    # Whether `concept` is one id, though it looks like a list. BioRED has relations with the end "D017180|D014693".
    single_concept: bool = False

    def __hash__(self) -> int:
        return hash((self.id, self.spans, self.type))

    @property
    def mentions(self) -> tuple["Mention", ...]:
        """In a sentence, each mention is an entity of its own. See `ml.entities.Entity`."""
        return (self,)

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]

    def surface(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.spans)


class Relation(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A judged pair. A pair with no Relation is not judged, which is not the same as no-relation."""

    # The ids of two entities: see `Schema.entities`.
    head: str
    tail: str
    label: str
    # Given by "the rest are no-relation", not singly.
    rest: bool = False
    # Only a model's suggestion has one.
    confidence: float | None = None
    attributes: Attributes = {}

    def __hash__(self) -> int:
        return hash((self.head, self.tail, self.label))


class Markup(msgspec.Struct, frozen=True, gc=False):
    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()

    def dumps(self) -> str:
        return msgspec.json.encode(self).decode()


load_markup = msgspec.json.Decoder(Markup).decode


class Example(msgspec.Struct, frozen=True, gc=False):
    """A sentence or abstract as a model sees it. Those in the pool have mentions and no relations."""

    text: str
    markup: Markup
    id: int = 0
    document: str = ""


def place_of(mention: Mention) -> Place:
    return mention.spans, mention.type


def in_text_order(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: (mention.spans, mention.type))


def name_one_concept(first: Mention, second: Mention) -> bool:
    return first.concept == second.concept and bool(first.concept) and first.concept not in UNKNOWN_CONCEPTS


def pairs_of(mentions: Iterable[Mention]) -> list[tuple[Mention, Mention]]:
    """Every two mentions, the earlier one first, in text order. `Schema.pairs` gives those that can have a label."""
    return list(combinations(in_text_order(mentions), 2))
