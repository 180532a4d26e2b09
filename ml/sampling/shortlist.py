"""The part of a large pool that is worth an encoder pass."""

from collections.abc import Sequence

import numpy as np

from ml.markup import Example
from ml.nn.progress import Progress
from ml.relations.pairs import pair_offsets
from ml.relations.scores import max_per_example
from ml.relations.word_model import WordModel, vectorise
from ml.sampling.strategies import EarlierOrder
from ml.schema import Schema
from ml.unit_sizes import for_unit

SIZE = 1500
# Only the first of the shortlist get an encoder pass. The others follow them in the queue, in the word model's order.
SCORED = 500
# Beyond this many, a random sample of the pool is screened. A caller may as well fetch no more.
SCREENED = 10_000
# The word model misses some pairs that the encoder is unsure of, so part of the shortlist is random.
RANDOM_SHARE = 0.2
CHUNK = 500
EARLIER_TOP = 200
# Screening costs by the pair, and an abstract has as many pairs as some thirty sentences.
ABSTRACTS_SCREENED = 300


def most_screened(schema: Schema) -> int:
    return ABSTRACTS_SCREENED if schema.whole_documents else SCREENED


def shortlist(
    pool: Sequence[Example],
    schema: Schema,
    words: WordModel,
    *,
    size: int = SIZE,
    seed: int = 0,
    progress: Progress | None = None,
) -> list[Example]:
    """At most `size` of the pool: a few at random, then by the word model's likeliest target pair.

    Targets are rare, so these include the uncertain pairs, and also sure ones that the encoder may dispute.
    """
    scored, step = min(size, for_unit(SCORED, schema)), for_unit(CHUNK, schema)
    if len(pool) <= scored:
        return list(pool)
    screened = [
        pool[index] for index in np.random.default_rng(seed).permutation(len(pool))[: max(size, most_screened(schema))]
    ]
    priority = np.zeros(len(screened))
    for start in range(0, len(screened), step):
        chunk = screened[start : start + step]
        log_odds = words.log_odds(vectorise(chunk, schema, words.aliases))
        priority[start : start + step] = max_per_example(log_odds, pair_offsets(chunk, schema))
        if progress:
            progress(start + len(chunk), len(screened))
    priority[: round(RANDOM_SHARE * scored)] = np.inf
    return [screened[index] for index in np.argsort(-priority, kind="stable")[:size]]


def with_earlier_top(
    chosen: list[Example], screened: Sequence[Example], earlier: EarlierOrder | None, schema: Schema
) -> list[Example]:
    """Adds the best of the earlier order, which a word model of a few labels would screen out."""
    if not earlier:
        return chosen
    by_id, listed = {each.id: each for each in screened}, {each.id for each in chosen}
    top = [pk for pk in earlier.ids if pk in by_id][: for_unit(EARLIER_TOP, schema)]
    return chosen + [by_id[pk] for pk in top if pk not in listed]
