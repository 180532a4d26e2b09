"""Which mentions a relation between whole-document concepts may be about."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from annotator.exchange.formats.annotations.attributes import HOW_TO_TAKE_PREDICTIONS
from annotator.exchange.formats.annotations.standoff import NO_CONCEPT, RawMention, RawRelation
from annotator.exchange.formats.records import FileAnnotation, ReportSetAside, SetAside
from ml.entities import named_concepts
from ml.markup import Markup, Mention, Relation

NO_SHARED_SENTENCE = "a relation between concepts that no sentence names together"
_Annotation = TypeVar("_Annotation", bound=FileAnnotation)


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


def with_concept_relations(
    annotation: _Annotation, links: Sequence[RawRelation], set_aside: ReportSetAside
) -> _Annotation:
    """For a document project. The ends of `links` are concepts, as the file writes them."""
    mentions = annotation.markup.mentions
    # Each concept under the ways that a relation may write it, the least exact first.
    concepts = {_bare(each): each for mention in mentions for each in named_concepts(mention)}
    concepts |= {whole: whole for each in mentions if named_concepts(each) and (whole := each.concept or "")}
    concepts |= {each: each for mention in mentions for each in named_concepts(mention)}
    relations, unjudged = list(annotation.markup.relations), list(annotation.unjudged)
    for link in links:
        head, tail = (concepts.get(end.strip()) or concepts.get(_bare(end)) for end in (link.head, link.tail))
        if head and tail and link.label and not (link.predicted or link.negated):
            relations.append(Relation(head, tail, link.label, False, link.confidence, link.attributes))
            continue
        if link.predicted:
            fault = "it is a model's prediction"
        elif head and tail:
            fault = "the file marks it as negated" if link.negated else "it has no label"
        else:
            fault = "no mention has one of its concepts"
        what = f"{link.label[:80]!r} from {link.head[:40]} to {link.tail[:40]}"
        what += f". {HOW_TO_TAKE_PREDICTIONS}" if link.predicted else ""
        set_aside(SetAside(link.where, f"a relation is not kept, since {fault}: {what}", labels=1))
        unjudged.append((_possible_mentions(link.head, head, mentions), _possible_mentions(link.tail, tail, mentions)))
    return replace(annotation, markup=Markup(mentions, tuple(relations)), unjudged=tuple(unjudged))


def _possible_mentions(given: str, concept: str | None, mentions: Sequence[Mention]) -> frozenset[str]:
    parts = _parts(concept or given)
    exact = [each for each in mentions if concept and concept in (each.concept, *named_concepts(each))]
    similar = (each for each in mentions if not named_concepts(each) or parts & _parts(each.concept or ""))
    return frozenset(each.id for each in exact or similar)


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
