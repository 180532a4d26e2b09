"""The word model's features of two entities of an abstract: the words where they meet, and the abstract's structure."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ml.relations.document_structure import DocumentStructure, Meeting
from ml.relations.wording import MENTION, Feature, band, clip, group

# In words. A longer link seldom states the relation.
SHORT_LINK = 12
# How many words at each end of a link, and round a mention, are read.
EDGE, AROUND = 4, 3
# The lengths of some groups, beside 1 for the others. The longer a group, the less the ridge penalty holds it back.
SHAPE, MEASURES, PAIR, NAME, TITLE = 2, 0.5, 2.2, 0.7, 0.7


def document_features(structure: DocumentStructure) -> Iterator[list[Feature]]:
    types, concepts = structure.types, structure.concepts
    names, values = structure.measures()
    own = [_entity_words(structure, entity) for entity in range(len(types))]
    for row, (one, other) in enumerate(structure.pairs.tolist()):
        kind, meetings, swapped = f"{types[one]} {types[other]}", structure.meetings[row], bool(structure.swapped[row])
        yield [
            *zip(names, (MEASURES * values[row]).tolist(), strict=True),
            *group("shape", [f"{kind} {swapped}", *_shape(structure, one, other, kind, meetings)], SHAPE),
            *_meeting_words(structure, kind, meetings, swapped=swapped),
            *own[one],
            *own[other],
            # What the training abstracts said of these concepts, and of this very pair.
            *group("concept", [concepts[one], concepts[other]]),
            *group("pair", [" ".join(sorted((concepts[one], concepts[other])))], PAIR),
            *group(f"title {kind}", clip(structure.sentence_words[0]), TITLE),
        ]


def _shape(structure: DocumentStructure, one: int, other: int, kind: str, meetings: Sequence[Meeting]) -> list[str]:
    wording, occurs, counts = structure.wording, structure.occurs, structure.counts
    distance = band(len(wording.between(*sorted(meetings[0])))) if meetings else None
    listed = sorted({wording.lists[each.earlier] == wording.lists[each.later] for each in meetings})
    return [
        kind,
        f"{kind} shared {band(int(structure.shared[one, other]))}",
        f"{kind} distance {distance}",
        f"{kind} title {occurs[one, 0]} {occurs[other, 0]}",
        f"{kind} last {occurs[one, -1]} {occurs[other, -1]}",
        f"{kind} mentions 0 {band(int(counts[one]))}",
        f"{kind} mentions 1 {band(int(counts[other]))}",
        f"listed {listed}",
        f"entities {band(len(counts))}",
    ]


def _meeting_words(
    structure: DocumentStructure, kind: str, meetings: Sequence[Meeting], *, swapped: bool
) -> list[Feature]:
    wording = structure.wording
    groups: dict[str, list[str]] = {}
    for meeting in meetings:
        earlier, later = sorted(meeting)
        link = wording.link(earlier, later)
        found = {
            "between": clip(wording.between(earlier, later)),
            "around": wording.before(wording.places[earlier], AROUND) + wording.after(wording.places[later], AROUND),
            "sentence": clip(structure.sentence_words[structure.sentence_of[earlier]]),
            f"link edges {kind}": link[:EDGE] + link[-EDGE:],
        }
        if 0 < len(link) < SHORT_LINK:
            chain = [MENTION + wording.types[earlier], *link, MENTION + wording.types[later]]
            found["link"] = link
            found["link pairs"] = [f"{left} {right}" for left, right in pairwise(chain)]
            # A label's direction is counted from the entity that the abstract names first.
            forward = (meeting.one < meeting.other) != swapped
            found["way"] = [f"{forward} {word}" for word in ["", *link]]
        for name, words in found.items():
            groups.setdefault(name, []).extend(words)
    return [feature for name, words in groups.items() for feature in group(name, words)]


def _entity_words(structure: DocumentStructure, entity: int) -> list[Feature]:
    """Its names, and the words next to its mentions and to the lists that they are in."""
    wording, context = structure.wording, []
    for at in structure.mentions[entity]:
        place, in_list = wording.places[at], wording.lists[at]
        sides = {
            "just before": wording.before(place, 1),
            "just after": wording.after(place, 1),
            "before": wording.before(wording.list_starts[in_list], AROUND),
            "after": wording.after(wording.list_ends[in_list], AROUND),
        }
        context += [f"{side} {word}" for side, words in sides.items() for word in words]
    return [
        *group(f"context {structure.types[entity]}", clip(context)),
        *group("name", clip(structure.name_words[entity]), NAME),
    ]
