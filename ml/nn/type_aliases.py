"""A model keeps the mention types that it was trained with, though a lead may since have renamed or merged them."""

from collections.abc import Mapping, Sequence

from ml.schema import Schema

# From each name of a mention type to the name that a model knows it by. A name that is missing stands for itself.
TypeAliases = Mapping[str, str]


def type_aliases(trained: Sequence[str], schema: Schema) -> TypeAliases:
    """If trained types have since been merged, all are read as the type that the others were merged into."""
    merged = {name for term in schema.mention_types if term.merged_into for name in (term.name, *term.former_names)}
    known = {schema.type_names.get(name): name for name in sorted(trained, key=lambda name: name not in merged)}
    return {alias: known[current] for alias, current in schema.type_names.items() if current in known}
