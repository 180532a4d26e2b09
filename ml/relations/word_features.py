"""The word model's features of a pair: words around and between its mentions, distances, and list structure."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ml.markup import Example, in_text_order
from ml.nn.type_aliases import TypeAliases
from ml.relations.pairs import pair_positions
from ml.schema import Schema

WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
PARENTHESIS = re.compile(r"\([^()]*\)")
# Mentions with nothing but these between them are items of one list.
LIST_WORDS = frozenset({",", ";", "/", "-", "(", ")", "and", "or", "the", "a", "its", "as", "well"})
# Words are cut to this many letters, so that "innervates" and "innervation" are one feature.
STEM = 6
# A longer run of words loses its middle, which bounds the cost of a pair.
MAX_RUN = 60
MENTION = "@"

Feature = tuple[str, float]


def stems(text: str) -> list[str]:
    return [word[:STEM] for word in WORD.findall(text.lower())]


def _clip(words: list[str]) -> list[str]:
    return words if len(words) <= MAX_RUN else words[: MAX_RUN // 2] + words[-MAX_RUN // 2 :]


def _group(name: str, words: list[str]) -> list[Feature]:
    """Each group has unit length, so that a long one cannot drown a short one."""
    distinct = dict.fromkeys(words)
    weight = len(distinct) ** -0.5 if distinct else 0
    return [(f"{name} {word}", weight) for word in distinct]


def _band(count: int) -> int:
    """A logarithmic bin."""
    return ((count + 1) ** 3).bit_length() // 2


class _Sentence:
    """A sentence's words, each mention counting as one, and for each mention its position and the list it is in."""

    def __init__(self, example: Example, aliases: TypeAliases) -> None:
        self.mentions = in_text_order(example.markup.mentions)
        self.types = [aliases.get(mention.type, mention.type) for mention in self.mentions]
        ends = accumulate((mention.end for mention in self.mentions), max, initial=0)
        starts = [*(mention.start for mention in self.mentions), len(example.text)]
        gaps = [example.text[end:start] for end, start in zip(ends, starts, strict=True)]
        self.words: list[str] = []
        self.places = []
        for gap in gaps:
            self.words += [*stems(gap), MENTION]
            self.places.append(len(self.words) - 1)
        breaks = (not LIST_WORDS.issuperset(stems(PARENTHESIS.sub("", gap))) for gap in gaps[1:-1])
        self.lists = list(accumulate(breaks, initial=0))
        self.list_ends = dict(zip(self.lists, self.places, strict=False))
        self.list_starts = dict(reversed(list(zip(self.lists, self.places, strict=False))))
        self.names = [stems(mention.surface(example.text)) or [""] for mention in self.mentions]
        self.topic = _group("topic", _clip(self.words))

    def features(self, first: int, second: int) -> list[Feature]:
        one, other, at = self.names[first], self.names[second], self.places[first]
        between = self.words[at + 1 : self.places[second]]
        after_list = self.list_ends[self.lists[first]] + 1
        link = self.words[after_list : self.list_starts[self.lists[second]]]
        apart = self.lists[second] - self.lists[first]
        shape = [
            f"distance {_band(len(between))}",
            f"link {_band(len(link))}",
            f"mentions between {min(second - first, 5)}",
            f"lists between {min(apart, 4)}",
            f"lists before {min(self.lists[first], 2)}",
            f"mentions {min(len(self.mentions), 8)}",
            f"alike {one == other} {one[-1] == other[-1]}",
            f"types {self.types[first]} {self.types[second]}",
        ]
        features = [
            *_group("shape", shape),
            *_group("name", _clip(one + other)),
            *_group("head", [f"1 {one[-1]}", f"2 {other[-1]}", " ".join(sorted((one[-1], other[-1])))]),
            *_group("before", self.words[max(0, at - 3) : at]),
            *_group("between", _clip(between)),
            *_group("link", _clip(link)),
            *_group("link", [f"{left} {right}" for left, right in pairwise(["^", *_clip(link), "$"])]),
        ]
        # What a sentence is about says nothing of two items in one of its lists.
        return [*features, *_group("after", link[:4]), *self.topic] if apart else features


def pair_features(example: Example, schema: Schema, aliases: TypeAliases | None = None) -> Iterator[list[Feature]]:
    """In the order of `example_pairs`."""
    sentence = _Sentence(example, aliases or {})
    return (sentence.features(*pair) for pair in pair_positions(example, schema).tolist())
