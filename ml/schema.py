"""A project's labels, mention types and attributes, and which pairs of entities can have which labels."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from ml.entities import entities_of
from ml.markup import Attributes, Markup, Mention, Relation, Span, in_text_order, name_one_concept

NO_RELATION = "no-relation"
# Names with a fixed meaning, in any letter case. An attribute or a value keeps that meaning when it is renamed.
_FIXED_MEANINGS = {"negated": "negated", "negation": "negated", "asserted": "asserted"}

# What a curator labels at one time. In a document project, that is an abstract or a section of a paper.
Unit = Literal["sentence", "document"]
AttributeLevel = Literal["relation", "mention", "document"]
ATTRIBUTE_LEVELS: tuple[AttributeLevel, ...] = ("relation", "mention", "document")
_Attributed = TypeVar("_Attributed", Mention, Relation)


def fixed_meaning(name: str) -> str | None:
    return _FIXED_MEANINGS.get(name.casefold())


class SchemaTerm(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A mention type, and what a label and an attribute have in common with one."""

    name: str
    definition: str = ""
    example: str = ""
    # No longer offered to curators; work that uses it stays as it is.
    retired: bool = False
    # Stored work keeps the name that it was saved with, so renaming and merging apply on reading.
    former_names: tuple[str, ...] = ()
    merged_into: str | None = None

    @property
    def offered(self) -> bool:
        return not self.retired and self.merged_into is None


