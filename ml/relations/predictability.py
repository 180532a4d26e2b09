"""Spotting a random source with no gold: its labels cannot be learnt from the words."""

from collections.abc import Mapping

import numpy as np
from sklearn.linear_model import Ridge

from ml.relations.scorer import pairs_read
from ml.relations.scores import Scores
from ml.relations.word_model import vectorise

# The most and the fewest sentences of a source that it is judged on.
MAX_SENTENCES, MIN_SENTENCES = 600, 30
PENALTY = 8


def random_looking(sources: Mapping[str, Scores], curated: Scores) -> set[str]:
    """The sources that are no more predictable than chance, and clearly less so than the curators or another source."""
    bounds = {name: predictability(scores) for name, scores in sources.items()}
    if all(low > 0 for low, _ in bounds.values()):
        return set()
    best = max(low for low, _ in (predictability(curated), *bounds.values()))
    return {name for name, (low, high) in bounds.items() if low <= 0 and high < best}


def predictability(scores: Scores) -> tuple[float, float]:
    """A 95% interval for the correlation between a source's labels and those that a word model expects of it."""
    sentence_of = np.repeat(np.arange(len(scores)), np.diff(scores.offsets))
    sentences = np.unique(sentence_of[pairs_read(scores)])[:MAX_SENTENCES]
    if len(sentences) < MIN_SENTENCES:
        return -1, 1
    sampled = np.isin(sentence_of, sentences)
    read = pairs_read(scores)[sampled]
    vectors = vectorise([scores.examples[index] for index in sentences], scores.schema)[read]
    vectors, sentence_of = (
        vectors[:, np.unique(vectors.indices)],
        np.searchsorted(sentences, sentence_of[sampled][read]),
    )
    said = scores.decided[sampled][read]
    labels = (said[:, None] == np.unique(said)).astype(float)
    if labels.shape[1] < 2:
        return 0, 0
    expected = np.zeros_like(labels)
    for half in (sentence_of % 2 == 0, sentence_of % 2 == 1):
        predicted = Ridge(PENALTY).fit(vectors[~half], labels[~half]).predict(vectors[half])
        expected[half] = predicted - predicted.mean(axis=0)
    labels -= labels.mean(axis=0)
    # By sentence, as the pairs of one sentence are not independent.
    products = np.bincount(sentence_of, (labels * expected).sum(axis=1))
    scale = float(np.linalg.norm(labels) * np.linalg.norm(expected)) or 1
    correlation, error = products.sum() / scale, products.std() * np.sqrt(len(products)) / scale
    return correlation - 2 * error, correlation + 2 * error
