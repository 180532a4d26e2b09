"""Entities: in a whole abstract, the mentions that name one thing. Relations join entities, by their ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from statistics import mode

from ml.markup import UNKNOWN_CONCEPTS, Mention, in_text_order

# "DOID:12894" or "D012859", where a concept could also be a name.
IDENTIFIER = re.compile(r"\d+|\S*(?:[:_|]\S*\d|\d{3})\S*")
# A sequence variant as tmVar writes it, such as "p|SUB|V|600|E".
_VARIANT = re.compile(r"[a-z]?\|[A-Za-z]+\|\S*")


class Entity(Mention, frozen=True, gc=False):
    """It has the spans of its first mention, so it serves wherever a mention is the end of a pair."""

    members: tuple[Mention, ...] = ()

    def __hash__(self) -> int:
        return hash((self.id, self.spans, self.type))

    @property
    def mentions(self) -> tuple[Mention, ...]:
        return self.members


def concept_ids(concept: str | None) -> list[str]:
    """The ids in a mention's concept. A composite mention, such as "breast and ovarian cancer", lists several.

    Unknown parts are kept as "". Neither the variant "p|SUB|V|600|E" nor the name "nerve, vagus" is a list.
    """
    whole = (concept or "").strip()
    listed = (
        part
        for item in re.split(r"\s*,\s*", whole)
        for part in ([item] if _VARIANT.fullmatch(item) else re.split(r"\s*[;|+]\s*", item))
    )
    parts = ["" if part in UNKNOWN_CONCEPTS else part for part in listed]
    is_list = all(not part or IDENTIFIER.fullmatch(part) or _VARIANT.fullmatch(part) for part in parts)
    return parts if is_list else [whole]


def named_concepts(mention: Mention) -> tuple[str, ...]:
    """The known ids in a mention's concept, each once."""
    return (mention.concept.strip(),) if mention.single_concept and mention.concept else _known_ids(mention.concept)


@lru_cache(maxsize=1 << 16)
def _known_ids(concept: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, concept_ids(concept))))


def entities_of(mentions: Iterable[Mention]) -> list[Entity]:
    """In order of first mention, and then of id. A mention that names several concepts is in several entities.

    An entity's id is its concept. With none, it is the id of the mention that heads its group, or of its only mention.
    Its type is the commonest among its mentions.
    """
    linked: dict[str, list[Mention]] = defaultdict(list)
    unlinked: dict[str, list[Mention]] = defaultdict(list)
    for mention in in_text_order(mentions):
        concepts = named_concepts(mention)
        for concept in concepts:
            linked[concept].append(mention)
        if not concepts:
            unlinked[mention.group or mention.id].append(mention)
    found = [_entity(concept, concept, members) for concept, members in linked.items()]
    # Some files number their mentions, and gene ids are numbers too.
    found += [_entity(f"#{name}" if name in linked else name, None, members) for name, members in unlinked.items()]
    return sorted(found, key=lambda entity: (entity.spans, entity.type, entity.id))


def _entity(name: str, concept: str | None, members: list[Mention]) -> Entity:
    kind = members[0].type if len(members) < 3 else mode(each.type for each in members)
    return Entity(name, members[0].spans, kind, concept, members=tuple(members))
