import random
import string

import pytest

from ml.errors import InputError
from ml.sampling.strategies import rank
from ml.sampling.strategy_names import STRATEGIES
from tests.ml.test_relations_support import scored, sentence

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


def words(seed, count=12):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(count))


def pool(size):
    examples = [sentence(f"[x] {words(number)} [y]") for number in range(size)]
    return examples, scored(examples, [{"supplies": number / size} for number in range(size)])


@every_strategy
@pytest.mark.parametrize("size", [0, 1, 7, 90])
def test_every_sentence_is_ranked_once(strategy, size):
    ranking = rank(*pool(size), strategy=strategy)
    assert sorted(ranking) == list(range(size))
    assert all(type(index) is int for index in ranking)


@every_strategy
def test_a_limit_cuts_the_same_ranking_short(strategy):
    assert rank(*pool(90), strategy=strategy, limit=10) == rank(*pool(90), strategy=strategy)[:10]


@every_strategy
def test_near_duplicates_stay_out_of_a_batch(strategy):
    copies = [sentence(f"[x] {words('same')} [y] {words(number, 1)} ({number}).") for number in range(20)]
    examples = copies + pool(30)[0]
    scores = scored(examples, [{"supplies": 0.5}] * 20 + [{"supplies": 0.1}] * 30)
    assert sum(index < 20 for index in rank(examples, scores, strategy=strategy)[:25]) <= 1


@every_strategy
def test_sentences_without_pairs_come_last(strategy):
    examples = [sentence("none"), *pool(3)[0], sentence("[one] only")]
    assert set(rank(examples, scored(examples, [{}] * 3), strategy=strategy, batch_size=2)[3:]) == {0, 4}


def test_a_sentence_is_as_uncertain_as_its_pair_nearest_a_half_on_any_target():
    examples = [sentence(f"[x] {words(0)} [y]"), sentence(f"[x] {words(1)} [y]"), sentence(f"[x] [y] {words(2)} [z]")]
    rows = [{"near": 0.5}, {"supplies": 0.7}, {}, {"supplies": 0.25, "causes": 0.24}, {"supplies": 1.0}]
    assert rank(examples, scored(examples, rows)) == [2, 1, 0]


@pytest.mark.parametrize(("strategy", "best"), [("uncertainty", 0), ("margin", 1), ("entropy", 2)])
def test_the_measures_differ(strategy, best):
    examples = pool(3)[0]
    rows = [{"supplies": 0.52}, {"supplies": 0.5, "causes": 0.5}, {"supplies": 0.4, "causes": 0.2, "causes<": 0.2}]
    assert rank(examples, scored(examples, rows), strategy=strategy)[0] == best


def test_a_diverse_batch_leaves_a_crowded_topic():
    topic = words("topic").split()
    crowd = [sentence(f"[x] {' '.join(random.Random(number).sample(topic, 12))} [y]") for number in range(4)]
    examples = crowd + pool(2)[0]
    scores = scored(examples, [{"supplies": 0.5}] * 4 + [{"supplies": 0.4}] * 2)
    assert set(rank(examples, scores, batch_size=3)[:3]) < {0, 1, 2, 3}
    assert set(rank(examples, scores, strategy="diverse", batch_size=3)[:3]) > {4, 5}


def test_random_follows_its_seed():
    assert rank(*pool(30), strategy="random", seed=1) != rank(*pool(30), strategy="random", seed=2)


def test_an_unknown_strategy_lists_the_known():
    with pytest.raises(InputError, match="uncertainty, likeliest"):
        rank(*pool(3), strategy="best")
