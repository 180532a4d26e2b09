"""Compares the curators' mentions in one sentence, so that the adjudication editor needs no rule of its own."""

from collections.abc import Sequence

import msgspec

from ml.agreement.alignment import SharedSentences, align
from ml.agreement.consensus import Comparison
from ml.agreement.table import tabulate
from ml.markup import Markup, Mention, place_of
from ml.schema import Schema


class MentionAlignment(msgspec.Struct):
    """Mentions of different sides with the same `group` are versions of one mention. `contested` says that a side lacks
    these exact spans and type, or that there is a `concept_clash`: another side links them to a different concept, or
    groups them differently. An `attribute_clash` is the same for their attributes."""

    group: int
    contested: bool
    concept_clash: bool
    attribute_clash: bool


def align_sides(sides: Sequence[Markup], schema: Schema) -> list[dict[str, MentionAlignment]]:
    """For each side, by mention id. The sides must already be under today's names."""
    if not sides:
        return []
    groups = iter(_groups(sides, schema))
    compared = Comparison(sides, schema)

    def alignment(mention: Mention) -> MentionAlignment:
        place = place_of(mention)
        # In a sentence, a side with no concept takes no part in the others' clash.
        clash = (schema.whole_documents or bool(mention.concept)) and compared.concepts_clash(place)
        unlike = compared.attributes_clash(place)
        lacked = len(compared.mentions[place]) < len(sides)
        return MentionAlignment(next(groups), lacked or clash or unlike, concept_clash=clash, attribute_clash=unlike)

    return [{mention.id: alignment(mention) for mention in side.mentions} for side in sides]


def _groups(sides: Sequence[Markup], schema: Schema) -> list[int]:
    """One for each mention, side by side, by the rule of the dashboard's `match=overlap`."""
    # With an empty side added, because `SharedSentences` drops a sentence that has only one annotation.
    markups = [*sides, Markup()]
    table = tabulate([0] * len(markups), range(len(markups)), markups, schema)
    shared = SharedSentences(table, [""] * len(markups))
    return align(shared, "overlap")[shared.places.searchsorted(table.mentions[1])].tolist()
