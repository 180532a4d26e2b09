"""Training examples for the pair model, with their mentions marked as extraction will mark them."""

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
from ml.causal.extraction.entities import tag_entities
from ml.causal.names.phrases import names_in_phrase, non_overlapping
from ml.markup import Example, Markup, Span
from ml.text.tagger.model import Tagger

# Each corpus gives at most this many positives, and this share of the negatives in its CorpusSpec.
MAX_POSITIVES, NEGATIVE_SHARE = 1200, 0.15
MAX_PAIR_MENTIONS = 15


def pair_examples(corpora: Corpora, split: CorpusSplit, entities: Tagger | None) -> list[Example]:
    rng, examples = np.random.default_rng(0), []
    for name, sentences in corpora.items():
        spec = CORPUS_SPECS[name]
        shuffled = [sentences[i] for i in rng.permutation(len(sentences)) if sentences[i].split == split]
        if name == PROJECT_PAIRS:
            examples += [Example(each.text, each.markup) for each in shuffled]
            continue
        positives = [each for each in shuffled if each.pairs][: min(spec.positives, MAX_POSITIVES)]
        negatives = [each for each in shuffled if each.causality == NOT_CAUSAL][: int(spec.negatives * NEGATIVE_SHARE)]
        chosen = positives + negatives
        for sentence, found in zip(chosen, tag_entities([each.text for each in chosen], entities), strict=True):
            examples.append(Example(sentence.text, _as_extracted(sentence, spec.style, [*found]), 0, sentence.document))
    return [each for each in examples if 2 <= len(each.markup.mentions) <= MAX_PAIR_MENTIONS]


def _as_extracted(sentence: LabelledSentence, style: SpanStyle, entities: Sequence[Span]) -> Markup:
    """Replaces long phrases with the entities in them, and adds the sentence's other entities as unrelated."""
    own = {
        each.id: names_in_phrase(sentence.text, each.spans[0], entities)
        if style >= SpanStyle.PHRASE
        else list(each.spans)
        for each in sentence.markup.mentions
    }
    spans = non_overlapping([*(span for spans in own.values() for span in spans), *entities])
    pairs = (pair for cause, effect in sentence.pairs for pair in product(own[cause.id], own[effect.id]))
    return markup_of_pairs((pair for pair in pairs if set(pair) <= set(spans)), dict.fromkeys(spans, FACTOR))
