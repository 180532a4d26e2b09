"""Draws and weights each epoch's training instances for the sentence classifier and the tagger."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from ml.causal.corpora.labelled_sentence import NOT_CAUSAL, Corpora, CorpusSplit, LabelledSentence, SpanStyle
from ml.causal.corpora.loader import CORPUS_SPECS
from ml.causal.model.sentence_network import CAUSE, EFFECT, OTHER, SentenceInstance
from ml.text.tagger.subwords import subwords_of
from ml.text.tagger.tags import Words

# The weight of causal sentences. It is the same in every corpus, so a corpus's style gives no hint of the class.
CAUSAL_SHARE = 0.25


def roles_of(sentence: LabelledSentence, words: Words) -> np.ndarray:
    """Each word's role. B in "A causes B, which causes C" is tagged as an effect; the pair model finds B → C."""
    roles = np.full(len(words.forms), OTHER)
    for role, mentions in zip((CAUSE, EFFECT), zip(*sentence.pairs, strict=True), strict=False):
        for start, end in (span for mention in mentions for span in mention.spans):
            roles[(words.ends > start) & (words.starts < end)] = role
    return roles


def class_weights(sentences: Sequence[LabelledSentence]) -> list[float]:
    """Loss weights for one corpus's sentences. All are zero if the corpus lacks either class."""
    causal = sum(each.causal for each in sentences)
    others = sum(bool(each.causality) for each in sentences) - causal
    total = min(causal / CAUSAL_SHARE, others / (1 - CAUSAL_SHARE))
    weights = {True: total * CAUSAL_SHARE / max(causal, 1), False: total * (1 - CAUSAL_SHARE) / max(others, 1)}
    return [weights[each.causal] if each.causality else 0 for each in sentences]


def epochs_of(corpora: Corpora, tokenizer: Tokenizer, count: int, seed: int = 0) -> list[list[SentenceInstance]]:
    """Each epoch draws a fixed number of sentences from each corpus, carrying on from where the last one stopped."""
    rng = np.random.default_rng(seed)
    epochs: list[list[SentenceInstance]] = [[] for _ in range(count)]
    for name, sentences in corpora.items():
        spec, training = CORPUS_SPECS[name], [each for each in sentences if each.split == CorpusSplit.TRAINING]
        positives = [each for each in training if each.causality != NOT_CAUSAL and (each.causality or each.pairs)]
        negatives = [each for each in training if each.causality == NOT_CAUSAL]
        draws = _draws(positives, spec.positives, count, rng), _draws(negatives, spec.negatives, count, rng)
        for epoch, drawn_positives, drawn_negatives in zip(epochs, *draws, strict=True):
            shown = drawn_positives * spec.repeats + drawn_negatives
            weighted = zip(shown, class_weights(shown), strict=True)
            epoch += [
                _instance(each, weight, spec.style, tokenizer) for each, weight in weighted if weight or each.pairs
            ]
    return epochs


def _draws(
    sentences: list[LabelledSentence], size: int, count: int, rng: np.random.Generator
) -> list[list[LabelledSentence]]:
    order = np.resize(rng.permutation(len(sentences)), (count, min(size, len(sentences))))
    return [[sentences[index] for index in row] for row in order]


def _instance(sentence: LabelledSentence, weight: float, style: SpanStyle, tokenizer: Tokenizer) -> SentenceInstance:
    words = Words.of(sentence.text)
    roles = roles_of(sentence, words) if sentence.pairs else None
    return SentenceInstance(*subwords_of(tokenizer, sentence.text, words), style, roles, sentence.causality, weight)
