"""Carrying a source's suggestion over to other mentions of the same sentence."""

from collections.abc import Sequence

from msgspec.structs import replace

from ml.markup import Markup, Mention, Relation, pairs_of, place_of
from ml.schema import NO_RELATION

# The label of a pair that the source judged in a way that could not be kept. Left unlisted, it would be no-relation.
NOT_JUDGED = ""


def has_related_pair(markup: Markup) -> bool:
    return any(each.label not in (NO_RELATION, NOT_JUDGED) for each in markup.relations)


def align(suggested: Markup, mentions: Sequence[Mention]) -> tuple[Relation, ...]:
    """What the source says of each pair of `mentions`, under their ids, in the order of `pairs_of`.

    Mentions are matched by their spans. A pair that the source had and did not list is no-relation, with no confidence.
    A pair with a mention that the source did not have is left out, since the source never judged it.
    """
    by_place = {place_of(each): each.id for each in suggested.mentions}
    by_spans = {each.spans: each.id for each in reversed(suggested.mentions)}
    # The type only decides between mentions on the same words.
    theirs = {each.id: by_place.get(place_of(each), by_spans.get(each.spans)) for each in mentions}
    listed = {frozenset((each.head, each.tail)): each for each in suggested.relations}
    aligned = []
    for first, second in pairs_of(mentions):
        left, right = theirs[first.id], theirs[second.id]
        if left is None or right is None or left == right:
            continue
        relation = listed.get(frozenset((left, right))) or Relation(left, right, NO_RELATION)
        if relation.label == NOT_JUDGED:
            continue
        head, tail = (first, second) if relation.head == left else (second, first)
        aligned.append(replace(relation, head=head.id, tail=tail.id, rest=False))
    return tuple(aligned)
