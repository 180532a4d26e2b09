"""Many annotations as a few flat arrays, so that no measure loops over sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ml.markup import Markup, Span
from ml.schema import Schema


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
    # Four rows: annotation, the head's place, the tail's place, and an index into the schema's current labels.
    relations: np.ndarray

    def only(self, chosen: np.ndarray) -> "AnnotationTable":
        """With the annotations of this mask alone. Places keep their numbers."""
        number = np.cumsum(chosen) - 1
        mentions, relations = (rows.compress(chosen[rows[0]], axis=1) for rows in (self.mentions, self.relations))
        mentions[0], relations[0] = number[mentions[0]], number[relations[0]]
        sentence, curator = self.sentence[chosen], self.curator[chosen]
        return replace(self, sentence=sentence, curator=curator, mentions=mentions, relations=relations)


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
    for owner, markup in enumerate(markups):
        index = {}
        for mention in markup.mentions:
            index[mention.id] = len(marked) // 3
            marked += owner, shapes.setdefault(mention.spans, len(shapes)), types[mention.type]
        for relation in markup.relations:
            judged += index[relation.head], index[relation.tail], labels[relation.label]
    owners, shape, kind = _integers(marked).reshape(-1, 3).T
    head, tail, label = _integers(judged).reshape(-1, 3).T
    sentence = _integers(sentences)
    places, place = _places(sentence[owners], shape, kind, shapes)
    relations = np.stack([owners[head], place[head], place[tail], label])
    return AnnotationTable(schema, sentence, _integers(curators), places, np.stack([owners, place]), relations)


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
