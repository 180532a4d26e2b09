"""Where an abstract's entities stand in it: how central each is, and how near the two of a pair come."""

from collections.abc import Sequence
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from ml.markup import Example
from ml.nn.type_aliases import TypeAliases
from ml.relations.wording import Wording, stems
from ml.schema import Schema
from ml.text.sentences import split_sentences

# The sentences at the end of an abstract that count as its conclusion.
CONCLUSION = 3
# A pair is read in at most this many places, which bounds its cost.
MAX_MEETINGS = 8
# In words: the length of the link between two entities that share no sentence.
FAR = 99
# How many numbers `DocumentStructure.measures` gives for a pair. Saved networks depend on their order.
MEASURE_COUNT = 74


class Meeting(NamedTuple):
    """A mention of each entity of a pair, as their positions in text order."""

    one: int
    other: int

    @property
    def earlier(self) -> int:
        return min(self)

    @property
    def later(self) -> int:
        return max(self)


class DocumentStructure:
    def __init__(self, example: Example, schema: Schema, pairs: np.ndarray, aliases: TypeAliases) -> None:
        """`pairs` is the example's `pair_positions`, and must have a row."""
        self.wording = wording = Wording(example, aliases)
        entities = schema.entities(example.markup.mentions)
        position = {mention.id: at for at, mention in enumerate(wording.mentions)}
        self.mentions = [[position[mention.id] for mention in entity.mentions] for entity in entities]
        self.types = [aliases.get(entity.type, entity.type) for entity in entities]
        # The entities of a pair are put in the order of their types, so that a chemical is always on the same side.
        self.swapped = np.greater(*np.array(self.types)[pairs.T])
        self.pairs = np.where(self.swapped[:, None], pairs[:, ::-1], pairs)
        # A mention's id means nothing in another abstract, but its words may.
        self.concepts = [entity.concept or entity.surface(example.text).lower() for entity in entities]
        spans = split_sentences(example.text) or [(0, 0)]
        self.sentence_words = [stems(example.text[start:end]) for start, end in spans]
        starts = [mention.start for mention in wording.mentions]
        self.sentence_of: list[int] = np.searchsorted([start for start, _ in spans[1:]], starts, "right").tolist()
        # Entities × sentences.
        self.occurs = np.zeros((len(entities), len(spans)), dtype=bool)
        for row, mentions in zip(self.occurs, self.mentions, strict=True):
            row[[self.sentence_of[at] for at in mentions]] = True
        self.counts = np.array([len(mentions) for mentions in self.mentions])
        self.same_type = np.array(self.types)[:, None] == np.array(self.types)
        self.names = [{" ".join(wording.names[at]) for at in mentions} for mentions in self.mentions]
        self.name_words = [sorted({word for name in names for word in name.split()}) for names in self.names]
        others = 1 - np.eye(len(entities))
        # Entities × entities: the sentences that two share, and the same with crowded sentences counting for less.
        self.shared = self.occurs.astype(float) @ self.occurs.T * others
        self.exclusive = self.occurs / self.occurs.sum(axis=0).clip(1) @ self.occurs.T * others
        self.meetings = [self._meetings(*pair) for pair in self.pairs.tolist()]

    def measures(self) -> tuple[list[str], np.ndarray]:
        """Their names, and a row of values for each pair, on a logarithmic scale."""
        measures = {f"pair {name}": values for name, values in self._pair_measures().items()}
        for name, values in self._entity_measures().items():
            measures |= {f"entity {side} {name}": values[self.pairs[:, side]] for side in (0, 1)}
        return list(measures), np.log1p(np.column_stack(list(measures.values()))).astype(np.float32)

    def nearest(self, one: int, other: int) -> Meeting:
        """The nearest mentions of two entities, in one sentence or not."""
        return min(starmap(Meeting, product(self.mentions[one], self.mentions[other])), key=self._distance)

    def _distance(self, meeting: Meeting) -> int:
        return abs(self.wording.places[meeting.one] - self.wording.places[meeting.other])

    def _meetings(self, one: int, other: int) -> list[Meeting]:
        """The nearest two mentions in each shared sentence, nearest first. Items of one list are counted apart."""
        lists, sentence_of = self.wording.lists, self.sentence_of
        mentions = product(self.mentions[one], self.mentions[other])
        together = (Meeting(first, second) for first, second in mentions if sentence_of[first] == sentence_of[second])
        nearest: dict[tuple[int, bool], Meeting] = {}
        for each in sorted(together, key=self._distance):
            nearest.setdefault((sentence_of[each.one], lists[each.one] == lists[each.other]), each)
        return list(nearest.values())[:MAX_MEETINGS]

    def _entity_measures(self) -> dict[str, np.ndarray]:
        """Each array has a number for each entity."""
        occurs, counts, wording = self.occurs, self.counts, self.wording
        rivals = self.same_type * counts
        list_sizes = np.bincount(wording.lists)[wording.lists]
        padded = [[f" {name} " for name in names] for names in self.names]
        joined = ["|".join(names) for names in padded]
        # "Toxicity" beside "renal toxicity": curators relate the more specific one.
        within = np.array([[any(name in other for name in names) for other in joined] for names in padded])
        within &= self.same_type & ~np.eye(len(counts), dtype=bool)
        return {
            "mentions": counts,
            "share of sentences": occurs.mean(axis=1),
            "in title": occurs[:, 0],
            "in opening": occurs[:, 1:2].any(axis=1),
            "in last": occurs[:, -1],
            "in conclusion": occurs[:, -CONCLUSION:].sum(axis=1),
            **self._extent(occurs),
            "rank": (rivals > counts[:, None]).sum(axis=1),
            "share of top": counts / rivals.max(axis=1),
            "share of type": counts / rivals.sum(axis=1),
            "rivals": self.same_type.sum(axis=1),
            "rivals in title": (self.same_type & occurs[:, 0]).sum(axis=1),
            "list size": np.array([list_sizes[mentions].mean() for mentions in self.mentions]),
            "neighbours": (self.shared > 0).sum(axis=1),
            "names": np.array([len(names) for names in self.names]),
            "name words": np.array([len(words) for words in self.name_words]),
            "more general": within.sum(axis=1),
            "more specific": within.sum(axis=0),
        }

    def _pair_measures(self) -> dict[str, np.ndarray]:
        """Each array has a number for each pair."""
        pairs, meetings, crowds = self.pairs, self.meetings, self.occurs.sum(axis=0)
        one, other = pairs.T
        both, shared, spread = self.occurs[one] & self.occurs[other], self.shared[one, other], self.occurs.sum(axis=1)
        bridges = np.minimum(self.shared[one], self.shared[other])
        lists = self.wording.lists
        unlisted = [[each for each in found if lists[each.earlier] != lists[each.later]] for found in meetings]
        links = [[len(self.wording.link(each.earlier, each.later)) for each in found] for found in unlisted]
        apart = [[lists[each.later] - lists[each.earlier] for each in found] for found in unlisted]
        words = [set(each) for each in self.name_words]
        measures = {
            "meet": shared > 0,
            "shared": shared,
            "share of sentences": both.mean(axis=1),
            "overlap": shared / (spread[one] + spread[other] - shared),
            "exclusive": self.exclusive[one, other],
            "in title": both[:, 0],
            "in last": both[:, -1],
            "in conclusion": both[:, -CONCLUSION:].sum(axis=1),
            **self._extent(both),
            "sentences apart": self._least_apart(self.sentence_of)[one, other],
            "words apart": self._least_apart(self.wording.places)[one, other],
            "mentions apart": self._least_apart(range(len(lists)))[one, other],
            "listed": np.array([len(found) - len(each) for found, each in zip(meetings, unlisted, strict=True)]),
            "linked": np.array([len(each) for each in links]),
            "link": np.array([min(each, default=FAR) for each in links]),
            "lists apart": np.array([min(each, default=FAR) for each in apart]),
            "adjacent": np.array([each.count(1) for each in apart]),
            "crowd": np.array([crowds[self.sentence_of[found[0].one]] if found else 0 for found in meetings]),
            "forward": np.array([bool(found) and found[0].one < found[0].other for found in meetings]),
            "swapped": self.swapped,
            "best bridge": bridges.max(axis=1),
            "bridges": (bridges > 0).sum(axis=1),
            "alike": np.array([len(words[a] & words[b]) / (len(words[a] | words[b]) + 1) for a, b in pairs.tolist()]),
            "prominence": self.counts[one] * self.counts[other] / self.counts.max() ** 2,
            "entities": np.full(len(pairs), len(spread)),
            "pairs": np.full(len(pairs), len(pairs)),
            "sentences": np.full(len(pairs), both.shape[1]),
        }
        # How the pair compares with the other pairs that one of its entities makes with the other's type.
        for side, (own, partner) in enumerate(((one, other), (other, one))):
            rivals = self.shared[own] * self.same_type[partner]
            exclusive_rivals = self.exclusive[own] * self.same_type[partner]
            measures[f"share of own {side}"] = shared / spread[own]
            measures[f"share of best {side}"] = shared / rivals.max(axis=1).clip(1)
            measures[f"exclusive share {side}"] = measures["exclusive"] / exclusive_rivals.max(axis=1).clip(1e-6)
            measures[f"partners {side}"] = (rivals > 0).sum(axis=1)
        return measures

    @staticmethod
    def _extent(occurs: np.ndarray) -> dict[str, np.ndarray]:
        """The share of the text before each row's first sentence, and after its last."""
        sentences = occurs.shape[1]
        before, after = occurs.argmax(axis=1) / sentences, occurs[:, ::-1].argmax(axis=1) / sentences
        return {"before": before, "after": after}

    def _least_apart(self, positions: Sequence[int]) -> np.ndarray:
        """Entities × entities: the least difference between the `positions` of their mentions."""
        differences = np.abs(np.subtract.outer(positions, positions))
        to_mentions = np.array([differences[mentions].min(axis=0) for mentions in self.mentions])
        return np.array([to_mentions[:, mentions].min(axis=1) for mentions in self.mentions])
