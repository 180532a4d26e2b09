"""Saving work after the lead has merged, renamed or retired labels, types and attributes, or narrowed a label."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product, starmap

from msgspec.structs import replace

from annotator.curation.display import entity_names
from ml.entities import Entity
from ml.markup import Attributes, Markup, Mention, Relation
from ml.schema import NO_RELATION, AttributeLevel, Schema


def _is_same(mention: Mention, earlier: Mention) -> bool:
    """Ids differ between people, and spans change when a mention is resized, so either may identify it."""
    resized = mention.id == earlier.id and mention.start < earlier.end and earlier.start < mention.end
    return resized or mention.spans == earlier.spans


def _earlier_types(mention: Mention, earlier: Sequence[Markup], schema: Schema) -> set[str]:
    """The types that this mention was stored with, and that resolve to its present type."""
    types = {each.type for markup in earlier for each in markup.mentions if _is_same(mention, each)}
    return {name for name in types if schema.type_names[name] == schema.type_names[mention.type]}


class _EarlierLabels:
    """Finds the stored labels of a new markup's pairs."""

    def __init__(self, markup: Markup, earlier: Sequence[Markup], schema: Schema) -> None:
        self._schema = schema
        self._directed = {name for each in schema.labels if each.directed for name in (each.name, *each.former_names)}
        self._stored: dict[tuple[str, str], list[Relation]] = {}
        now = schema.entities_by_id(markup.mentions)
        for stored in earlier:
            ids = {name: _ids_now(each, now) for name, each in schema.entities_by_id(stored.mentions).items()}
            for relation in stored.relations:
                for pair in ((head, tail) for head in ids[relation.head] for tail in ids[relation.tail]):
                    self._stored.setdefault(pair, []).append(relation)

    def labels(self, head: str, tail: str) -> set[str]:
        return {each.label for each in self._stored.get((head, tail), ())}

    def attributes(self, relation: Relation) -> list[Attributes]:
        """Those that the pair had, whatever its label."""
        ways = (relation.head, relation.tail), (relation.tail, relation.head)
        return [each.attributes for pair in ways for each in self._stored.get(pair, ())]

    def of(self, relation: Relation) -> set[Relation]:
        """The stored relations that resolve to this one. A directed one keeps the direction that it was stored with."""
        names, label = self._schema.label_names, self._schema.label_names[relation.label]
        directed = self._directed
        forward = self.labels(relation.head, relation.tail)
        backward = self.labels(relation.tail, relation.head) if label not in directed else set()
        turned = replace(relation, head=relation.tail, tail=relation.head)
        found = {replace(relation, label=name) for name in forward}
        found |= {replace(turned if name in directed else relation, label=name) for name in backward}
        return {self._with_hidden_attributes(each) for each in found if names[each.label] == label}

    def _with_hidden_attributes(self, relation: Relation) -> Relation:
        """A label that is merged into no-relation shows no attributes. Unmerged, it must still be negated if it was."""
        is_merged = relation.label != NO_RELATION and self._schema.label_names[relation.label] == NO_RELATION
        if relation.attributes or not is_merged:
            return relation
        return replace(relation, attributes=next(filter(None, self.attributes(relation)), {}))


def _ids_now(earlier: Mention, entities: Mapping[str, Mention]) -> list[str]:
    """An entity is followed by its concept or, once it has been relinked, by its mentions."""
    if isinstance(earlier, Entity) and earlier.concept in entities:
        return [earlier.id]
    same = [each for each in entities.values() if any(starmap(_is_same, product(each.mentions, earlier.mentions)))]
    # One span can hold mentions of several types.
    return [each.id for each in [each for each in same if each.id == earlier.id] or same]


