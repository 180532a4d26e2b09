"""Which of a file's annotations are finished work, and which of their pairs are no-relation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from msgspec.structs import replace

from annotator.exchange.formats.records import FileAnnotation, Record
from ml.markup import Markup, Relation, Span, pairs_of
from ml.schema import NO_RELATION
from ml.validation import means_no_relation


class RelatedPairs:
    """The pairs that a file relates anywhere. A sentence may be in it twice, and only the first copy is kept."""

    def __init__(self, sentences: Iterable[Record] = ()) -> None:
        self._pairs: defaultdict[tuple[str, str, str], set[frozenset[tuple[Span, ...]]]] = defaultdict(set)
        for sentence in sentences:
            for work in sentence.works:
                spans = {mention.id: mention.spans for mention in work.markup.mentions}
                stated = ((r.head, r.tail) for r in work.markup.relations if not means_no_relation(r.label))
                for pair in (*stated, *_unjudged_pairs(work)):
                    places = frozenset(spans.get(end, ()) for end in pair)
                    self._pairs[sentence.document.strip(), sentence.text, work.annotator].add(places)

    def add_to(self, work: FileAnnotation, sentence: Record) -> FileAnnotation:
        """With those of every copy of its sentence among its `unjudged`."""
        related = self._pairs.get((sentence.document, sentence.text, work.annotator))
        if not related:
            return work
        pairs = (pair for pair in pairs_of(work.markup.mentions) if frozenset(each.spans for each in pair) in related)
        more = ((frozenset([first.id]), frozenset([second.id])) for first, second in pairs)
        return replace(work, unjudged=(*work.unjudged, *more))


def with_implied_negatives(work: FileAnnotation) -> FileAnnotation:
    """Every pair that the file does not relate in any way becomes no-relation."""
    markup = work.markup
    related = _labelled_pairs(work) | _unjudged_pairs(work)
    pairs = ((first.id, second.id) for first, second in pairs_of(markup.mentions))
    rest = (Relation(*pair, NO_RELATION, rest=True) for pair in pairs if frozenset(pair) not in related)
    return replace(work, markup=Markup(markup.mentions, (*markup.relations, *rest)))


def why_unfinished(works: Sequence[FileAnnotation], *, with_relations: bool) -> str | None:
    """Of one sentence. Finished work is never served again, so what a loss has emptied must not pass for it."""
    if not any(work.lacks_mentions or work.unjudged for work in works):
        return None
    labels = [relation for work in works for relation in work.markup.relations]
    if any(work.unusable for work in works) or not all(relation.rest for relation in labels):
        return None
    has_whole_work = any(work.markup.mentions and not work.lacks_mentions for work in works)
    if any(work.lacks_mentions for work in works) and not has_whole_work:
        return "a mention in it was set aside"
    if with_relations and not labels and any(map(_unjudged_pairs, works)):
        return "a relation in it was set aside"
    return None


def _labelled_pairs(work: FileAnnotation) -> set[frozenset[str]]:
    return {frozenset((relation.head, relation.tail)) for relation in work.markup.relations}


def _unjudged_pairs(work: FileAnnotation) -> set[frozenset[str]]:
    return {frozenset(pair) for ends in work.unjudged for pair in product(*ends) if pair[0] != pair[1]}
