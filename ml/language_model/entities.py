"""An abstract's entities as a language model reads and writes them: by their names, and not mention by mention."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ml.entities import concept_ids
from ml.grouping import grouped_by
from ml.language_model.errors import BadReply
from ml.language_model.quotes import GAP, Spans, places_of_name
from ml.markup import Attributes, Mention, in_text_order
from ml.suggestions import overlap
from ml.validation import MAX_ABSTRACT_MENTIONS

# Names within longer names count too. It bounds the cost of a reply that lists common words.
MAX_PLACES = 4 * MAX_ABSTRACT_MENTIONS


class NamedEntity(NamedTuple):
    names: Sequence[str]
    type: str
    attributes: Attributes


def names_of(text: str, entity: Mention) -> list[str]:
    return list(dict.fromkeys(GAP.join(text[start:end] for start, end in each.spans) for each in entity.mentions))


def mark_entities(text: str, named: Mapping[str, NamedEntity], given: Sequence[Mention]) -> dict[str, list[Mention]]:
    """By the model's ids, each entity's mentions: wherever one of its names stands, unless within a longer name.

    An entity with a mention that is among the `given` ones takes the concept of that one.
    """
    places = [
        (spans, name)
        for name, entity in named.items()
        for words in dict.fromkeys(entity.names)
        for spans in places_of_name(text, words)
    ]
    if len(places) > MAX_PLACES:
        raise BadReply("the names occur too often in the text")
    owners: dict[Mention, str] = {}
    for spans, name in sorted(places, key=lambda place: -sum(end - start for start, end in place[0])):
        mention = Mention("", spans, named[name].type, attributes=named[name].attributes)
        if not any(overlap(mention, each) for each in owners):
            owners[mention] = name
    # Such as a gene that is named only within the name of its disease.
    for name in [each for each in named if each not in owners.values()]:
        taken = {(each.spans, each.type) for each in owners}
        free = [spans for spans, owner in places if owner == name and (spans, named[name].type) not in taken]
        if not free:
            raise BadReply(f"the entity {name[:80]!r} has no name that another entity does not have")
        owners[Mention("", free[0], named[name].type, attributes=named[name].attributes)] = name
    return _numbered_and_grouped(owners, {each.spans: each.concept for each in given})


def _numbered_and_grouped(
    owners: Mapping[Mention, str], concepts: Mapping[Spans, str | None]
) -> dict[str, list[Mention]]:
    linked: dict[str, str] = {}
    for mention, name in owners.items():
        concept = concepts.get(mention.spans)
        # A concept that was given to two of them would make them one entity.
        if concept and len(concept_ids(concept)) == 1 and concept not in linked.values():
            linked.setdefault(name, concept)
    numbered = {f"m{number}": (mention, owners[mention]) for number, mention in enumerate(in_text_order(owners), 1)}
    mentions = (replace(mention, id=key, concept=linked.get(name)) for key, (mention, name) in numbered.items())
    found: dict[str, list[Mention]] = {}
    for mention in grouped_by(mentions, lambda each: numbered[each.id][1]):
        found.setdefault(numbered[mention.id][1], []).append(mention)
    return found
