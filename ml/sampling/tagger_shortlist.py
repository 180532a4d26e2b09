"""The part of a large pool that is worth the tagger's encoder, in a project with mentions only."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.markup import Example
from ml.nn.progress import Progress
from ml.relations.scores import max_per_example
from ml.sampling.shortlist import RANDOM_SHARE
from ml.sampling.strategies import INFORMATIVENESS
from ml.text.tagger.model import Tagger

SIZE = 500
# A caller should pass no more sentences than this.
SCREENED = 5000


def shortlist(
    pool: Sequence[Example], tagger: Tagger, *, size: int = SIZE, seed: int = 0, progress: Progress | None = None
) -> list[Example]:
    """At most `size` of the pool: mostly those that the word model is least sure of, and some at random."""
    if len(pool) <= size:
        return list(pool)
    scores = replace(tagger, network=None).score(pool, progress)
    uncertainty = max_per_example(INFORMATIVENESS["margin"](scores), scores.offsets)
    uncertainty[np.random.default_rng(seed).permutation(len(pool))[: round(RANDOM_SHARE * size)]] = np.inf
    return [pool[index] for index in np.argsort(-uncertainty, kind="stable")[:size]]
