"""Which of a file's annotations are finished work, and which of their pairs are no-relation."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product

from msgspec.structs import replace

from annotator.exchange.formats.document_names import name_key
from annotator.exchange.formats.records import FileAnnotation, Record
from annotator.exchange.imports.annotators import author_name
from annotator.exchange.imports.options import ImportOptions
from ml.markup import Markup, Mention, Relation, Span
from ml.schema import NO_RELATION, Schema
from ml.suggestions import NOT_JUDGED
from ml.validation import between_entities, entities_named, means_no_relation


class RelatedPairs:
    """The pairs that each person relates in any file of an import.

    A sentence may come several times, and only a person's first annotation of it is kept. With --exhaustive, that one
    must not call a pair no-relation which a later one relates.
    """

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._pairs: defaultdict[tuple[str, str, str], set[frozenset[str | tuple[Span, ...]]]] = defaultdict(set)

    def collect(self, sentence: Record, schema: Schema) -> None:
        for annotation in sentence.annotations:
            markup = annotation.markup
            entities = schema.entities_by_id(markup.mentions)
            keys = {name: _entity_key(each, schema) for name, each in entities.items()}
            relations = between_entities(markup.relations, entities) if schema.whole_documents else markup.relations
            stated = ((each.head, each.tail) for each in relations if not means_no_relation(each.label))
            related = (*stated, *_unjudged_pairs(annotation, schema))
            if pairs := [frozenset(keys.get(end, ()) for end in pair) for pair in related]:
                self._pairs[self._key(sentence, annotation)].update(pairs)

    def add_to(self, annotation: FileAnnotation, sentence: Record, schema: Schema) -> FileAnnotation:
        """The annotation, with the related pairs of every copy of its sentence among its `unjudged`."""
        related = self._pairs and self._pairs.get(self._key(sentence, annotation))
        if not related:
            return annotation
        more = (
            (frozenset([first.id]), frozenset([second.id]))
            for first, second in combinations(schema.entities(annotation.markup.mentions), 2)
            if frozenset((_entity_key(first, schema), _entity_key(second, schema))) in related
        )
        return replace(annotation, unjudged=(*annotation.unjudged, *more))

    def _key(self, sentence: Record, annotation: FileAnnotation) -> tuple[str, str, str]:
        # Documents of one name are not told apart yet. At worst that leaves a pair not judged.
        return name_key(sentence.document.strip()), sentence.text, author_name(annotation, self._options).casefold()


def with_implied_negatives(annotation: FileAnnotation, schema: Schema) -> FileAnnotation:
    """Every allowed pair that the file does not relate in any way becomes no-relation."""
    markup = annotation.markup
    related = _labelled_pairs(annotation) | _unjudged_pairs(annotation, schema)
    pairs = ((first.id, second.id) for first, second in schema.pairs(markup.mentions))
    rest = (Relation(*pair, NO_RELATION, rest=True) for pair in pairs if frozenset(pair) not in related)
    return replace(annotation, markup=Markup(markup.mentions, (*markup.relations, *rest)))


def with_unknown_pairs(annotation: FileAnnotation, schema: Schema) -> Markup:
    """For a suggestion, in which a pair that is not listed is no-relation. A relation that was set aside is not."""
    markup = annotation.markup
    if not annotation.unjudged:
        return markup
    unknown = _unjudged_pairs(annotation, schema) - _labelled_pairs(annotation)
    pairs = ((first.id, second.id) for first, second in combinations(schema.entities(markup.mentions), 2))
    more = (Relation(*pair, NOT_JUDGED) for pair in pairs if frozenset(pair) in unknown)
    return Markup(markup.mentions, (*markup.relations, *more))


def why_unfinished(annotations: Sequence[FileAnnotation], schema: Schema, *, with_relations: bool) -> str | None:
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
    if with_relations and not labels and any(_unjudged_pairs(each, schema) for each in annotations):
        return "a relation in it was set aside"
    return None


def _labelled_pairs(annotation: FileAnnotation) -> set[frozenset[str]]:
    return {frozenset((relation.head, relation.tail)) for relation in annotation.markup.relations}


def _unjudged_pairs(annotation: FileAnnotation, schema: Schema) -> set[frozenset[str]]:
    unjudged = annotation.unjudged
    if unjudged and schema.whole_documents:
        named = entities_named(schema.entities_by_id(annotation.markup.mentions))
        unjudged = tuple((_entities_among(heads, named), _entities_among(tails, named)) for heads, tails in unjudged)
    return {frozenset(pair) for ends in unjudged for pair in product(*ends) if pair[0] != pair[1]}


def _entities_among(names: Iterable[str], named: Mapping[str, list[str]]) -> frozenset[str]:
    return frozenset(entity for name in names for entity in named.get(name, ()))


def _entity_key(entity: Mention, schema: Schema) -> str | tuple[Span, ...]:
    """What an entity has in common with itself in another copy of its text."""
    return entity.concept if schema.whole_documents and entity.concept else entity.spans
