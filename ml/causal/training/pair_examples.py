"""What the pair model learns from: sentences marked as extraction will mark them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ml.causal.corpora.labelled_sentence import (
    FACTOR,
    NOT_CAUSAL,
    Corpora,
    CorpusSplit,
    LabelledSentence,
    SpanStyle,
    markup_of_pairs,
)
from ml.causal.corpora.loader import CORPUS_SPECS, PROJECT_PAIRS
from ml.causal.names.phrases import names_in_phrase, non_overlapping
from ml.markup import Example, Markup, Span
from ml.text.tagger.model import Tagger

# Of what an epoch of the sentence models draws from a corpus.
MOST_POSITIVES, NEGATIVE_SHARE = 1200, 0.15
MOST_MENTIONS = 15


def tag_entities(texts: Sequence[str], tagger: Tagger | None) -> list[list[Span]]:
    if tagger is None:
        return [[] for _ in texts]
    return [[span for span, _ in found] for found in tagger.score([Example(text, Markup()) for text in texts]).found]


def pair_examples(corpora: Corpora, part: CorpusSplit, entities: Tagger | None) -> list[Example]:
    rng, examples = np.random.default_rng(0), []
    for name, statements in corpora.items():
        kind = CORPUS_SPECS[name]
        shuffled = [statements[i] for i in rng.permutation(len(statements)) if statements[i].part == part]
        if name == PROJECT_PAIRS:
            examples += [Example(each.text, each.markup) for each in shuffled]
            continue
        positives = [each for each in shuffled if each.pairs][: min(kind.positives, MOST_POSITIVES)]
        negatives = [each for each in shuffled if each.claims == NOT_CAUSAL][: int(kind.negatives * NEGATIVE_SHARE)]
        chosen = positives + negatives
        for statement, found in zip(chosen, tag_entities([each.text for each in chosen], entities), strict=True):
            examples.append(Example(statement.text, _remarked(statement, kind.style, found), 0, statement.document))
    return [each for each in examples if 2 <= len(each.markup.mentions) <= MOST_MENTIONS]


def _remarked(statement: LabelledSentence, style: SpanStyle, entities: Sequence[Span]) -> Markup:
    """Long phrases give way to their entities, and the sentence's other entities stand by as unrelated."""
    own = {
        each.id: names_in_phrase(statement.text, each.spans[0], entities)
        if style >= SpanStyle.PHRASE
        else list(each.spans)
        for each in statement.markup.mentions
    }
    spans = non_overlapping([*(span for spans in own.values() for span in spans), *entities])
    pairs = (pair for cause, effect in statement.pairs for pair in product(own[cause.id], own[effect.id]))
    return markup_of_pairs((pair for pair in pairs if set(pair) <= set(spans)), dict.fromkeys(spans, FACTOR))
