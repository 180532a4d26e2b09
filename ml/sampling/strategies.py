"""What to label next. A sentence is as informative as its most informative pair, and an abstract as its top few."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from modAL.batch import ranked_batch
from modAL.uncertainty import classifier_entropy, classifier_margin, classifier_uncertainty
from scipy.special import ndtri
from scipy.stats import rankdata
from sklearn.feature_extraction.text import HashingVectorizer

from ml.markup import Example
from ml.relations.classes import target_mask
from ml.relations.scores import Scores, max_per_example
from ml.sampling.near_duplicates import count_copies
from ml.sampling.strategy_names import check_strategy
from ml.schema import Schema
from ml.unit_sizes import for_unit

# modAL asks a classifier for probabilities, and ours are already computed.
PRECOMPUTED = SimpleNamespace(predict_proba=lambda probabilities: probabilities)
# A diverse batch is picked from this many batches' worth of the most uncertain sentences.
DIVERSE_CHOICE = 3
# A model ranks the pool alone once it has learnt from this many sentences with a target, or this many in all.
ENOUGH_WITH_TARGET, ENOUGH_LABELLED = 50, 500
# Among an abstract's hundred pairs one is nearly always on the fence, so its best pair alone would say little.
TOP_PAIRS = 5


class EarlierOrder(NamedTuple):
    """The last ranking's sentence ids, best first, and its say in the next, from 0 to 1."""

    ids: Sequence[int]
    weight: float


def earlier_weight(labelled: Sequence[Example], schema: Schema) -> float:
    """A model of a few labels ranks worse than likeness did, so the first rounds only adjust the order."""
    with_target = sum(any(each.label in schema.targets for each in example.markup.relations) for example in labelled)
    shares = with_target / for_unit(ENOUGH_WITH_TARGET, schema), len(labelled) / for_unit(ENOUGH_LABELLED, schema)
    return max(0, 1 - max(shares))


def _target_probabilities(scores: Scores) -> np.ndarray:
    """Each target class, and all others as one: curators themselves disagree about non-target labels."""
    return np.column_stack([scores.probabilities[:, target_mask(scores.classes)], 1 - scores.target])


def _uncertainty(scores: Scores) -> np.ndarray:
    """As in Ozyurt et al. (2021)."""
    return classifier_uncertainty(PRECOMPUTED, np.column_stack([scores.target, 1 - scores.target]))


INFORMATIVENESS: dict[str, Callable[[Scores], np.ndarray]] = {
    "uncertainty": _uncertainty,
    "likeliest": lambda scores: scores.target,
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
    earlier: EarlierOrder | None = None,
) -> list[int]:
    """Indexes of examples, best first. Near-duplicates come only when nothing else is left."""
    check_strategy(strategy)
    informativeness = _per_example(INFORMATIVENESS[strategy](scores) if len(scores.target) else scores.target, scores)
    values = _blend(informativeness, examples, earlier) if earlier and strategy != "random" else informativeness
    # The earlier order must not lift a sentence that has no pair.
    values = np.where(np.diff(scores.offsets), values, -np.inf)
    choice = DIVERSE_CHOICE * batch_size
    copies = _count_copies_by_value(examples, values, max(limit, choice), seed)
    ranking = sorted(copies, key=copies.__getitem__)
    if strategy == "diverse":
        best = [index for index in ranking[:choice] if informativeness[index] >= 0 and not copies[index]]
        ranking = list(dict.fromkeys(_diverse_batch(best, examples, informativeness, batch_size) + ranking))
    return ranking[:limit]


def _per_example(values: np.ndarray, scores: Scores) -> np.ndarray:
    if not scores.schema.whole_documents:
        return max_per_example(values, scores.offsets)
    pairs = (values[start:end] for start, end in pairwise(scores.offsets))
    return np.array([np.sort(each)[-TOP_PAIRS:].sum() / TOP_PAIRS if len(each) else -np.inf for each in pairs])


def rank_by_value(examples: Sequence[Example], values: np.ndarray, *, limit: int, seed: int = 0) -> list[int]:
    """As `rank`, for a value that is given for each example."""
    copies = _count_copies_by_value(examples, values, limit, seed)
    return sorted(copies, key=copies.__getitem__)[:limit]


def _count_copies_by_value(examples: Sequence[Example], values: np.ndarray, limit: int, seed: int) -> dict[int, int]:
    order = np.lexsort((np.random.default_rng(seed).random(len(values)), -values)).tolist()
    return count_copies(order, examples, limit)


def _blend(informativeness: np.ndarray, examples: Sequence[Example], earlier: EarlierOrder) -> np.ndarray:
    """A weighted mean of the two orders' normal scores. A sentence that was not ranked before counts as average."""
    before = dict(zip(earlier.ids, _normal_scores(-np.arange(len(earlier.ids))), strict=True))
    then = np.array([before.get(example.id, 0) for example in examples])
    return earlier.weight * then + (1 - earlier.weight) * _normal_scores(informativeness)


def _normal_scores(values: np.ndarray) -> np.ndarray:
    return ndtri(rankdata(values) / (len(values) + 1))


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
