"""A project's labels and mention types."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
from msgspec.structs import replace

from ml.markup import Markup, Mention, Relation, Span

NO_RELATION = "no-relation"


class SchemaTerm(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A mention type, and what a label has in common with one."""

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


def with_shortcut_keys(terms: Sequence[SchemaTerm]) -> list[tuple[int, SchemaTerm]]:
    """The terms in use, each with the number that curators type for it.

    A retired or merged term leaves a gap, so that no key that a curator has learnt comes to mean another term.
    """
    return [(key, term) for key, term in enumerate(terms, 1) if term.offered]


def _current_names(terms: tuple[SchemaTerm, ...]) -> dict[str, str]:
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
        return any(term.former_names or term.merged_into for term in (*self.labels, *self.mention_types))

    @cached_property
    def retired_labels(self) -> frozenset[str]:
        """Every name that reads as a retired label."""
        return _retired_names(self.labels)

    @cached_property
    def retired_types(self) -> frozenset[str]:
        return _retired_names(self.mention_types)

    def without_retired(self, markup: Markup) -> Markup:
        """Without the retired labels, the mentions of retired types, and every relation whose mention is not there."""
        mentions = tuple(each for each in markup.mentions if each.type not in self.retired_types)
        ids = {each.id for each in mentions}
        labelled = (each for each in markup.relations if each.label not in self.retired_labels)
        return Markup(mentions, tuple(each for each in labelled if each.head in ids and each.tail in ids))

    def resolve(self, markup: Markup) -> Markup:
        """Stored work under today's names. A name that was added while a job held this schema stays as it is."""
        if not self.has_aliases:
            return markup
        labels, types = self.label_names, self.type_names
        relations = tuple(replace(each, label=labels.get(each.label, each.label)) for each in markup.relations)
        mentions = tuple(replace(each, type=types.get(each.type, each.type)) for each in markup.mentions)
        if len({(mention.spans, mention.type) for mention in mentions}) == len(mentions):
            return Markup(mentions, relations)
        return _with_duplicates_joined(mentions, relations, self.directed) or Markup(
            self._kept_apart(markup.mentions), relations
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
    """With the mentions that share a span and a type made one. None if that would lose a relation or a concept."""
    kept: dict[tuple[tuple[Span, ...], str], Mention] = {}
    ids = {}
    for mention in mentions:
        first = kept.get(place := (mention.spans, mention.type), mention)
        if len({first.concept, mention.concept} - {None}) > 1:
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


def _say_the_same(first: Relation, second: Relation, directed: frozenset[str]) -> bool:
    return first.label == second.label and (first.head == second.head or first.label not in directed)
