"""A text as the word model reads it: stems, with each mention as one word, and the lists that its mentions form."""

import re
from itertools import accumulate

from ml.markup import Example, in_text_order
from ml.nn.type_aliases import TypeAliases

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


def clip(words: list[str]) -> list[str]:
    return words if len(words) <= MAX_RUN else words[: MAX_RUN // 2] + words[-MAX_RUN // 2 :]


def group(name: str, words: list[str], length: float = 1) -> list[Feature]:
    """A group's length as a vector does not depend on its size, so that a long one cannot drown a short one."""
    distinct = dict.fromkeys(words)
    weight = length * len(distinct) ** -0.5 if distinct else 0
    return [(f"{name} {word}", weight) for word in distinct]


def band(count: int) -> int:
    """A logarithmic bin."""
    return ((count + 1) ** 3).bit_length() // 2


class Wording:
    """Mentions are numbered in text order. Each has a place among the words, and the number of the list it is in."""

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
        self.places.pop()
        breaks = (not LIST_WORDS.issuperset(stems(PARENTHESIS.sub("", gap))) for gap in gaps[1:-1])
        self.lists = list(accumulate(breaks, initial=0))
        self.list_ends = dict(zip(self.lists, self.places, strict=False))
        self.list_starts = dict(reversed(list(zip(self.lists, self.places, strict=False))))
        self.names = [stems(mention.surface(example.text)) or [""] for mention in self.mentions]

    def between(self, earlier: int, later: int) -> list[str]:
        return self.words[self.places[earlier] + 1 : self.places[later]]

    def link(self, earlier: int, later: int) -> list[str]:
        """The words from the end of one mention's list to the start of the other's."""
        return self.words[self.list_ends[self.lists[earlier]] + 1 : self.list_starts[self.lists[later]]]

    def before(self, place: int, count: int) -> list[str]:
        return self.words[max(0, place - count) : place]

    def after(self, place: int, count: int) -> list[str]:
        return self.words[place + 1 : place + 1 + count]