class Label(SchemaTerm, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    directed: bool = False
    target: bool = False
    # The pairs of mention types that it may join, head first. With none, it may join any.
    between: tuple[tuple[str, str], ...] = ()


class Attribute(SchemaTerm, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One of `values` or, if there are none, a yes or no. It may always be left unset, which for a yes or no is no."""

    on: AttributeLevel
    values: tuple[str, ...] = ()
    # Those of `values` that are no longer offered.
    retired_values: tuple[str, ...] = ()
    # Each name that a value had before, with the one of `values` that it reads as now.
    former_values: dict[str, str] = {}
    # What a value, or a yes or no, was called before a rename gave it a fixed meaning. Going back drops that meaning.
    plain_names: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash((self.name, self.on))

    @property
    def offered_values(self) -> tuple[str, ...]:
        return tuple(value for value in self.values if value not in self.retired_values)

    @property
    def value_names(self) -> dict[str, str]:
        """Every name that a value has had, and the name that it reads as now."""
        return {value: value for value in self.values} | self.former_values

    def current_value(self, value: str | bool) -> str | bool:
        return self.former_values.get(value, value) if isinstance(value, str) else value

    @property
    def negating_values(self) -> frozenset[str | bool]:
        """The values by which a sentence denies a relation: "negated", or yes for a yes or no of that name."""
        if self.values:
            return frozenset(self._meaning("negated", self.value_names))
        names = dict.fromkeys((self.name, *self.former_names), self.name)
        return frozenset(True for _ in self._meaning("negated", names))

    @property
    def implied_value(self) -> str | bool | None:
        """What it means to leave this unset: no, or "asserted" where that is a value. Otherwise None, for nothing."""
        return next(iter(self._meaning("asserted", self.value_names)), None) if self.values else False

    def _meaning(self, meaning: str, names: dict[str, str]) -> list[str]:
        return [now for name, now in names.items() if fixed_meaning(name) == meaning and now not in self.plain_names]


class LabelChoice(NamedTuple):
    """A label that two mention types allow. An undirected label fits both ways."""

    label: str
    # Whether the first type may be the head, and whether the second may.
    forward: bool
    backward: bool


def with_shortcut_keys(terms: Sequence[SchemaTerm]) -> list[tuple[int, SchemaTerm]]:
    """The terms in use, each with the number that curators type for it.

    A retired or merged term leaves a gap, so that no key that a curator has learnt comes to mean another term.
    """
    return [(key, term) for key, term in enumerate(terms, 1) if term.offered]


def _current_names(terms: Sequence[SchemaTerm]) -> dict[str, str]:
    merges = {term.name: term.merged_into for term in terms}
    names = {}
    for term in terms:
        current = term.name
        while into := merges[current]:
            current = into
        names.update(dict.fromkeys((term.name, *term.former_names), current))
    return names


def _retired_names(terms: tuple[SchemaTerm, ...]) -> frozenset[str]:
    retired = {term.name for term in terms if term.retired}
    return frozenset(name for name, current in _current_names(terms).items() if current in retired)


class Schema(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """With no labels, a project marks mentions only. Otherwise no-relation is one of them."""

    mention_types: tuple[SchemaTerm, ...]
    labels: tuple[Label, ...] = ()
    description: str = ""
    guidelines: str = ""
    attributes: tuple[Attribute, ...] = ()
    unit: Unit = "sentence"

    @property
    def whole_documents(self) -> bool:
        return self.unit == "document"

    @property
    def noun(self) -> str:
        """What pages and messages call the unit. Its plural adds an s."""
        return "abstract" if self.whole_documents else "sentence"

    @property
    def a_noun(self) -> str:
        return "an abstract" if self.whole_documents else "a sentence"

    @cached_property
    def label_names(self) -> dict[str, str]:
        """Every name that a label has had, and the name that it reads as now."""
        return _current_names(self.labels)

    @cached_property
    def type_names(self) -> dict[str, str]:
        return _current_names(self.mention_types)

    @cached_property
    def current_labels(self) -> tuple[Label, ...]:
        """The labels that resolved work can hold, retired ones included."""
        return tuple(label for label in self.labels if label.merged_into is None)

    @cached_property
    def current_types(self) -> tuple[str, ...]:
        """The mention types that resolved work can hold. Sorted, so that reordering them changes no model."""
        return tuple(sorted(set(self.type_names.values())))

    @cached_property
    def directed(self) -> frozenset[str]:
        return frozenset(label.name for label in self.current_labels if label.directed)

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset(label.name for label in self.current_labels if label.target)

    @cached_property
    def default_type(self) -> str:
        return next(term.name for term in self.mention_types if term.offered)

    @cached_property
    def has_aliases(self) -> bool:
        terms = (*self.labels, *self.mention_types, *self.attributes)
        renamed_values = any(each.former_values for each in self.attributes)
        return renamed_values or any(term.former_names or term.merged_into for term in terms)

    @cached_property
    def retired_labels(self) -> frozenset[str]:
        """Every name that reads as a retired label."""
        return _retired_names(self.labels)

    @cached_property
    def retired_types(self) -> frozenset[str]:
        return _retired_names(self.mention_types)

    @cached_property
    def _joinable_types(self) -> dict[str, frozenset[tuple[str, str]]]:
        """For each label with `between`, the types of head and tail that fit it, under today's names."""
        joinable = {}
        for label in (each for each in self.current_labels if each.between):
            pairs = {(self.type_names.get(head, head), self.type_names.get(tail, tail)) for head, tail in label.between}
            joinable[label.name] = frozenset(pairs if label.directed else pairs | {(b, a) for a, b in pairs})
        return joinable

    def fits(self, label: str, head_type: str, tail_type: str) -> bool:
        """Whether the label's `between` lets it run from the one type to the other. Former names will do."""
        joinable = self._joinable_types.get(self.label_names.get(label, label))
        names = self.type_names
        return joinable is None or (names.get(head_type, head_type), names.get(tail_type, tail_type)) in joinable

    @cached_property
    def _choices(self) -> dict[tuple[str, str], tuple[LabelChoice, ...]]:
        """Filled in by `labels_between`, which models call for every pair in the pool."""
        return {}

    def labels_between(self, first_type: str, second_type: str) -> tuple[LabelChoice, ...]:
        """The labels in use that may join these types, other than no-relation."""
        if (known := self._choices.get((first_type, second_type))) is None:
            names = (label.name for label in self.labels if label.offered and label.name != NO_RELATION)
            choices = (
                LabelChoice(name, self.fits(name, first_type, second_type), self.fits(name, second_type, first_type))
                for name in names
            )
            known = tuple(each for each in choices if each.forward or each.backward)
            self._choices[first_type, second_type] = known
        return known

    def entities(self, mentions: Iterable[Mention]) -> Sequence[Mention]:
        """What relations join, in text order. Each has an id, a type, its `mentions`, and the first one's spans."""
        return entities_of(mentions) if self.whole_documents else in_text_order(mentions)

    def entities_by_id(self, mentions: Iterable[Mention]) -> dict[str, Mention]:
        """For looking up a relation's head and tail."""
        return {each.id: each for each in (entities_of(mentions) if self.whole_documents else mentions)}

    def allows_pair(self, first: Mention, second: Mention) -> bool:
        """Whether two entities are offered, scored and counted as a pair. An entity makes no pair with itself."""
        typed = bool(self.labels_between(first.type, second.type))
        return typed and first is not second and not name_one_concept(first, second)

    def pairs(self, mentions: Iterable[Mention]) -> list[tuple[Mention, Mention]]:
        """The pairs of entities that can have a label, the earlier one first, in text order."""
        return [pair for pair in combinations(self.entities(mentions), 2) if self.allows_pair(*pair)]

    def oriented(self, relation: Relation, head_type: str, tail_type: str) -> Relation:
        """The relation turned round, if its label fits these types only the other way."""
        if self.fits(relation.label, head_type, tail_type) or not self.fits(relation.label, tail_type, head_type):
            return relation
        return replace(relation, head=relation.tail, tail=relation.head)

    def disallowed(self, markup: Markup) -> list[Relation]:
        """The relations that their mentions' types or concepts rule out. They are kept, and shown with a warning.

        An abstract may relate an entity to itself, as when a protein forms a dimer, though that pair is not offered.
        """
        entities = self.entities_by_id(markup.mentions)
        ends = ((each, entities[each.head], entities[each.tail]) for each in markup.relations)
        return [
            each
            for each, head, tail in ends
            if each.label != NO_RELATION
            and ((head is not tail and name_one_concept(head, tail)) or not self.fits(each.label, head.type, tail.type))
        ]

    def attributes_on(self, level: AttributeLevel) -> tuple[Attribute, ...]:
        """Retired ones included."""
        return tuple(each for each in self.attributes if each.on == level and each.merged_into is None)

    @cached_property
    def attribute_names(self) -> dict[AttributeLevel, dict[str, Attribute]]:
        """For each level, every name that an attribute has had, and the attribute that it reads as now."""
        found = {}
        for level in ATTRIBUTE_LEVELS:
            terms = {each.name: each for each in self.attributes if each.on == level}
            found[level] = {name: terms[now] for name, now in _current_names(list(terms.values())).items()}
        return found

    def resolve_attributes(self, level: AttributeLevel, stored: Attributes) -> Attributes:
        """Under today's names and values."""
        known = self.attribute_names[level]
        return dict(
            (known[name].name, known[name].current_value(value)) if name in known else (name, value)
            for name, value in stored.items()
        )

    def is_retired_value(self, level: AttributeLevel, name: str, value: str | bool) -> bool:
        """Whether the attribute is retired, or this value of it."""
        attribute = self.attribute_names[level].get(name)
        return bool(attribute and (attribute.retired or attribute.current_value(value) in attribute.retired_values))

    def is_negated(self, relation: Relation) -> bool:
        """Whether the sentence denies the relation. It is then evidence against an edge, and never for one."""
        known = self.attribute_names["relation"]
        stated = ((known[name], value) for name, value in relation.attributes.items() if name in known)
        return any(attribute.current_value(value) in attribute.negating_values for attribute, value in stated)

    def _resolved(self, level: AttributeLevel, item: _Attributed) -> _Attributed:
        if not item.attributes:
            return item
        # Its label may have been merged into no-relation, which has no attributes.
        unrelated = isinstance(item, Relation) and item.label == NO_RELATION
        return replace(item, attributes={} if unrelated else self.resolve_attributes(level, item.attributes))

    def _without_retired_values(self, level: AttributeLevel, item: _Attributed) -> _Attributed:
        kept = {name: value for name, value in item.attributes.items() if not self.is_retired_value(level, name, value)}
        return item if len(kept) == len(item.attributes) else replace(item, attributes=kept)

    def without_retired(self, markup: Markup) -> Markup:
        """Without what is retired: labels, attributes, the mentions of a type, and so the relations of those."""
        typed = (each for each in markup.mentions if each.type not in self.retired_types)
        mentions = tuple(self._without_retired_values("mention", each) for each in typed)
        ids = self.entities_by_id(mentions)
        # Without its retired "negated", a relation would say the opposite.
        labelled = (
            kept
            for each in markup.relations
            if each.label not in self.retired_labels
            and self.is_negated(kept := self._without_retired_values("relation", each)) == self.is_negated(each)
        )
        return Markup(mentions, tuple(each for each in labelled if each.head in ids and each.tail in ids))

    def resolve(self, markup: Markup) -> Markup:
        """Stored work under today's names. A name that was added while a job held this schema stays as it is."""
        if not self.has_aliases:
            return markup
        labels, types = self.label_names, self.type_names
        relations = tuple(replace(each, label=labels.get(each.label, each.label)) for each in markup.relations)
        mentions = tuple(replace(each, type=types.get(each.type, each.type)) for each in markup.mentions)
        if self.attributes:
            relations = tuple(self._resolved("relation", each) for each in relations)
            mentions = tuple(self._resolved("mention", each) for each in mentions)
        if len({(mention.spans, mention.type) for mention in mentions}) == len(mentions):
            return Markup(mentions, relations)
        join = _with_duplicates_dropped if self.whole_documents else _with_duplicates_joined
        return join(mentions, relations, self.directed) or Markup(
            self._kept_apart(tuple(self._resolved("mention", each) for each in markup.mentions)), relations
        )

    def _kept_apart(self, stored: tuple[Mention, ...]) -> tuple[Mention, ...]:
        """Of mentions on one span that would have one type, one takes it and the others keep the type they had."""
        renamed: dict[tuple[tuple[Span, ...], str], str] = {}
        for mention in sorted(stored, key=lambda each: (each.type != self.type_names[each.type], each.type)):
            renamed.setdefault((mention.spans, self.type_names[mention.type]), mention.id)
        types = {name: kind for (_, kind), name in renamed.items()}
        return tuple(replace(mention, type=types.get(mention.id, mention.type)) for mention in stored)


def _with_duplicates_joined(
    mentions: tuple[Mention, ...], relations: tuple[Relation, ...], directed: frozenset[str]
) -> Markup | None:
    """With the mentions that share a span and a type made one. None if that would lose something that was said."""
    kept: dict[tuple[tuple[Span, ...], str], Mention] = {}
    ids = {}
    for mention in mentions:
        first = kept.get(place := (mention.spans, mention.type), mention)
        if len({first.concept, mention.concept} - {None}) > 1 or first.attributes != mention.attributes:
            return None
        kept[place] = replace(first, concept=first.concept or mention.concept, edited=first.edited or mention.edited)
        ids[mention.id] = first.id
    pairs: dict[frozenset[str], Relation] = {}
    for stored in relations:
        relation = replace(stored, head=ids[stored.head], tail=ids[stored.tail])
        pair = frozenset((relation.head, relation.tail))
        earlier = pairs.get(pair)
        if len(pair) == 2 and (earlier is None or earlier.label == NO_RELATION):
            pairs[pair] = relation
        elif relation.label != NO_RELATION and not (earlier and _say_the_same(earlier, relation, directed)):
            return None
    return Markup(tuple(kept.values()), tuple(pairs.values()))


def _with_duplicates_dropped(
    mentions: tuple[Mention, ...], relations: tuple[Relation, ...], directed: frozenset[str]
) -> Markup | None:
    """The same for an abstract, where joining two mentions must leave every entity as it is."""
    joined = _with_duplicates_joined(mentions, (), directed)
    if joined and {each.id for each in entities_of(joined.mentions)} == {each.id for each in entities_of(mentions)}:
        return Markup(joined.mentions, relations)
    return None


def _say_the_same(first: Relation, second: Relation, directed: frozenset[str]) -> bool:
    same_way = first.head == second.head or first.label not in directed
    return first.label == second.label and same_way and first.attributes == second.attributes
