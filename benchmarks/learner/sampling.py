"""What active learning saves, and what a shortlist loses."""

from benchmarks.learner import cache
from benchmarks.learner.corpus import SCHEMA, fold, labelled, pool
from ml.sampling.learners import word_learners
from ml.sampling.shortlist import SCORED, shortlist
from ml.sampling.simulation import SimulationPlan, simulate
from ml.sampling.strategies import rank
from ml.sampling.strategy_names import STRATEGIES


def simulation() -> None:
    # With the word model's two classes, margin and entropy rank just as uncertainty does.
    plan = SimulationPlan(strategies=[name for name in STRATEGIES if name not in ("margin", "entropy")])
    for strategy, result in simulate(labelled(), SCHEMA, word_learners(SCHEMA), plan).items():
        print(strategy, {name: value for name, value in result.items() if name != "curve"})
        for step in result["curve"][3::4]:
            print("  {sentences:.0f} sentences, {pairs:.0f} pairs: {average_precision:.3f}".format(**step))


def shortlist_recall() -> None:
    model = cache.trained("fold0", fold(0))
    best = [pool()[index] for index in rank(pool(), model.score(pool()))]
    kept = set(shortlist(pool(), model.schema, model.words)[:SCORED])
    for top in (25, 100):
        print(f"The round scores {sum(each in kept for each in best[:top])} of the whole pool's first {top}")
