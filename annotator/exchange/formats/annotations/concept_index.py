"""Which mentions a relation between whole-document concepts may be about."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from annotator.exchange.formats.annotations.standoff import NO_CONCEPT, RawMention

NO_SHARED_SENTENCE = "a relation between concepts that no sentence names together"


class ConceptIndex:
    """Finds mentions by concept. It errs towards too many: an unjudged pair does no harm, but a wrong negative does."""

    def __init__(self, marks: Iterable[RawMention]) -> None:
        self._whole: defaultdict[str, list[RawMention]] = defaultdict(list)
        self._parts: defaultdict[str, list[RawMention]] = defaultdict(list)
        self.unlinked: list[RawMention] = []
        for mark in marks:
            concept = mark.concept or ""
            if concept in NO_CONCEPT:
                self.unlinked.append(mark)
                continue
            for name in {_bare(each) for each in (concept, *re.split("[,;]", concept))}:
                self._whole[name].append(mark)
            for name in _parts(concept):
                self._parts[name].append(mark)

    def named(self, concept: str) -> list[RawMention]:
        """Composite mentions list their concepts with "|", which is also part of a variant's id: p|SUB|V|600|E."""
        whole = self._whole.get(_bare(concept), [])
        if whole and "|" in concept:
            return whole
        return whole + [mark for name in _parts(concept) for mark in self._parts.get(name, ())]


def pairs_in_one_sentence(
    heads: Iterable[RawMention], tails: Sequence[RawMention], starts: Sequence[int]
) -> list[tuple[str, str]]:
    """The ids of each head and tail that share a sentence, once for a pair. `starts` are the sentences' offsets."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for head in heads:
        for tail in tails:
            if head.spans and tail.spans and head.spans != tail.spans:
                first, second = (bisect_right(starts, each.spans[0][0]) for each in (head, tail))
                if first == second:
                    pairs.setdefault(frozenset((head.id, tail.id)), (head.id, tail.id))
    return list(pairs.values())


def _parts(concept: str) -> set[str]:
    return {_bare(each) for each in re.split("[,;|+]", concept)} - {""}


def _bare(concept: str) -> str:
    """One file may write both MESH:D003409 and D003409."""
    return concept.rpartition(":")[2].strip().casefold()
