"""Which sentences curators share, and which of their mentions are the same mention."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Literal, NamedTuple

import numpy as np

from ml.agreement.table import AnnotationTable

MatchMode = Literal["exact", "overlap"]


class Overlaps(NamedTuple):
    """Every two places that have a character in common, the earlier one first."""

    first: np.ndarray
    second: np.ndarray
    # Characters in both over characters in either.
    jaccard: np.ndarray


class SharedSentences:
    """The sentences that have two or more annotations. Sentences, curators and places are numbered afresh from 0."""

    def __init__(self, table: AnnotationTable, names: Sequence[str]) -> None:
        curators = np.unique(table.curator)
        self.names = [names[curator] for curator in curators]
        _, which, annotations = np.unique(table.sentence, return_inverse=True, return_counts=True)
        self.table = table = table.only(annotations[which] > 1)
        self.ids, sentence = np.unique(table.sentence, return_inverse=True)
        # The sentence and the curator of each annotation.
        self.sentence_of = sentence
        self.curator = np.searchsorted(curators, table.curator)
        # By curator and sentence: whether they annotated it.
        self.annotated = np.zeros((len(curators), len(self.ids)), bool)
        self.annotated[self.curator, sentence] = True
        self.places, place = np.unique(table.mentions[1], return_inverse=True)
        self.sentence = np.searchsorted(self.ids, table.places.sentence[self.places])
        self.type = table.places.type[self.places]
        # By curator and place: whether they marked it.
        self.marked = np.zeros((len(curators), len(self.places)), bool)
        self.marked[self.curator[table.mentions[0]], place] = True

    def curator_pairs(self) -> Iterator[tuple[int, int, np.ndarray]]:
        """Every two curators, with a mask of the sentences that both annotated."""
        for first, second in combinations(range(len(self.names)), 2):
            yield first, second, self.annotated[first] & self.annotated[second]

    @cached_property
    def overlaps(self) -> Overlaps:
        places = self.table.places
        start, end, gapped = places.start[self.places], places.end[self.places], places.gapped[self.places]
        # With the sentences laid end to end, a place overlaps those after it that start before it ends.
        offset, number = self.sentence * end.max(initial=0), np.arange(len(start))
        reach = np.searchsorted(offset + start, offset + end) - number - 1
        first = np.repeat(number, reach)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(reach) - reach, reach)
        jaccard = (np.minimum(end[first], end[second]) - start[second]) / (
            np.maximum(end[first], end[second]) - start[first]
        )
        for index in np.flatnonzero(gapped[first] | gapped[second]):
            ours, theirs = self._characters(first[index]), self._characters(second[index])
            jaccard[index] = len(ours & theirs) / len(ours | theirs)
        return Overlaps(first[jaccard > 0], second[jaccard > 0], jaccard[jaccard > 0])

    def _characters(self, place: int) -> set[int]:
        spans = self.table.places.shapes[self.table.places.shape[self.places[place]]]
        return {offset for span in spans for offset in range(*span)}


def align(shared: SharedSentences, match: MatchMode) -> np.ndarray:
    """For each place, the first place of its group: the mentions that are taken to be one.

    A group holds at most one mention of each curator, and all of them match each other. The most alike are joined
    first, and of those the ones of one type. Types need not agree: the mention measures judge that.
    """
    first, second, jaccard = shared.overlaps
    order = np.lexsort((shared.type[first] != shared.type[second], -jaccard))
    if match == "exact":
        shape = shared.table.places.shape[shared.places]
        order = order[shape[first[order]] == shape[second[order]]]
    overlaps = list(zip(first[order].tolist(), second[order].tolist(), strict=True))
    overlapping = {*overlaps, *((right, left) for left, right in overlaps)}
    # A bit for each curator.
    owners = [int.from_bytes(row) for row in np.packbits(shared.marked.T, axis=1).tolist()] if overlaps else []
    group = list(range(len(shared.places)))
    members: dict[int, list[int]] = {}
    for one, other in overlaps:
        low, high = sorted((group[one], group[other]))
        if owners[low] & owners[high]:
            continue
        ours, theirs = members.get(low, [low]), members.get(high, [high])
        if overlapping.issuperset(product(ours, theirs)):
            members[low] = ours + theirs
            owners[low] |= owners[high]
            for place in theirs:
                group[place] = low
    return np.array(group, np.int64)
