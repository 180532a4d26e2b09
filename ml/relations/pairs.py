"""An example's pairs. Every array with a row for each pair has these rows, example after example."""

from collections.abc import Sequence

import numpy as np

from ml.markup import Example, Markup, Mention
from ml.schema import Schema


def example_pairs(example: Example, schema: Schema) -> list[tuple[Mention, Mention]]:
    """The pairs that are scored, trained on and counted, the earlier mention first."""
    return schema.pairs(example.markup.mentions)


def pair_positions(example: Example, schema: Schema) -> np.ndarray:
    """Each pair's two entities, as their positions in text order."""
    position = {entity.id: at for at, entity in enumerate(schema.entities(example.markup.mentions))}
    positions = [(position[first.id], position[second.id]) for first, second in example_pairs(example, schema)]
    return np.array(positions, dtype=int).reshape(-1, 2)


def pair_keys(example: Example, schema: Schema) -> list[frozenset[str]]:
    """Each pair's two ids, for looking up its relation."""
    return [frozenset((first.id, second.id)) for first, second in example_pairs(example, schema)]


def pair_offsets(examples: Sequence[Example], schema: Schema) -> np.ndarray:
    """Example i has the rows from offsets[i] to offsets[i + 1]."""
    return np.cumsum([0, *(len(example_pairs(example, schema)) for example in examples)])


def without_disallowed(markup: Markup, schema: Schema) -> Markup:
    """Only the labels that a model could give. Curators' other labels are kept, but are neither learnt nor counted."""
    entities = schema.entities_by_id(markup.mentions)
    ends = ((each, entities[each.head], entities[each.tail]) for each in markup.relations)
    allowed = (
        each
        for each, head, tail in ends
        if schema.allows_pair(head, tail) and schema.fits(each.label, head.type, tail.type)
    )
    return Markup(markup.mentions, tuple(allowed))
