"""What the pair model learns from: sentences marked as extraction will mark them."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ml.causal.corpora.reading import KINDS, PROJECT_PAIRS
from ml.causal.phrases import apart, normalised
from ml.causal.statements import FACTOR, NOTHING, Corpora, Part, Statement, Style, paired
from ml.markup import Example, Markup, Span
from ml.text.tagger.model import Tagger

# Of what an epoch of the sentence models draws from a corpus.
MOST_POSITIVES, NEGATIVE_SHARE = 1200, 0.15
MOST_MENTIONS = 15


def entities_in(texts: Sequence[str], tagger: Tagger | None) -> list[list[Span]]:
    if tagger is None:
        return [[] for _ in texts]
    return [[span for span, _ in found] for found in tagger.score([Example(text, Markup()) for text in texts]).found]


def pair_examples(corpora: Corpora, part: Part, entities: Tagger | None) -> list[Example]:
    rng, examples = np.random.default_rng(0), []
    for name, statements in corpora.items():
        kind = KINDS[name]
        shuffled = [statements[i] for i in rng.permutation(len(statements)) if statements[i].part == part]
        if name == PROJECT_PAIRS:
            examples += [Example(each.text, each.markup) for each in shuffled]
            continue
        positives = [each for each in shuffled if each.pairs][: min(kind.positives, MOST_POSITIVES)]
        negatives = [each for each in shuffled if each.claims == NOTHING][: int(kind.negatives * NEGATIVE_SHARE)]
        chosen = positives + negatives
        for statement, found in zip(chosen, entities_in([each.text for each in chosen], entities), strict=True):
            examples.append(Example(statement.text, _remarked(statement, kind.style, found), 0, statement.document))
    return [each for each in examples if 2 <= len(each.markup.mentions) <= MOST_MENTIONS]


def _remarked(statement: Statement, style: Style, entities: Sequence[Span]) -> Markup:
    """Long phrases give way to their entities, and the sentence's other entities stand by as unrelated."""
    own = {
        each.id: normalised(statement.text, each.spans[0], entities) if style >= Style.PHRASE else list(each.spans)
        for each in statement.markup.mentions
    }
    spans = apart([*(span for spans in own.values() for span in spans), *entities])
    pairs = (pair for cause, effect in statement.pairs for pair in product(own[cause.id], own[effect.id]))
    return paired((pair for pair in pairs if set(pair) <= set(spans)), dict.fromkeys(spans, FACTOR))
