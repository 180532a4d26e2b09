"""Carrying a source's suggestion over to other mentions of the same sentence or abstract."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product

from msgspec.structs import replace

from ml.entities import named_concepts
from ml.markup import Attributes, Markup, Mention, Relation, place_of
from ml.schema import NO_RELATION, Schema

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


def match_entities(theirs: Sequence[Mention], ours: Sequence[Mention], schema: Schema) -> dict[str, list[str]]:
    """The source's ids for each of our entities that it had: the one with its concept, and those on its mentions.

    There are several if the source kept apart some mentions that are one entity here.
    """
    same_mention = match_mentions(theirs, ours)
    if not schema.whole_documents:
        return {name: [other] for name, other in same_mention.items()}
    their_entities, our_entities = schema.entities(theirs), schema.entities(ours)
    shared = {each.concept for each in their_entities} & {each.concept for each in our_entities if each.concept}
    # What the source said of a concept that we have too is about that concept, whichever mentions it had.
    named_by = defaultdict(list)
    for entity in (each for each in their_entities if each.concept not in shared):
        for mention in (each for each in entity.mentions if shared.isdisjoint(named_concepts(each))):
            named_by[mention.id].append(entity.id)
    matched = {}
    for entity in our_entities:
        on_mentions = (named_by[same_mention[each.id]] for each in entity.mentions if each.id in same_mention)
        by_concept = [entity.id] if entity.concept in shared else []
        matched[entity.id] = by_concept + [name for names in on_mentions for name in names]
    return {name: list(dict.fromkeys(others)) for name, others in matched.items() if others}


def align(suggested: Markup, mentions: Sequence[Mention], schema: Schema) -> tuple[Relation, ...]:
    """What the source says of each allowed pair of the entities of `mentions`, under their ids, in text order.

    A pair that the source had and did not list is no-relation, with no confidence.
    A pair with an entity that the source did not have is left out, since the source never judged it.
    So is a pair whose label the types of `mentions` forbid. If they forbid only its direction, it is turned round.
    """
    theirs = match_entities(suggested.mentions, mentions, schema)
    listed = {frozenset((each.head, each.tail)): each for each in suggested.relations}
    aligned = []
    for first, second in schema.pairs(mentions):
        stated = []
        for left, right in product(theirs.get(first.id, ()), theirs.get(second.id, ())):
            if left != right:
                relation = listed.get(frozenset((left, right))) or Relation(left, right, NO_RELATION)
                head, tail = (first, second) if relation.head == left else (second, first)
                stated.append(_fitted(replace(relation, head=head.id, tail=tail.id, rest=False), head, tail, schema))
        if stated and (relation := max(stated, key=_strength)).label != NOT_JUDGED:
            aligned.append(relation)
    return tuple(aligned)


def _strength(relation: Relation) -> tuple[int, float]:
    """Two entities are related if any of their parts are, and unrelated only as surely as the least sure of those."""
    confidence = 1 if relation.confidence is None else relation.confidence
    if relation.label == NO_RELATION:
        return 0, -confidence
    return 1 if relation.label == NOT_JUDGED else 2, confidence


def _fitted(relation: Relation, head: Mention, tail: Mention, schema: Schema) -> Relation:
    if schema.fits(relation.label, head.type, tail.type) or schema.fits(relation.label, tail.type, head.type):
        return schema.oriented(relation, head.type, tail.type)
    return Relation(head.id, tail.id, NOT_JUDGED)


def conforming(suggested: Markup, schema: Schema) -> Markup:
    """A suggestion on its own mentions, held to the types as `align` holds it.

    Stored suggestions are never rewritten, so this is how a change of a label's types applies to them at once.
    """
    mentions = schema.entities_by_id(suggested.mentions)
    ends = ((each, mentions[each.head], mentions[each.tail]) for each in suggested.relations)
    relations = (_fitted(each, head, tail, schema) for each, head, tail in ends if schema.allows_pair(head, tail))
    return Markup(suggested.mentions, tuple(relations))


def with_unjudged(suggested: Markup, judged: Iterable[tuple[Mention, Mention]], schema: Schema) -> Markup:
    """Marks every other pair as NOT_JUDGED, even one that is not allowed, since the schema may come to allow it."""
    known = {(first.id, second.id) for first, second in judged}
    pairs = ((first.id, second.id) for first, second in combinations(schema.entities(suggested.mentions), 2))
    unjudged = (Relation(*pair, NOT_JUDGED) for pair in pairs if pair not in known)
    return Markup(suggested.mentions, (*suggested.relations, *unjudged))


def mention_attributes(suggested: Markup, mentions: Sequence[Mention]) -> dict[str, Attributes]:
    """By the ids of `mentions`, the attributes that the source gave them, and that they do not have yet."""
    stated = {each.id: each.attributes for each in suggested.mentions if each.attributes}
    theirs = match_mentions(suggested.mentions, mentions) if stated else {}
    found = {}
    for mention in (each for each in mentions if theirs.get(each.id) in stated):
        if new := {name: value for name, value in stated[theirs[mention.id]].items() if name not in mention.attributes}:
            found[mention.id] = new
    return found


def with_mention_attributes(mentions: Sequence[Mention], added: Mapping[str, Attributes]) -> tuple[Mention, ...]:
    """`added` is by id, and gives way to what a mention has."""
    return tuple(
        replace(each, attributes=added[each.id] | each.attributes) if each.id in added else each for each in mentions
    )
