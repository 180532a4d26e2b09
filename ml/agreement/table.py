"""Many annotations as a few flat arrays, so that no measure loops over sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ml.agreement.entity_matching import match_entities
from ml.markup import Attributes, Markup, Mention, Span, place_of
from ml.schema import Attribute, AttributeLevel, Schema


@dataclass(frozen=True)
class Places:
    """Each distinct mention, whoever marked it: a sentence, spans and a type. They are numbered in text order."""

    sentence: np.ndarray
    type: np.ndarray
    # An index into `shapes`.
    shape: np.ndarray
    shapes: Sequence[tuple[Span, ...]]
    start: np.ndarray
    end: np.ndarray
    gapped: np.ndarray


@dataclass(frozen=True)
class AnnotationTable:
    schema: Schema
    # The sentence and the curator of each annotation.
    sentence: np.ndarray
    curator: np.ndarray
    places: Places
    # Two rows: annotation and place.
    mentions: np.ndarray
    # What relations join. In a sentence project these are the `places`, and otherwise each entity's first mention.
    entities: Places
    # Four rows: annotation, the head and the tail among `entities`, and an index into the schema's current labels.
    # Only the pairs that the schema allows are here.
    relations: np.ndarray
    # A row for each attribute of that level, and a column for each of the mentions or relations. See `value_codes`.
    mention_values: np.ndarray
    relation_values: np.ndarray

    def only(self, chosen: np.ndarray) -> "AnnotationTable":
        """With the annotations of this mask alone. Places keep their numbers."""
        number = np.cumsum(chosen) - 1
        marked, judged = chosen[self.mentions[0]], chosen[self.relations[0]]
        mentions, relations = self.mentions.compress(marked, axis=1), self.relations.compress(judged, axis=1)
        mentions[0], relations[0] = number[mentions[0]], number[relations[0]]
        values = self.mention_values.compress(marked, axis=1), self.relation_values.compress(judged, axis=1)
        sentence, curator = self.sentence[chosen], self.curator[chosen]
        places, entities = self.places, self.entities
        return AnnotationTable(self.schema, sentence, curator, places, mentions, entities, relations, *values)


def value_codes(attribute: Attribute) -> dict[str | bool, int]:
    """The number of each value. 0 stands for unset, and in a table also for the value that this implies."""
    values: Sequence[str | bool] = attribute.values or (True,)
    return {value: code for code, value in enumerate(values, 1)}


def _value_rows(stored: dict[int, Attributes], width: int, level: AttributeLevel, schema: Schema) -> np.ndarray:
    """`stored` is by column, and has only the mentions or relations with attributes."""
    resolved = {column: schema.resolve_attributes(level, attributes) for column, attributes in stored.items()}
    attributes = schema.attributes_on(level)
    rows = np.zeros((len(attributes), width), np.int16)
    for row, attribute in zip(rows, attributes, strict=True):
        codes = value_codes(attribute) | {attribute.implied_value or False: 0}
        row[list(resolved)] = [
            codes[each[attribute.name]] if attribute.name in each else 0 for each in resolved.values()
        ]
    return rows


def tabulate(
    sentences: Sequence[int], curators: Sequence[int], markups: Iterable[Markup], schema: Schema
) -> AnnotationTable:
    """Takes markup as it was stored, and reads it under today's names."""
    if any(term.merged_into for term in schema.mention_types):
        # Only this can join two mentions. Other aliases are a look-up below, which is far quicker.
        markups = map(schema.resolve, markups)
    current = [label.name for label in schema.current_labels]
    labels = {name: current.index(now) for name, now in schema.label_names.items()}
    types = {name: at for at, term in enumerate(schema.mention_types) for name in (term.name, *term.former_names)}
    shapes: dict[tuple[Span, ...], int] = {}
    marked: list[int] = []
    judged: list[int] = []
    on_mentions, on_relations = {}, {}
    # Of abstracts only: each annotation's entities, with their numbers before any are matched.
    ends: list[dict[str, tuple[int, Mention]]] = []
    numbers = count()
    for owner, markup in enumerate(markups):
        index = {}
        for mention in markup.mentions:
            index[mention.id] = len(marked) // 3, mention
            if mention.attributes:
                on_mentions[len(marked) // 3] = mention.attributes
            marked += owner, shapes.setdefault(mention.spans, len(shapes)), types[mention.type]
        if schema.whole_documents:
            index = {entity.id: (next(numbers), entity) for entity in schema.entities(markup.mentions)}
            ends.append(index)
        for relation in markup.relations:
            (head_at, head_mention), (tail_at, tail_mention) = index[relation.head], index[relation.tail]
            if schema.allows_pair(head_mention, tail_mention):
                if relation.attributes:
                    on_relations[len(judged) // 4] = relation.attributes
                judged += owner, head_at, tail_at, labels[relation.label]
    owners, shape, kind = _integers(marked).reshape(-1, 3).T
    judge, head, tail, label = _integers(judged).reshape(-1, 4).T
    sentence = _integers(sentences)
    places, place = _places(sentence[owners], shape, kind, shapes)
    entities, entity = _entities(sentences, ends, types) if schema.whole_documents else (places, place)
    relations = np.stack([judge, entity[head], entity[tail], label])
    values = (
        _value_rows(on_mentions, len(owners), "mention", schema),
        _value_rows(on_relations, len(label), "relation", schema),
    )
    mentions = np.stack([owners, place])
    return AnnotationTable(schema, sentence, _integers(curators), places, mentions, entities, relations, *values)


def _entities(
    sentences: Sequence[int], ends: Sequence[dict[str, tuple[int, Mention]]], types: dict[str, int]
) -> tuple[Places, np.ndarray]:
    """The distinct entities, and which of them each annotation's entity is."""
    by_sentence = defaultdict(list)
    for sentence, own in zip(sentences, ends, strict=True):
        by_sentence[sentence].append(own)
    firsts: list[Mention] = []
    homes, entity = [], np.zeros(sum(map(len, ends)), np.int64)
    for sentence, annotations in sorted(by_sentence.items()):
        for versions in match_entities([[each for _, each in own.values()] for own in annotations]):
            for at, each in versions.items():
                entity[annotations[at][each.id][0]] = len(firsts)
            firsts.append(min(versions.values(), key=place_of))
            homes.append(sentence)
    rows = [n for each in firsts for n in (types[each.type], each.start, each.end, len(each.spans))]
    kind, start, end, pieces = _integers(rows).reshape(-1, 4).T
    shapes = [each.spans for each in firsts]
    return Places(_integers(homes), kind, np.arange(len(firsts)), shapes, start, end, pieces > 1), entity


def _integers(values: Sequence[int]) -> np.ndarray:
    return np.fromiter(values, np.int64, len(values))


def _places(
    sentence: np.ndarray, shape: np.ndarray, kind: np.ndarray, shapes: dict[tuple[Span, ...], int]
) -> tuple[Places, np.ndarray]:
    ordered = sorted(shapes)
    shape = np.argsort(_integers([shapes[spans] for spans in ordered]))[shape]
    key = (sentence * len(ordered) + shape) * (kind.max(initial=0) + 1) + kind
    _, first, place = np.unique(key, return_index=True, return_inverse=True)
    outlines = _integers([n for spans in ordered for n in (spans[0][0], spans[-1][1], len(spans))]).reshape(-1, 3)
    start, end, pieces = outlines[shape[first]].T
    return Places(sentence[first], kind[first], shape[first], ordered, start, end, pieces > 1), place
