"""The common form into which every causal corpus is read."""

import hashlib
from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum
from itertools import combinations

import msgspec

from ml.markup import Example, Markup, Mention, Relation, Span
from ml.schema import NO_RELATION, Label, Schema, SchemaTerm

FACTOR, CAUSES, ASSOCIATED = "factor", "causes", "associated"
# The names of the cause-effect template, so that its projects' gold trains the same model.
PAIR_SCHEMA = Schema(
    mention_types=(SchemaTerm(FACTOR),),
    labels=(Label(CAUSES, directed=True, target=True), Label(ASSOCIATED), Label(NO_RELATION)),
)


class CorpusSplit(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


class Causality(IntEnum):
    """What a sentence claims, in the four classes of Yu et al. (2019)."""

    NONE = 0
    DIRECT = 1
    CONDITIONAL = 2
    CORRELATIONAL = 3


# Sets of possible classes, because most corpora do not say which kind of claim a sentence makes.
NOT_CAUSAL = (Causality.NONE,)
CAUSAL = (Causality.DIRECT, Causality.CONDITIONAL)
RELATED = (*CAUSAL, Causality.CORRELATIONAL)


class SpanStyle(IntEnum):
    """How long a span a corpus marks as a cause or an effect: "rain", or "heavy rain in the hills"."""

    WORD = 0
    ENTITY = 1
    PHRASE = 2
    CLAUSE = 3


class LabelledSentence(msgspec.Struct, frozen=True, gc=False):
    text: str
    split: CorpusSplit
    document: str = ""
    # The sentence belongs to one of these classes. Empty if its class is unknown.
    causality: tuple[Causality, ...] = ()
    markup: Markup = Markup()

    @property
    def causal(self) -> bool:
        return not set(self.causality).isdisjoint(CAUSAL)

    @property
    def pairs(self) -> list[tuple[Mention, Mention]]:
        """Each cause with its effect."""
        mentions = {mention.id: mention for mention in self.markup.mentions}
        return [(mentions[each.head], mentions[each.tail]) for each in self.markup.relations if each.label == CAUSES]


# Each corpus's sentences, by the name of its folder.
Corpora = Mapping[str, list[LabelledSentence]]


def split_by_hash(name: str, *, test: float = 0, validation: float = 0.1) -> CorpusSplit:
    fraction = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    return (
        CorpusSplit.TEST
        if fraction < test
        else CorpusSplit.VALIDATION
        if fraction < test + validation
        else CorpusSplit.TRAINING
    )


def markup_of_pairs(pairs: Iterable[tuple[Span, Span]], others: Mapping[Span, str] = {}) -> Markup:
    """Labels each given (cause, effect), and every other pair no-relation. `others` adds mentions, with their types."""
    links = {(cause, effect) for cause, effect in pairs if cause != effect}
    ids = {span: f"m{number}" for number, span in enumerate(sorted({*others, *(end for p in links for end in p)}), 1)}
    relations = (
        Relation(ids[second], ids[first], CAUSES)
        if (second, first) in links
        else Relation(ids[first], ids[second], CAUSES if (first, second) in links else NO_RELATION)
        for first, second in combinations(ids, 2)
    )
    return Markup(tuple(Mention(name, (span,), others.get(span, FACTOR)) for span, name in ids.items()), (*relations,))


def from_gold(example: Example) -> LabelledSentence:
    """Converts a gold sentence of a cause-effect project."""
    labels = {relation.label for relation in example.markup.relations}
    causality = CAUSAL if CAUSES in labels else (Causality.CORRELATIONAL,) if ASSOCIATED in labels else NOT_CAUSAL
    mentions = tuple(msgspec.structs.replace(mention, type=FACTOR) for mention in example.markup.mentions)
    return LabelledSentence(
        example.text, CorpusSplit.TRAINING, "", causality, Markup(mentions, example.markup.relations)
    )
