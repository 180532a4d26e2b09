"""Which sentences to label next. A sentence is as informative as its most informative pair."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace

import numpy as np
from modAL.batch import ranked_batch
from modAL.uncertainty import classifier_entropy, classifier_margin, classifier_uncertainty
from sklearn.feature_extraction.text import HashingVectorizer

from ml.markup import Example
from ml.relations.classes import target_mask
from ml.relations.scores import Scores, max_per_example
from ml.sampling.near_duplicates import count_copies
from ml.sampling.strategy_names import check_strategy

# modAL asks a classifier for probabilities, and ours are already computed.
PRECOMPUTED = SimpleNamespace(predict_proba=lambda probabilities: probabilities)
# A diverse batch is picked from this many batches' worth of the most uncertain sentences.
DIVERSE_CHOICE = 3


def _target_probabilities(scores: Scores) -> np.ndarray:
    """Each target class, and all others as one: curators themselves disagree about non-target labels."""
    return np.column_stack([scores.probabilities[:, target_mask(scores.classes)], 1 - scores.target])


def _uncertainty(scores: Scores) -> np.ndarray:
    """As in Ozyurt et al. (2021)."""
    return classifier_uncertainty(PRECOMPUTED, np.column_stack([scores.target, 1 - scores.target]))


INFORMATIVENESS: dict[str, Callable[[Scores], np.ndarray]] = {
    "uncertainty": _uncertainty,
    "margin": lambda scores: 1 - classifier_margin(PRECOMPUTED, _target_probabilities(scores)),
    "entropy": lambda scores: classifier_entropy(PRECOMPUTED, _target_probabilities(scores)),
    "diverse": _uncertainty,
    "random": lambda scores: np.zeros(len(scores.target)),
}


def rank(
    examples: Sequence[Example],
    scores: Scores,
    *,
    strategy: str = "uncertainty",
    batch_size: int = 25,
    limit: int = 2000,
    seed: int = 0,
) -> list[int]:
    """Indexes of examples, best first. Near-duplicates come only when nothing else is left."""
    check_strategy(strategy)
    informativeness = max_per_example(
        INFORMATIVENESS[strategy](scores) if len(scores.target) else scores.target, scores.offsets
    )
    order = np.lexsort((np.random.default_rng(seed).random(len(informativeness)), -informativeness)).tolist()
    choice = DIVERSE_CHOICE * batch_size
    copies = count_copies(order, examples, max(limit, choice))
    ranking = sorted(copies, key=copies.__getitem__)
    if strategy == "diverse":
        best = [index for index in ranking[:choice] if informativeness[index] >= 0 and not copies[index]]
        ranking = list(dict.fromkeys(_diverse_batch(best, examples, informativeness, batch_size) + ranking))
    return ranking[:limit]


def _diverse_batch(choice: list[int], examples: Sequence[Example], informativeness: np.ndarray, size: int) -> list[int]:
    """Ranked batch-mode sampling (Cardoso et al. 2017), starting from the most uncertain sentence."""
    if not 1 < size < len(choice):
        return []
    words = HashingVectorizer(n_features=1024, stop_words="english", binary=True)
    vectors = words.transform([examples[index].text for index in choice]).toarray()
    started = SimpleNamespace(X_training=vectors[:1], on_transformed=False)
    picked, _ = ranked_batch(
        started, vectors[1:], informativeness[choice[1:]], size - 1, metric="euclidean", n_jobs=None
    )
    return [choice[0], *(choice[1 + place] for place in picked)]
