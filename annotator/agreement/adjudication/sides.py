"""Compares the curators' mentions in one sentence, so that the adjudication editor needs no rule of its own."""

from collections.abc import Sequence

import msgspec

from ml.agreement.alignment import SharedSentences, align
from ml.agreement.consensus import agreed_markup, comparable
from ml.agreement.table import tabulate
from ml.markup import Markup, Mention, place_of
from ml.schema import Schema


class MentionAlignment(msgspec.Struct):
    """Mentions of different sides with the same `group` are versions of one mention. `contested` says that a side lacks
    these exact spans and type, or that there is a `concept_clash`: another side links them to a different concept.
    An `attribute_clash` is the same for their attributes."""

    group: int
    contested: bool
    concept_clash: bool
    attribute_clash: bool


def align_sides(sides: Sequence[Markup], schema: Schema) -> list[dict[str, MentionAlignment]]:
    """For each side, by mention id. The sides must already be under today's names."""
    if not sides:
        return []
    groups = iter(_groups(sides, schema))
    agreed = {place_of(mention) for mention in agreed_markup(sides, schema.directed).mentions}
    linked = [(place_of(each), each.concept) for side in sides for each in side.mentions if each.concept]
    compared = [(place_of(each), each.attributes) for side in comparable(sides, schema) for each in side.mentions]
    last = dict(compared)
    unlike = {place for place, attributes in compared if attributes != last[place]}

    def alignment(mention: Mention) -> MentionAlignment:
        place = place_of(mention)
        clash = bool(mention.concept) and any(at == place and concept != mention.concept for at, concept in linked)
        contested = clash or place in unlike or place not in agreed
        return MentionAlignment(next(groups), contested, concept_clash=clash, attribute_clash=place in unlike)

    return [{mention.id: alignment(mention) for mention in side.mentions} for side in sides]


def _groups(sides: Sequence[Markup], schema: Schema) -> list[int]:
    """One for each mention, side by side, by the rule of the dashboard's `match=overlap`."""
    # With an empty side added, because `SharedSentences` drops a sentence that has only one annotation.
    markups = [*sides, Markup()]
    table = tabulate([0] * len(markups), range(len(markups)), markups, schema)
    shared = SharedSentences(table, [""] * len(markups))
    return align(shared, "overlap")[shared.places.searchsorted(table.mentions[1])].tolist()
