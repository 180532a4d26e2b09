"""The word model's features of a pair: words around and between its mentions, distances, and list structure."""

from collections.abc import Iterator
from itertools import pairwise

from ml.markup import Example
from ml.nn.type_aliases import TypeAliases
from ml.relations.document_features import document_features
from ml.relations.document_structure import DocumentStructure
from ml.relations.pairs import pair_positions
from ml.relations.wording import Feature, Wording, band, clip, group
from ml.schema import Schema


class _Sentence(Wording):
    def __init__(self, example: Example, aliases: TypeAliases) -> None:
        super().__init__(example, aliases)
        self.topic = group("topic", clip(self.words))

    def features(self, first: int, second: int) -> list[Feature]:
        one, other = self.names[first], self.names[second]
        between, link = self.between(first, second), self.link(first, second)
        apart = self.lists[second] - self.lists[first]
        shape = [
            f"distance {band(len(between))}",
            f"link {band(len(link))}",
            f"mentions between {min(second - first, 5)}",
            f"lists between {min(apart, 4)}",
            f"lists before {min(self.lists[first], 2)}",
            f"mentions {min(len(self.mentions), 8)}",
            f"alike {one == other} {one[-1] == other[-1]}",
            f"types {self.types[first]} {self.types[second]}",
        ]
        features = [
            *group("shape", shape),
            *group("name", clip(one + other)),
            *group("head", [f"1 {one[-1]}", f"2 {other[-1]}", " ".join(sorted((one[-1], other[-1])))]),
            *group("before", self.before(self.places[first], 3)),
            *group("between", clip(between)),
            *group("link", clip(link)),
            *group("link", [f"{left} {right}" for left, right in pairwise(["^", *clip(link), "$"])]),
        ]
        # What a sentence is about says nothing of two items in one of its lists.
        return [*features, *group("after", link[:4]), *self.topic] if apart else features


def pair_features(example: Example, schema: Schema, aliases: TypeAliases | None = None) -> Iterator[list[Feature]]:
    """In the order of `example_pairs`."""
    pairs = pair_positions(example, schema)
    if not len(pairs):
        return iter(())
    if schema.whole_documents:
        return document_features(DocumentStructure(example, schema, pairs, aliases or {}))
    sentence = _Sentence(example, aliases or {})
    return (sentence.features(*pair) for pair in pairs.tolist())
