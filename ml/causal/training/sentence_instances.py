"""What each epoch shows the sentence models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ml.causal.corpora.labelled_sentence import NOT_CAUSAL, Causality, Corpora, CorpusSplit, LabelledSentence, SpanStyle
from ml.causal.corpora.loader import CORPUS_SPECS
from ml.nn.tokens import Tokens
from ml.text.tagger.subwords import subwords_of
from ml.text.tagger.tags import Words

OTHER, CAUSE, EFFECT = range(3)
# In every corpus alike, so that knowing where a sentence came from says nothing of its class.
CAUSAL_SHARE = 0.25


class SentenceInstance(NamedTuple):
    tokens: Tokens
    firsts: np.ndarray
    style: SpanStyle
    # Of each word. None if the sentence has no pair: the tagger only ever reads causal sentences.
    roles: np.ndarray | None
    claims: tuple[Causality, ...]
    # In the classifier's loss.
    weight: float


def roles_of(statement: LabelledSentence, words: Words) -> np.ndarray:
    """The middle of a chain is an effect. The pair model finds that it is a cause too."""
    roles = np.full(len(words.forms), OTHER)
    for role, mentions in zip((CAUSE, EFFECT), zip(*statement.pairs, strict=True), strict=False):
        for start, end in (span for mention in mentions for span in mention.spans):
            roles[(words.ends > start) & (words.starts < end)] = role
    return roles


def class_weights(statements: Sequence[LabelledSentence]) -> list[float]:
    """For the sentences of one corpus. If it lacks either class, it does not train the classifier at all."""
    causal = sum(each.causal for each in statements)
    others = sum(bool(each.claims) for each in statements) - causal
    total = min(causal / CAUSAL_SHARE, others / (1 - CAUSAL_SHARE))
    weights = {True: total * CAUSAL_SHARE / max(causal, 1), False: total * (1 - CAUSAL_SHARE) / max(others, 1)}
    return [weights[each.causal] if each.claims else 0 for each in statements]


def epochs_of(corpora: Corpora, tokenizer: Tokenizer, count: int, seed: int = 0) -> list[list[SentenceInstance]]:
    """Each epoch goes on through a corpus from where the last one stopped."""
    rng = np.random.default_rng(seed)
    epochs: list[list[SentenceInstance]] = [[] for _ in range(count)]
    for name, statements in corpora.items():
        kind, training = CORPUS_SPECS[name], [each for each in statements if each.part == CorpusSplit.TRAINING]
        positives = [each for each in training if each.claims != NOT_CAUSAL and (each.claims or each.pairs)]
        negatives = [each for each in training if each.claims == NOT_CAUSAL]
        draws = _draws(positives, kind.positives, count, rng), _draws(negatives, kind.negatives, count, rng)
        for epoch, first, second in zip(epochs, *draws, strict=True):
            shown = first * kind.repeats + second
            weighted = zip(shown, class_weights(shown), strict=True)
            epoch += [_lesson(each, weight, kind.style, tokenizer) for each, weight in weighted if weight or each.pairs]
    return epochs


def _draws(
    statements: list[LabelledSentence], size: int, count: int, rng: np.random.Generator
) -> list[list[LabelledSentence]]:
    order = np.resize(rng.permutation(len(statements)), (count, min(size, len(statements))))
    return [[statements[index] for index in row] for row in order]


def _lesson(statement: LabelledSentence, weight: float, style: SpanStyle, tokenizer: Tokenizer) -> SentenceInstance:
    words = Words.of(statement.text)
    roles = roles_of(statement, words) if statement.pairs else None
    return SentenceInstance(*subwords_of(tokenizer, statement.text, words), style, roles, statement.claims, weight)
