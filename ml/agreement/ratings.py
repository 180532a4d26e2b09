"""What each curator said of each aligned pair or mention."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ml.agreement.alignment import SharedSentences
from ml.errors import InputError
from ml.schema import Schema
from ml.validation import known_name

# In a grid, for a curator who did not annotate the sentence.
ABSENT = -1


class Category(NamedTuple):
    """A directed label is two categories, so that curators who draw it opposite ways disagree."""

    label: str
    # Whether it runs with the order of the text, or against it.
    arrow: str = ""

    def __str__(self) -> str:
        return f"{self.label} {self.arrow}".strip()


@dataclass(frozen=True)
class Ratings:
    categories: list[Category]
    # For each item: its sentence, and the groups of its mentions (one row for a mention, two for a pair).
    sentence: np.ndarray
    groups: np.ndarray
    # By curator and item: the index of a category, `unmatched` or ABSENT.
    grid: np.ndarray

    @property
    def unmatched(self) -> int:
        """In the grid, for a curator who annotated the sentence but does not have the item."""
        return len(self.categories)

    def votes(self) -> np.ndarray:
        """By item, how many curators chose each category; the last column counts those who lack it."""
        curator, item = np.nonzero(self.grid != ABSENT)
        return cross_count(item, self.grid[curator, item], len(self.sentence), self.unmatched + 1)

    def confusion(self) -> np.ndarray:
        """Of two curators, the first by row and the second by column. More have no order, so fill one triangle."""
        size = self.unmatched + 1
        if len(self.grid) == 2:
            return cross_count(self.grid[0], self.grid[1], size, size)
        votes = self.votes().astype(float)
        co_votes = votes.T @ votes
        counts = np.tril(co_votes, -1) + np.diag((np.diag(co_votes) - votes.sum(axis=0)) / 2)
        counts[-1, -1] = 0
        return counts.astype(np.int64)

    def in_cell(self, row: int, column: int) -> np.ndarray:
        """The items behind one cell of `confusion`."""
        if len(self.grid) == 2:
            return np.flatnonzero((self.grid[0] == row) & (self.grid[1] == column))
        votes = self.votes()
        both = (votes[:, row] > (row == column)) & (votes[:, column] > 0)
        return np.flatnonzero(both & (min(row, column) != self.unmatched))


def cross_count(rows: np.ndarray, columns: np.ndarray, height: int, width: int) -> np.ndarray:
    return np.bincount(rows.astype(np.int64) * width + columns, minlength=height * width).reshape(height, width)


def parse_merges(given: Iterable[str], schema: Schema) -> dict[str, str]:
    """From texts such as general=no-relation, each merged label and the one that it ends up as."""
    steps: dict[str, str] = {}
    for merge in given:
        label, into = _two_labels(merge, schema)
        if steps.setdefault(label, into) != into:
            raise InputError(f"{label!r} cannot be merged into both {steps[label]!r} and {into!r}.")
    merges = {}
    for label, into in steps.items():
        for _ in steps:
            into = steps.get(into, into)
        if into in steps:
            raise InputError(f"The merges go round in a circle: {into!r} would be merged into itself.")
        if into in schema.directed and label not in schema.directed:
            raise InputError(f"{label!r} has no direction, so it cannot be merged into {into!r}, which has one.")
        merges[label] = into
    return merges


def _two_labels(merge: str, schema: Schema) -> tuple[str, str]:
    names = schema.label_names
    cuts = [at for at, character in enumerate(merge) if character == "="]
    if not cuts:
        raise InputError(f"A merge is written LABEL=LABEL, as in general=no-relation, not {merge[:80]!r}.")
    # A name may hold an equals sign of its own.
    cut = next((at for at in cuts if merge[:at] in names), cuts[0])
    return names[known_name(merge[:cut], names, "label")], names[known_name(merge[cut + 1 :], names, "label")]


def categories_of(schema: Schema, merges: Mapping[str, str]) -> tuple[list[Category], np.ndarray]:
    """The categories, and for each current label the index of its own: with the text's order, and against it."""
    names = [label.name for label in schema.current_labels]
    ways = {
        name: [Category(name, arrow if name in schema.directed else "") for arrow in "→←"]
        for name in names
        if name not in merges
    }
    categories = list(dict.fromkeys(way for both in ways.values() for way in both))
    codes = [[categories.index(way) for way in ways[merges.get(name, name)]] for name in names]
    return categories, np.array(codes, np.int64).reshape(-1, 2)


def pair_groups(shared: SharedSentences, group: np.ndarray) -> np.ndarray:
    """Two rows: the group of each relation's head, and of its tail. The table has matched an abstract's entities."""
    if shared.table.schema.whole_documents:
        return shared.table.relations[1:3]
    return group[np.searchsorted(shared.places, shared.table.relations[1:3])]


def rate_pairs(shared: SharedSentences, group: np.ndarray, merges: Mapping[str, str]) -> Ratings:
    owner, *_, label = shared.table.relations
    head, tail = pair_groups(shared, group)
    categories, codes = categories_of(shared.table.schema, merges)
    groups = np.stack([np.minimum(head, tail), np.maximum(head, tail)])
    return ratings_of(shared, categories, groups, owner, codes[label, (tail < head).astype(int)])


def rate_mentions(shared: SharedSentences, group: np.ndarray) -> Ratings:
    owner, place = shared.table.mentions[0], np.searchsorted(shared.places, shared.table.mentions[1])
    used, kind = np.unique(shared.type[place], return_inverse=True)
    categories = [Category(shared.table.schema.mention_types[each].name) for each in used]
    return ratings_of(shared, categories, group[place][None], owner, kind)


def ratings_of(
    shared: SharedSentences, categories: list[Category], groups: np.ndarray, owner: np.ndarray, category: np.ndarray
) -> Ratings:
    """`owner` has the annotation that each answer is from."""
    key = groups[0] * (groups.max(initial=0) + 1) + groups[-1]
    _, first, item = np.unique(key, return_index=True, return_inverse=True)
    sentence = shared.sentence_of[owner[first]]
    grid = np.where(shared.annotated.take(sentence, axis=1), np.int16(len(categories)), np.int16(ABSENT))
    grid[shared.curator[owner], item] = category
    return Ratings(categories, sentence, groups[:, first], grid)
