"""What several annotations of one sentence or abstract have in common, and whether they agree in everything.

`consensus` is the one test of whether annotations are equal.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ml.agreement.entity_matching import Versions, match_entities
from ml.entities import named_concepts
from ml.markup import Attributes, Markup, Mention, Place, Relation, place_of
from ml.schema import NO_RELATION, AttributeLevel, Schema

# Two positions in `Comparison.entities`, the lower first.
Pair = tuple[int, int]
_Attributed = TypeVar("_Attributed", Mention, Relation)


class Consensus(NamedTuple):
    # What all the annotations have in common.
    markup: Markup
    unanimous: bool


def consensus(markups: Sequence[Markup], schema: Schema) -> Consensus:
    """The markups must already be under today's names."""
    compared = Comparison(markups, schema)
    return Consensus(compared.common(), not (compared.differing_pairs() or compared.differing_mentions()))


class Comparison:
    """Annotations side by side, without the differences that are not differences of opinion."""

    def __init__(self, markups: Sequence[Markup], schema: Schema) -> None:
        self._schema, self._size = schema, len(markups)
        # Each place's mention, as each annotation has it.
        self.mentions: dict[Place, Versions] = defaultdict(dict)
        for at, markup in enumerate(markups):
            for mention in markup.mentions:
                self.mentions[place_of(mention)][at] = mention
        if schema.whole_documents:
            self.entities = match_entities([schema.entities(markup.mentions) for markup in markups])
        else:
            self.entities = [dict(self.mentions[place]) for place in sorted(self.mentions)]
        numbers = {(at, each.id): n for n, versions in enumerate(self.entities) for at, each in versions.items()}
        # Each pair's relation, as each annotation has it.
        self._pairs: dict[Pair, dict[int, Relation]] = defaultdict(dict)
        for at, markup in enumerate(markups):
            for relation in markup.relations:
                head, tail = numbers[at, relation.head], numbers[at, relation.tail]
                self._pairs[min(head, tail), max(head, tail)][at] = relation
        # The entities that each annotation's mention belongs to.
        self._membership: dict[tuple[int, str], set[int]] = defaultdict(set)
        for (at, _), number in numbers.items():
            for mention in self.entities[number][at].mentions:
                self._membership[at, mention.id].add(number)
        self._drop_unoffered_negatives()
        if schema.attributes and self._size > 1:
            self._fill_in_unset()

    def _drop_unoffered_negatives(self) -> None:
        """Drops a no-relation from a pair that another curator did not judge, if today's schema would not offer it."""
        for pair, said in list(self._pairs.items()):
            first, second = (self.entities[end] for end in pair)
            if len(said) < self._size and any(
                not self._schema.allows_pair(first[at], second[at]) for at in first.keys() & second.keys()
            ):
                self._pairs[pair] = {at: each for at, each in said.items() if each.label != NO_RELATION}
                if not self._pairs[pair]:
                    del self._pairs[pair]

    def _fill_in_unset(self) -> None:
        for versions in self.mentions.values():
            versions |= _with_unset_filled_in("mention", versions, self._schema)
        for said in self._pairs.values():
            for label in {each.label for each in said.values() if each.attributes}:
                alike = {at: each for at, each in said.items() if each.label == label}
                said |= _with_unset_filled_in("relation", alike, self._schema)

    def _is_agreed(self, pair: Pair) -> bool:
        """One label with different attributes is not agreed: one curator may have said that it is negated."""
        said = self._pairs[pair]
        judgements = [
            (each.label, each.label in self._schema.directed and self._is_backwards(pair, at), each.attributes)
            for at, each in said.items()
        ]
        return len(said) == self._size and all(each == judgements[0] for each in judgements)

    def _is_backwards(self, pair: Pair, at: int) -> bool:
        return self._pairs[pair][at].head != self.entities[pair[0]][at].id

    def differing_pairs(self) -> list[set[str]]:
        """The labels that were given to each pair that is not agreed."""
        return [
            {each.label for each in said.values()} for pair, said in self._pairs.items() if not self._is_agreed(pair)
        ]

    def differing_mentions(self) -> set[Place]:
        """The mentions that someone lacks, or that have different concepts, groups or attributes."""
        return {
            place
            for place, versions in self.mentions.items()
            if len(versions) < self._size or self.concepts_clash(place) or self.attributes_clash(place)
        }

    def concepts_clash(self, place: Place) -> bool:
        """Most formats have no concepts, so a missing one is no difference, unless it leaves entities apart."""
        memberships = {frozenset(self._membership[at, each.id]) for at, each in self.mentions[place].items()}
        return len(memberships) > 1 or len(self._by_concept(place)) > 1

    def attributes_clash(self, place: Place) -> bool:
        first, *others = self.mentions[place].values()
        return any(each.attributes != first.attributes for each in others)

    def _by_concept(self, place: Place) -> dict[Hashable, Mention]:
        """The first version of the mention with each distinct concept."""
        found: dict[Hashable, Mention] = {}
        for mention in self.mentions[place].values():
            if concept := frozenset(named_concepts(mention)) if self._schema.whole_documents else mention.concept:
                found.setdefault(concept, mention)
        return found

    def common(self) -> Markup:
        """The mentions that all marked, and the pairs that all judged alike, under the first annotation's ids."""
        shared = {
            place: self._agreed_mention(place) for place, each in self.mentions.items() if len(each) == self._size
        }
        agreed = [pair for pair in self._pairs if self._is_agreed(pair)]
        if not self._schema.whole_documents:
            return Markup(tuple(shared.values()), tuple(self._pairs[pair][0] for pair in agreed))
        ids = self._join_entities(shared)
        relations = []
        for pair in (pair for pair in agreed if pair[0] in ids and pair[1] in ids):
            head, tail = reversed(pair) if self._is_backwards(pair, 0) else pair
            relations.append(replace(self._pairs[pair][0], head=ids[head], tail=ids[tail]))
        return Markup(tuple(shared.values()), tuple(relations))

    def _agreed_mention(self, place: Place) -> Mention:
        """Two different concepts leave none."""
        versions, linked = self.mentions[place], list(self._by_concept(place).values())
        mention = versions[0]
        if len(linked) > 1:
            mention = _linked_as(mention, Mention("", ()))
        elif linked and linked[0] is not mention:
            mention = _linked_as(mention, linked[0])
        if not (mention.attributes or mention.group):
            return mention
        attributes = {
            name: value
            for name, value in mention.attributes.items()
            if all(each.attributes.get(name) == value for each in versions.values())
        }
        return replace(mention, attributes=attributes, group=None)

    def _join_entities(self, shared: dict[Place, Mention]) -> dict[int, str]:
        """Gives the id among `shared` of each entity that all have, and groups its mentions there if it has no concept.

        If they marked no mention of it in common, `shared` gains one of the first annotation's, to hold its labels.
        """
        concepts, heads = {}, {}
        for number, versions in enumerate(self.entities):
            if len(versions) < self._size:
                continue
            linked = next((each for each in versions.values() if each.concept), None)
            own = {place_of(each): each for each in versions[0].mentions}
            if linked:
                concepts[number] = linked.id
                kept = [place for place in own if place in shared and linked.id in named_concepts(shared[place])]
            else:
                kept = [place for place in own if place in shared and not self.concepts_clash(place)]
            if not kept and (kept := [place for place in own if place not in shared][:1]):
                mention = replace(own[kept[0]], group=None)
                shared[kept[0]] = (
                    _linked_as(mention, linked.mentions[0]) if linked and not versions[0].concept else mention
                )
            if kept and not linked:
                members = [own[place] for place in kept]
                head = heads[number] = next((each for each in members if not each.group), members[0]).id
                shared |= {place: replace(shared[place], group=head) for place in kept if shared[place].id != head}
        entities = self._schema.entities_by_id(shared.values())
        by_mention = {mention.id: name for name, each in entities.items() for mention in each.mentions}
        ids = {number: concept for number, concept in concepts.items() if concept in entities}
        return ids | {number: by_mention[head] for number, head in heads.items()}


def _linked_as(mention: Mention, other: Mention) -> Mention:
    return replace(mention, concept=other.concept, parts=other.parts, single_concept=other.single_concept)


def _with_unset_filled_in(
    level: AttributeLevel, versions: dict[int, _Attributed], schema: Schema
) -> dict[int, _Attributed]:
    """Leaving an attribute unset agrees with the value that this implies, and with one that can no longer be chosen.

    It never agrees with a denial, even a retired one, which reverses what the label says.
    """
    known = schema.attribute_names[level]
    defaults: Attributes = {
        name: value
        for each in versions.values()
        for name, value in each.attributes.items()
        if name in known
        and value not in known[name].negating_values
        and (value == known[name].implied_value or schema.is_retired_value(level, name, value))
    }
    return {at: replace(each, attributes=defaults | each.attributes) for at, each in versions.items() if defaults}
