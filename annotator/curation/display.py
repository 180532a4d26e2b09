"""Markup as pages show it outside the editor. templates/curation/work.html draws it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ml.entities import named_concepts
from ml.markup import Attributes, Markup, Mention
from ml.schema import NO_RELATION, Schema

HUES = 6

# A text cut at the edges of its mentions. Each piece has a flag for whether it lies in a mention.
TextPieces = list[tuple[str, bool]]


class RelationLine(NamedTuple):
    head: str
    tail: str
    label: str
    hue: str
    directed: bool
    # As `attribute_words` gives them.
    attributes: tuple[str, ...] = ()
    negated: bool = False
    # The types or concepts of its mentions rule the label out.
    disallowed: bool = False


class MarkupDisplay(NamedTuple):
    pieces: TextPieces
    # Related pairs, and then mentions that have attributes. In a project without labels, every mention.
    lines: list[RelationLine]
    unrelated: int


def text_pieces(text: str, mentions: Iterable[Mention]) -> TextPieces:
    spans = [span for mention in mentions for span in mention.spans]
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    return [(text[left:right], any(start <= left < end for start, end in spans)) for left, right in pairwise(cuts)]


def hue_of(name: str, schema: Schema) -> str:
    """The class of the colour that the editor gives this label or, in a project without labels, this type."""
    offered = [term.name for term in schema.labels or schema.mention_types if term.offered]
    return f"hue-{offered.index(name) % HUES}" if name in offered and name != NO_RELATION else "hue-none"


def attribute_words(attributes: Attributes) -> tuple[str, ...]:
    """Such as "side: left" and, for a yes, the name alone."""
    return tuple(name if value is True else f"{name}: {value}" for name, value in attributes.items())


def entity_names(text: str, markup: Markup, schema: Schema) -> dict[str, str]:
    """By id, the words of the first mention that is the entity's alone. Failing that, the id tells it apart."""
    entities = schema.entities_by_id(markup.mentions)
    if not schema.whole_documents:
        return {name: entity.surface(text) for name, entity in entities.items()}
    names = {}
    for name, entity in entities.items():
        own = (each.surface(text) for each in entity.mentions if len(named_concepts(each)) < 2)
        names[name] = next(own, f"{entity.surface(text)} ({name})")
    return names


def display_markup(text: str, markup: Markup, schema: Schema) -> MarkupDisplay:
    markup = schema.resolve(markup)
    names = entity_names(text, markup, schema)
    disallowed = schema.disallowed(markup)
    lines = [
        RelationLine(
            names[each.head],
            names[each.tail],
            each.label,
            hue_of(each.label, schema),
            each.label in schema.directed,
            attribute_words(each.attributes),
            schema.is_negated(each),
            each in disallowed,
        )
        for each in markup.relations
        if each.label != NO_RELATION
    ]
    lines += (
        RelationLine(
            each.surface(text), "", each.type, hue_of(each.type, schema), False, attribute_words(each.attributes)
        )
        for each in markup.mentions
        if each.attributes or not schema.labels
    )
    unrelated = sum(relation.label == NO_RELATION for relation in markup.relations)
    return MarkupDisplay(text_pieces(text, markup.mentions), lines, unrelated)