def with_stored_names(markup: Markup, earlier: Sequence[Markup], schema: Schema) -> Markup:
    """Gives unedited mentions and labels their stored names back, so that a merge can still be undone.

    If A was merged into B, the editor shows and sends B, and this stores A again. Where the `earlier` markups have
    different names for one thing, the name that was sent is kept.
    """
    if not (earlier and schema.has_aliases):
        return markup
    if len(earlier) == 1 and _is_unchanged(schema.resolve(markup), schema.resolve(earlier[0])):
        # This also restores two mentions that a merge of types had shown as one.
        return earlier[0]
    taken = {(each.spans, each.type) for each in markup.mentions}
    mentions = []
    for mention in markup.mentions:
        types = _earlier_types(mention, earlier, schema)
        if len(types) == 1 and (place := (mention.spans, types.pop())) not in taken:
            taken.add(place)
            mentions.append(replace(mention, type=place[1]))
        else:
            mentions.append(mention)
    labels = _EarlierLabels(markup, earlier, schema)
    relations = (found.pop() if len(found := labels.of(each)) == 1 else each for each in markup.relations)
    return Markup(tuple(mentions), tuple(relations))


def _is_unchanged(markup: Markup, shown: Markup) -> bool:
    return set(markup.mentions) == set(shown.mentions) and set(markup.relations) == set(shown.relations)


def new_uses_of_retired(text: str, markup: Markup, earlier: Sequence[Markup], schema: Schema) -> Iterator[str]:
    """An error message for each use of a retired label, type or attribute that the `earlier` work lacks."""
    for mention in markup.mentions:
        if mention.type in schema.retired_types and not _earlier_types(mention, earlier, schema):
            yield (
                f"the mention type {schema.type_names[mention.type]!r} is retired. "
                f"Give {mention.surface(text)!r} another type, or delete it"
            )
    if retired := [each for each in markup.relations if each.label in schema.retired_labels]:
        labels = _EarlierLabels(markup, earlier, schema)
        words = entity_names(text, markup, schema)
        for relation in (each for each in retired if not labels.of(each)):
            yield (
                f"the label {schema.label_names[relation.label]!r} is retired. "
                f"Give {words[relation.head]!r} and {words[relation.tail]!r} another label"
            )
    for mention in (each for each in markup.mentions if each.attributes):
        before = [each.attributes for stored in earlier for each in stored.mentions if _is_same(mention, each)]
        for problem in new_retired_values("mention", mention.attributes, before, schema):
            yield f"{problem}. Clear it from {mention.surface(text)!r}"
    if attributed := [each for each in markup.relations if each.attributes]:
        labels = _EarlierLabels(markup, earlier, schema)
        words = entity_names(text, markup, schema)
        for relation in attributed:
            for problem in new_retired_values("relation", relation.attributes, labels.attributes(relation), schema):
                yield f"{problem}. Clear it from {words[relation.head]!r} and {words[relation.tail]!r}"


def new_retired_values(
    level: AttributeLevel, attributes: Attributes, earlier: Collection[Attributes], schema: Schema
) -> Iterator[str]:
    """`attributes` must be under today's names."""
    for name, value in attributes.items():
        if not (value and schema.is_retired_value(level, name, value)):
            continue
        if all(schema.resolve_attributes(level, each).get(name) != value for each in earlier):
            whole = schema.attribute_names[level][name].retired
            yield f"the attribute {name!r} is retired" if whole else f"the value {value!r} of {name!r} is retired"


def fitted_to_types(markup: Markup, earlier: Sequence[Markup], schema: Schema) -> tuple[Markup, list[Relation]]:
    """With each new label turned the way that its types require, and the new labels that fit neither way.

    A label that the `earlier` work has stays as it is, even if its own types or a mention's type have changed since.
    """
    types = {name: each.type for name, each in schema.entities_by_id(markup.mentions).items()}
    if all(schema.fits(each.label, types[each.head], types[each.tail]) for each in markup.relations):
        return markup, []
    labels = _EarlierLabels(markup, earlier, schema)
    relations = tuple(
        each if labels.of(each) else schema.oriented(each, types[each.head], types[each.tail])
        for each in markup.relations
    )
    new = (each for each in relations if not labels.of(each))
    misfits = [each for each in new if not schema.fits(each.label, types[each.head], types[each.tail])]
    return Markup(markup.mentions, relations), misfits
