"""A labelled sentence of any causal corpus, in the one shape that the models learn from."""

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


# Most corpora do not say which of several claims a sentence makes.
NOT_CAUSAL = (Causality.NONE,)
CAUSAL = (Causality.DIRECT, Causality.CONDITIONAL)
RELATED = (*CAUSAL, Causality.CORRELATIONAL)


class SpanStyle(IntEnum):
    """How much of a cause or an effect a corpus marks."""

    WORD = 0
    ENTITY = 1
    PHRASE = 2
    CLAUSE = 3


class LabelledSentence(msgspec.Struct, frozen=True, gc=False):
    text: str
    part: CorpusSplit
    document: str = ""
    # It makes one of these. Empty if that is not known.
    claims: tuple[Causality, ...] = ()
    markup: Markup = Markup()

    @property
    def causal(self) -> bool:
        return not set(self.claims).isdisjoint(CAUSAL)

    @property
    def pairs(self) -> list[tuple[Mention, Mention]]:
        """Each cause with its effect."""
        mentions = {mention.id: mention for mention in self.markup.mentions}
        return [(mentions[each.head], mentions[each.tail]) for each in self.markup.relations if each.label == CAUSES]


# By the name of each one's folder.
Corpora = Mapping[str, list[LabelledSentence]]


def split_by_hash(name: str, *, test: float = 0, validation: float = 0.1) -> CorpusSplit:
    place = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    return (
        CorpusSplit.TEST
        if place < test
        else CorpusSplit.VALIDATION
        if place < test + validation
        else CorpusSplit.TRAINING
    )


def markup_of_pairs(pairs: Iterable[tuple[Span, Span]], others: Mapping[Span, str] = {}) -> Markup:
    """Causes and their effects, and any other mentions with their types. Every other pair is no-relation."""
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
    """A gold sentence of a cause-effect project."""
    labels = {relation.label for relation in example.markup.relations}
    claims = CAUSAL if CAUSES in labels else (Causality.CORRELATIONAL,) if ASSOCIATED in labels else NOT_CAUSAL
    mentions = tuple(msgspec.structs.replace(mention, type=FACTOR) for mention in example.markup.mentions)
    return LabelledSentence(example.text, CorpusSplit.TRAINING, "", claims, Markup(mentions, example.markup.relations))
