import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.errors import InputError
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.word_model import WordModel
from ml.sampling.learners import encoder_learners, word_learners
from ml.sampling.learning_curves import SimulationStep, summarise
from ml.sampling.shortlist import shortlist
from ml.sampling.simulation import SimulationPlan, simulate
from tests.ml.test_relations_support import SCHEMA, corpus, sentence

SMALL = SimulationPlan(seeds=1, folds=2, batch_size=10, budget=25)


def test_curves_count_sentences_and_pairs_and_start_alike():
    result = json.loads(json.dumps(simulate(corpus(80), SCHEMA, word_learners(SCHEMA), SMALL), allow_nan=False))
    curve = result["uncertainty"]["curve"]
    assert [(step["sentences"], step["pairs"]) for step in curve] == [(10, 30), (20, 60), (25, 75)]
    assert curve[0] == result["random"]["curve"][0]
    assert curve[-1]["average_precision"] > 0.9


def test_likeliest_finds_the_targets_sooner_than_random():
    plan = SimulationPlan(strategies=["likeliest"], seeds=1, folds=2, batch_size=10, budget=25)
    result = simulate(corpus(120), SCHEMA, word_learners(SCHEMA), plan)
    assert result["random"]["curve"][-1]["found"] < result["likeliest"]["curve"][-1]["found"] <= 1


def test_no_held_out_document_is_ever_labelled():
    examples = [type(each)(each.text, each.markup, 0, f"PMC{each.id % 6}") for each in corpus(60)]
    overlaps = []

    def learner(labelled):
        def score(held_out):
            overlaps.append({each.document for each in labelled} & {each.document for each in held_out})
            return word_learners(SCHEMA)(0)(labelled)(held_out)

        return score

    simulate(examples, SCHEMA, lambda seed: learner, SimulationPlan(strategies=(), seeds=1, folds=3))
    assert overlaps == [set()] * 6


def test_the_whole_model_can_be_simulated(tmp_path):
    learners = encoder_learners(SCHEMA, load_encoder(str(build_tiny_electra(tmp_path))), TrainingSettings(epochs=1))
    calls = []
    result = simulate(corpus(40), SCHEMA, learners, SMALL, lambda *call: calls.append(call))
    assert [step["sentences"] for step in result["uncertainty"]["curve"]] == [10, 20]
    assert calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize(
    ("examples", "plan", "message"),
    [
        (corpus(3), SimulationPlan(), "there are 3"),
        (corpus(9, verbs=("and",)), SimulationPlan(), "No pair has a target"),
        (corpus(9), SimulationPlan(folds=1), "two folds"),
        (corpus(9), SimulationPlan(strategies=["best"]), "no sampling strategy"),
    ],
)
def test_a_simulation_that_cannot_run_says_why(examples, plan, message):
    with pytest.raises(InputError, match=message):
        simulate(examples, SCHEMA, word_learners(SCHEMA), plan)


def test_a_strategy_can_win_by_sentences_and_lose_by_pairs():
    def runs(pairs, slopes):
        return np.array(
            [[[SimulationStep(25 * n, 50 + pairs * (n - 1), 0, 0, 0, s * (n - 1)) for n in (1, 2, 3)]] for s in slopes]
        )

    ours, theirs = [0.2, 0.22, 0.27], [0.1, 0.11, 0.1]
    result = summarise({"uncertainty": runs(200, ours), "random": runs(50, theirs)})["uncertainty"]
    assert result["by_sentences"]["p"] == pytest.approx(stats.ttest_rel(ours, theirs).pvalue)
    assert result["by_sentences"]["gain"] > 0 > result["by_pairs"]["gain"]
    assert result["matches_random"]["sentences"] == 50


def test_a_shortlist_keeps_the_rare_promising_sentences():
    words = WordModel.fit(corpus(50), SCHEMA)
    rare = corpus(10, seed=1, verbs=("supplies",))
    pool = [*corpus(600, seed=2, verbs=("and",)), *rare, sentence("no mention")]
    chosen = shortlist(pool, SCHEMA, words, size=20)
    assert len(set(chosen)) == 20
    assert set(rare) < set(chosen)
    assert set(chosen) != set(shortlist(pool, SCHEMA, words, size=20, seed=1))
    assert shortlist(rare, SCHEMA, words, size=20) == rare
