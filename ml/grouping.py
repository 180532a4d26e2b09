"""Making entities of the mentions that a machine has marked, and reading an entity's mentions as one."""

from collections.abc import Callable, Hashable, Iterable

from msgspec.structs import replace

from ml.entities import named_concepts
from ml.markup import Attributes, Mention, Span, in_text_order


def grouped_by(mentions: Iterable[Mention], key: Callable[[Mention], Hashable]) -> tuple[Mention, ...]:
    """In text order. Those with no concept and the same key are one entity, which the first of them heads."""
    heads: dict[Hashable, str] = {}
    grouped = []
    for mention in in_text_order(mentions):
        head = mention.id if named_concepts(mention) else heads.setdefault(key(mention), mention.id)
        grouped.append(replace(mention, group=None if head == mention.id else head))
    return tuple(grouped)


def shared_attributes(entity: Mention) -> Attributes:
    """Each attribute that its mentions have, unless two of them give it different values."""
    stated = [item for mention in entity.mentions for item in mention.attributes.items()]
    return {name: value for name, value in stated if all(other == value for key, other in stated if key == name)}


def all_spans(entity: Mention) -> tuple[Span, ...]:
    return tuple(span for mention in entity.mentions for span in mention.spans)
