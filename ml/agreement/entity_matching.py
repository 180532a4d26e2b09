"""Which entities of several annotations of one abstract are the same entity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ml.markup import Mention, place_of
from ml.suggestions import overlap

# One entity as each annotation has it, by the annotation's position.
Versions = dict[int, Mention]


def match_entities(annotations: Sequence[Iterable[Mention]]) -> list[Versions]:
    """Takes each annotation's entities, and gives the distinct ones in order of first mention.

    Entities with one concept are the same, whichever mentions were marked. An entity with no concept is the same as
    the one with which it shares most mentions, or else most overlapping ones. Two concepts are never the same.
    """
    by_concept: dict[str, Versions] = defaultdict(dict)
    unlinked: list[list[Mention]] = [[] for _ in annotations]
    for at, entities in enumerate(annotations):
        for entity in entities:
            if entity.concept:
                by_concept[entity.concept][at] = entity
            else:
                unlinked[at].append(entity)
    matched = list(by_concept.values())
    for at, own in enumerate(unlinked):
        free = [versions for versions in matched if at not in versions]
        candidates = [(_likeness(entity, versions), entity, versions) for entity in own for versions in free]
        left = {entity.id: entity for entity in own}
        for likeness, entity, versions in sorted(candidates, key=lambda each: each[0], reverse=True):
            if any(likeness) and entity.id in left and at not in versions:
                versions[at] = left.pop(entity.id)
        matched += ({at: entity} for entity in left.values())
    return sorted(matched, key=lambda versions: min((place_of(each), each.concept or "") for each in versions.values()))


def _likeness(entity: Mention, versions: Versions) -> tuple[int, int, int]:
    """How many of their mentions have the same words and type, the same words, and some words in common."""
    theirs = (mention for version in versions.values() for mention in version.mentions)
    touching = [(own, other) for other in theirs for own in entity.mentions if overlap(own, other)]
    same = [own.type == other.type for own, other in touching if own.spans == other.spans]
    return sum(same), len(same), len(touching)
