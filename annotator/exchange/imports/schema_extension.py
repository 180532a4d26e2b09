"""--extend-schema: adding what files use, or declare, to a schema. Nothing is removed or narrowed."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from annotator.projects.schemas import validated_schema
from ml.markup import Markup
from ml.schema import Attribute, Label, Schema, SchemaTerm
from ml.validation import means_no_relation, schema_name_key


def with_names_in(schema: Schema, markup: Markup) -> Schema:
    """The schema with the types and labels that it lacks. New labels are directed targets."""
    types = [SchemaTerm(each.type) for each in markup.mentions if each.type not in schema.type_names]
    names = (each.label for each in markup.relations if each.label not in schema.label_names)
    labels = [Label(name, directed=True, target=True) for name in names]
    return extended_schema(schema, Schema(tuple(types), tuple(labels))) if types or labels else schema


def extended_schema(schema: Schema, more: Schema) -> Schema:
    """The schema with whatever only `more` has. Raises if that passes a limit."""
    new_types = _unknown((term.name for term in more.mention_types), schema.type_names)
    types = _by_key(schema.type_names | {name: name for name in new_types})
    labels, known = {label.name: label for label in schema.labels}, _by_key(schema.label_names)
    for label in (each for each in more.labels if each.name and not means_no_relation(each.name)):
        between = tuple((types[schema_name_key(head)], types[schema_name_key(tail)]) for head, tail in label.between)
        name = known.setdefault(schema_name_key(label.name), label.name)
        if name not in labels:
            labels[name] = Label(name, directed=label.directed, target=True, between=between)
        elif name in schema.label_names and (added := [ends for ends in between if not schema.fits(name, *ends)]):
            labels[name] = replace(labels[name], between=(*labels[name].between, *added))
    attributes = list(schema.attributes)
    for attribute in more.attributes:
        _add_attribute(attributes, attribute)
    mention_types = (*schema.mention_types, *map(SchemaTerm, new_types))
    extended = replace(schema, mention_types=mention_types, labels=tuple(labels.values()), attributes=tuple(attributes))
    return schema if extended == schema else validated_schema(extended)


def _add_attribute(attributes: list[Attribute], new: Attribute) -> None:
    for index, known in enumerate(attributes):
        if known.on == new.on and not _unknown([new.name], (known.name, *known.former_names)):
            values = (*known.values, *_unknown(new.values, known.value_names)) if known.values else ()
            # An import may have given it a former name, so that it counts as a negation.
            names = (*known.former_names, *_unknown(new.former_names, (known.name, *known.former_names)))
            former = {old: now for old, now in new.former_values.items() if now in values and old not in values}
            attributes[index] = replace(
                known, values=values, former_names=names, former_values=former | known.former_values
            )
            return
    attributes.append(new)


def added_names(before: Schema, after: Schema) -> list[str]:
    """For a preview."""
    known = {*before.type_names, *before.label_names}
    names = [name for name in (*after.type_names, *after.label_names) if name not in known]
    for attribute in after.attributes:
        earlier = before.attribute_names[attribute.on].get(attribute.name)
        values = [value for value in attribute.values if not earlier or value not in earlier.values]
        if values or not earlier:
            names.append(f"{attribute.name} ({attribute.on} attribute: {', '.join(values) or 'yes or no'})")
    return names


def _by_key(names: Mapping[str, str]) -> dict[str, str]:
    return {schema_name_key(name): current for name, current in names.items()}


def _unknown(names: Iterable[str], known: Collection[str]) -> list[str]:
    unknown = {schema_name_key(name): name for name in names if name and name not in known}
    return [name for key, name in unknown.items() if key not in map(schema_name_key, known)]
