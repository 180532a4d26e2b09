"""Carrying a source's suggestion over to other mentions of the same sentence."""

from collections.abc import Sequence

from msgspec.structs import replace

from ml.markup import Markup, Mention, Relation, pairs_of, place_of
from ml.schema import NO_RELATION

# The label of a pair that the source judged in a way that could not be kept. Left unlisted, it would be no-relation.
NOT_JUDGED = ""


def has_related_pair(markup: Markup) -> bool:
    return any(each.label not in (NO_RELATION, NOT_JUDGED) for each in markup.relations)


def match_mentions(theirs: Sequence[Mention], ours: Sequence[Mention]) -> dict[str, str]:
    """The source's id for each of our mentions that it had: on the same words, or else on nearly the same."""
    by_place = {place_of(each): each.id for each in theirs}
    by_spans = {each.spans: each.id for each in reversed(theirs)}
    # The type only decides between mentions on the same words.
    matched = {each.id: by_place.get(place_of(each), by_spans[each.spans]) for each in ours if each.spans in by_spans}
    for mention in ours:
        if mention.id not in matched and (near := _only_overlap(mention, theirs)):
            # Such as "LC" and "LC neurons". Not "insulin" and "insulin resistance", which differ in type.
            same_type = near.type == mention.type or not (near.type and mention.type)
            if same_type and _only_overlap(near, ours) == mention:
                matched[mention.id] = near.id
    return matched


def overlap(first: Mention, second: Mention) -> bool:
    return any(start < right and left < end for start, end in first.spans for left, right in second.spans)


def _only_overlap(mention: Mention, others: Sequence[Mention]) -> Mention | None:
    found = [each for each in others if overlap(mention, each)]
    return found[0] if len(found) == 1 else None


def align(suggested: Markup, mentions: Sequence[Mention]) -> tuple[Relation, ...]:
    """What the source says of each pair of `mentions`, under their ids, in the order of `pairs_of`.

    A pair that the source had and did not list is no-relation, with no confidence.
    A pair with a mention that the source did not have is left out, since the source never judged it.
    """
    theirs = match_mentions(suggested.mentions, mentions)
    listed = {frozenset((each.head, each.tail)): each for each in suggested.relations}
    aligned = []
    for first, second in pairs_of(mentions):
        left, right = theirs.get(first.id), theirs.get(second.id)
        if left is None or right is None or left == right:
            continue
        relation = listed.get(frozenset((left, right))) or Relation(left, right, NO_RELATION)
        if relation.label == NOT_JUDGED:
            continue
        head, tail = (first, second) if relation.head == left else (second, first)
        aligned.append(replace(relation, head=head.id, tail=tail.id, rest=False))
    return tuple(aligned)
