"""Markup as pages show it outside the editor. templates/curation/work.html draws it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ml.markup import Markup, Mention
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


class MarkupDisplay(NamedTuple):
    pieces: TextPieces
    # Related pairs or, in a project without labels, mentions with their types.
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


def display_markup(text: str, markup: Markup, schema: Schema) -> MarkupDisplay:
    markup = schema.resolve(markup)
    names = {mention.id: mention.surface(text) for mention in markup.mentions}
    if schema.labels:
        related = [relation for relation in markup.relations if relation.label != NO_RELATION]
        lines = [
            RelationLine(
                names[each.head],
                names[each.tail],
                each.label,
                hue_of(each.label, schema),
                each.label in schema.directed,
            )
            for each in related
        ]
    else:
        lines = [
            RelationLine(names[each.id], "", each.type, hue_of(each.type, schema), False) for each in markup.mentions
        ]
    unrelated = sum(relation.label == NO_RELATION for relation in markup.relations)
    return MarkupDisplay(text_pieces(text, markup.mentions), lines, unrelated)
