"""Grouping an abstract's mentions that have no concept, for the machines that mark them."""

from collections.abc import Callable, Hashable, Iterable

from msgspec.structs import replace

from ml.entities import named_concepts
from ml.markup import Mention, in_text_order


def grouped_by(mentions: Iterable[Mention], key: Callable[[Mention], Hashable]) -> tuple[Mention, ...]:
    """In text order. Those with no concept and the same key are one entity, which the first of them heads."""
    heads: dict[Hashable, str] = {}
    grouped = []
    for mention in in_text_order(mentions):
        head = mention.id if named_concepts(mention) else heads.setdefault(key(mention), mention.id)
        grouped.append(replace(mention, group=None if head == mention.id else head))
    return tuple(grouped)
