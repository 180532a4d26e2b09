"""Which of a file's annotations are finished work, and which of their pairs are no-relation."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from msgspec.structs import replace

from annotator.exchange.formats.document_names import name_key
from annotator.exchange.formats.records import FileAnnotation, Record
from annotator.exchange.imports.annotators import author_name
from annotator.exchange.imports.options import ImportOptions
from ml.markup import Markup, Relation, Span, pairs_of
from ml.schema import NO_RELATION, Schema
from ml.suggestions import NOT_JUDGED
from ml.validation import means_no_relation


class RelatedPairs:
    """The pairs that each person relates in any file of an import.

    A sentence may come several times, and only a person's first annotation of it is kept. With --exhaustive, that one
    must not call a pair no-relation which a later one relates.
    """

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._pairs: defaultdict[tuple[str, str, str], set[frozenset[tuple[Span, ...]]]] = defaultdict(set)

    def collect(self, sentence: Record) -> None:
        for annotation in sentence.annotations:
            spans = {mention.id: mention.spans for mention in annotation.markup.mentions}
            stated = ((r.head, r.tail) for r in annotation.markup.relations if not means_no_relation(r.label))
            if pairs := [
                frozenset(spans.get(end, ()) for end in pair) for pair in (*stated, *_unjudged_pairs(annotation))
            ]:
                self._pairs[self._key(sentence, annotation)].update(pairs)

    def add_to(self, annotation: FileAnnotation, sentence: Record) -> FileAnnotation:
        """The annotation, with the related pairs of every copy of its sentence among its `unjudged`."""
        related = self._pairs and self._pairs.get(self._key(sentence, annotation))
        if not related:
            return annotation
        pairs = (
            pair for pair in pairs_of(annotation.markup.mentions) if frozenset(each.spans for each in pair) in related
        )
        more = ((frozenset([first.id]), frozenset([second.id])) for first, second in pairs)
        return replace(annotation, unjudged=(*annotation.unjudged, *more))

    def _key(self, sentence: Record, annotation: FileAnnotation) -> tuple[str, str, str]:
        # Documents of one name are not told apart yet. At worst that leaves a pair not judged.
        return name_key(sentence.document.strip()), sentence.text, author_name(annotation, self._options).casefold()


def with_implied_negatives(annotation: FileAnnotation, schema: Schema) -> FileAnnotation:
    """Every allowed pair that the file does not relate in any way becomes no-relation."""
    markup = annotation.markup
    related = _labelled_pairs(annotation) | _unjudged_pairs(annotation)
    pairs = ((first.id, second.id) for first, second in schema.pairs(markup.mentions))
    rest = (Relation(*pair, NO_RELATION, rest=True) for pair in pairs if frozenset(pair) not in related)
    return replace(annotation, markup=Markup(markup.mentions, (*markup.relations, *rest)))


def with_unknown_pairs(annotation: FileAnnotation) -> Markup:
    """For a suggestion, in which a pair that is not listed is no-relation. A relation that was set aside is not."""
    markup = annotation.markup
    if not annotation.unjudged:
        return markup
    unknown = _unjudged_pairs(annotation) - _labelled_pairs(annotation)
    pairs = ((first.id, second.id) for first, second in pairs_of(markup.mentions))
    more = (Relation(*pair, NOT_JUDGED) for pair in pairs if frozenset(pair) in unknown)
    return Markup(markup.mentions, (*markup.relations, *more))


def why_unfinished(annotations: Sequence[FileAnnotation], *, with_relations: bool) -> str | None:
    """Why a sentence's annotations are not finished work, if so much was set aside that they would mislead.

    A finished sentence is never served to curators, so nobody would correct it.
    """
    if not any(annotation.lacks_mentions or annotation.unjudged for annotation in annotations):
        return None
    labels = [relation for annotation in annotations for relation in annotation.markup.relations]
    if any(annotation.unusable for annotation in annotations) or not all(relation.rest for relation in labels):
        return None
    has_whole_annotation = any(
        annotation.markup.mentions and not annotation.lacks_mentions for annotation in annotations
    )
    if any(annotation.lacks_mentions for annotation in annotations) and not has_whole_annotation:
        return "a mention in it was set aside"
    if with_relations and not labels and any(map(_unjudged_pairs, annotations)):
        return "a relation in it was set aside"
    return None


def _labelled_pairs(annotation: FileAnnotation) -> set[frozenset[str]]:
    return {frozenset((relation.head, relation.tail)) for relation in annotation.markup.relations}


def _unjudged_pairs(annotation: FileAnnotation) -> set[frozenset[str]]:
    return {frozenset(pair) for ends in annotation.unjudged for pair in product(*ends) if pair[0] != pair[1]}
