"""What several annotations of one sentence have in common, and whether they agree in everything.

`consensus` is the one test of whether annotations are equal.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ml.markup import Attributes, Markup, Mention, Place, Relation, place_of
from ml.schema import NO_RELATION, AttributeLevel, Schema

# The label, and for a directed one whether it runs against the order of the text.
Judgement = tuple[str, bool]
_Attributed = TypeVar("_Attributed", Mention, Relation)


class Consensus(NamedTuple):
    # What all the annotations have in common.
    markup: Markup
    unanimous: bool


def consensus(markups: Sequence[Markup], schema: Schema) -> Consensus:
    """The markups must already be under today's names."""
    compared = comparable(markups, schema)
    common = agreed_markup(compared, schema.directed)
    return Consensus(common, is_unanimous(common, compared))


def comparable(markups: Sequence[Markup], schema: Schema) -> Sequence[Markup]:
    """The markups without the differences that are not differences of opinion."""
    if len(markups) < 2:
        return markups
    markups = _without_unoffered_negatives(markups, schema)
    return _with_unset_filled_in(markups, schema) if schema.attributes else markups


def _without_unoffered_negatives(markups: Sequence[Markup], schema: Schema) -> Sequence[Markup]:
    """Drops a no-relation from a pair that another curator did not judge, if today's schema would not offer it."""
    judged = [judgements(markup, ()) for markup in markups]
    partly = set().union(*judged) - set(judged[0]).intersection(*judged)
    if not partly:
        return markups
    marked = [{place_of(mention): mention for mention in markup.mentions} for markup in markups]
    unoffered = {
        (first, second)
        for first, second in partly
        if any(first in own and second in own and not schema.allows_pair(own[first], own[second]) for own in marked)
    }
    return [
        replace(markup, relations=tuple(each for pair, (_, each) in own.items() if _counts(pair in unoffered, each)))
        for markup, own in zip(markups, judged, strict=True)
    ]


def _counts(unoffered: bool, relation: Relation) -> bool:
    return not unoffered or relation.label != NO_RELATION


def _with_unset_filled_in(markups: Sequence[Markup], schema: Schema) -> list[Markup]:
    """Leaving an attribute unset agrees with the value that this implies, and with one that can no longer be chosen."""
    judged = [judgements(markup, ()) for markup in markups]
    defaults: dict[object, Attributes] = defaultdict(dict)
    for markup, own in zip(markups, judged, strict=True):
        for mention in (each for each in markup.mentions if each.attributes):
            defaults[place_of(mention)] |= _agreeing_with_unset("mention", mention.attributes, schema)
        for pair, (_, relation) in own.items():
            defaults[pair, relation.label] |= _agreeing_with_unset("relation", relation.attributes, schema)
    return [
        Markup(
            tuple(_filled(each, defaults[place_of(each)]) for each in markup.mentions),
            tuple(_filled(each, defaults[pair, each.label]) for pair, (_, each) in own.items()),
        )
        for markup, own in zip(markups, judged, strict=True)
    ]


def _agreeing_with_unset(level: AttributeLevel, attributes: Attributes, schema: Schema) -> Attributes:
    """A denial never does, even when retired: it reverses what the label says."""
    known = schema.attribute_names[level]
    return {
        name: value
        for name, value in attributes.items()
        if name in known
        and value not in known[name].negating_values
        and (value == known[name].implied_value or schema.is_retired_value(level, name, value))
    }


def _filled(item: _Attributed, defaults: Attributes) -> _Attributed:
    return replace(item, attributes=defaults | item.attributes) if defaults else item


def judgements(markup: Markup, directed: Collection[str]) -> dict[tuple[Place, Place], tuple[Judgement, Relation]]:
    places = {mention.id: place_of(mention) for mention in markup.mentions}
    judged = {}
    for relation in markup.relations:
        head, tail = places[relation.head], places[relation.tail]
        backwards = tail < head
        pair = (tail, head) if backwards else (head, tail)
        judged[pair] = (relation.label, backwards and relation.label in directed), relation
    return judged


def agreed_markup(markups: Sequence[Markup], directed: Collection[str]) -> Markup:
    """The mentions that all marked, and the pairs that all judged alike, under the first annotation's ids.

    A pair with one label but different attributes is left out: one curator may have said that it is negated.
    """
    first, *others = markups
    marked = [{place_of(mention): mention for mention in markup.mentions} for markup in markups]
    shared = [place for place in marked[0] if all(place in theirs for theirs in marked)]
    judged = judgements(first, directed)
    for other in others:
        labels = judgements(other, directed)
        judged = {
            pair: (said, mine)
            for pair, (said, mine) in judged.items()
            if pair in labels and labels[pair][0] == said and labels[pair][1].attributes == mine.attributes
        }
    mentions = (_agreed_mention([theirs[place] for theirs in marked]) for place in shared)
    return Markup(tuple(mentions), tuple(relation for _, relation in judged.values()))


def _agreed_mention(alike: Sequence[Mention]) -> Mention:
    """Most formats have no concepts, so a missing one is not a difference of opinion. Two different ones leave none."""
    first, concepts = alike[0], {mention.concept for mention in alike} - {None}
    concept = concepts.pop() if len(concepts) == 1 else None
    if concept == first.concept and not first.attributes:
        return first
    attributes = {
        name: value
        for name, value in first.attributes.items()
        if all(each.attributes.get(name) == value for each in alike)
    }
    return replace(first, concept=concept, attributes=attributes)


def is_unanimous(common: Markup, markups: Sequence[Markup]) -> bool:
    """Whether `common`, from `agreed_markup`, is the whole of each annotation."""
    size = len(common.mentions), len(common.relations)
    if any((len(markup.mentions), len(markup.relations)) != size for markup in markups):
        return False
    return not differing_mentions(common, markups)


def differing_mentions(common: Markup, markups: Iterable[Markup]) -> set[Place]:
    """The mentions that someone lacks, or that have different concepts or attributes."""
    agreed = {place_of(mention): mention for mention in common.mentions}
    marked = ((place_of(each), each) for markup in markups for each in markup.mentions)
    return {
        place
        for place, each in marked
        if place not in agreed
        or each.concept not in (None, agreed[place].concept)
        or each.attributes != agreed[place].attributes
    }
