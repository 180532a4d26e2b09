"""What is decided on held-out sentences: calibration, the choice between models, advice and tuning."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.errors import InputError
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.blend import PRIOR, PartScores, fit_blend
from ml.relations.calibration import fit_threshold
from ml.relations.classes import target_mask
from ml.relations.comparison import clearly_worse, prediction_kappa
from ml.relations.outcomes import outcomes_of
from ml.relations.stopping_criterion import CurvePoint, stopping_advice
from ml.relations.tuning import tune
from ml.schema import NO_RELATION
from tests.ml.test_relations_support import CLASSES, SCHEMA, corpus, scored, sentence


def world(size):
    """Sentences of one pair, and each one's true log odds of being a target."""
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 2, size)
    labels = np.where(rng.random(size) < expit(log_odds), "supplies", NO_RELATION)
    return [sentence(f"[x] {number} [y]", f"a>b {label}") for number, label in enumerate(labels)], log_odds


def believing(examples, log_odds):
    return scored(examples, [{"supplies": chance} for chance in expit(log_odds)])


def parts_saying(by_network, by_words):
    logits = np.where([each.label == "supplies" for each in CLASSES], by_network[:, None], -30.0)
    logits[:, [each.label for each in CLASSES].index(NO_RELATION)] = 0
    return PartScores(logits, by_words, np.zeros_like(logits))


@pytest.mark.parametrize("network_knows", [True, False])
def test_the_blend_follows_the_part_that_knows_and_undoes_its_overconfidence(network_knows):
    examples, log_odds = world(3000)
    said = 2 * log_odds - 1, np.random.default_rng(1).normal(0, 2, 3000)
    parts = parts_saying(*(said if network_knows else reversed(said)))
    fitted = fit_blend(examples, parts, SCHEMA).target_log_odds(parts, target_mask(CLASSES))
    assert np.abs(expit(fitted) - expit(log_odds)).mean() < 0.02


def test_a_few_labels_move_the_blend_little():
    examples, log_odds = world(5)
    assert fit_blend(examples, parts_saying(log_odds, -log_odds), SCHEMA).words == pytest.approx(PRIOR.words, abs=0.2)


def test_the_threshold_is_half_the_best_f1_and_higher_when_labels_are_in_doubt():
    examples, log_odds = world(3000)
    torn = scored(examples, [{"supplies": chance / 2, "causes": chance / 2} for chance in expit(log_odds)])
    sure = fit_threshold(outcomes_of(examples, believing(examples, log_odds), SCHEMA))
    assert 0.3 < sure < 0.4
    doubtful = [
        {"supplies": chance * share, "causes": chance * (1 - share)}
        for chance in expit(log_odds)
        for share in [max(0.5, chance)]
    ]
    assert fit_threshold(outcomes_of(examples, torn, SCHEMA)) == pytest.approx(sure)
    assert fit_threshold(outcomes_of(examples, scored(examples, doubtful), SCHEMA)) > sure + 0.03


@pytest.mark.parametrize(("size", "noise", "worse"), [(400, 5, True), (400, 0.2, False), (60, 5, False)])
def test_only_a_large_loss_on_enough_positives_is_clearly_worse(size, noise, worse):
    examples, log_odds = world(size)
    old = believing(examples, log_odds)
    new = believing(examples, log_odds + np.random.default_rng(1).normal(0, noise, size))
    assert clearly_worse(examples, new, old, SCHEMA) is worse
    assert not clearly_worse(examples, old, new, SCHEMA)


def test_agreement_is_kappa_and_undefined_for_models_that_find_nothing():
    examples, _ = world(4)
    first, second, blind = (believing(examples, np.array(odds)) for odds in ([3, 3, -3, -3], [3, -3, -3, -3], [-3] * 4))
    assert (prediction_kappa(first, first), prediction_kappa(first, second), prediction_kappa(blind, blind)) == (
        1,
        0.5,
        None,
    )


def history(precisions, found=40, kappa=0.97):
    return [
        CurvePoint(training_sentences=100 * step, average_precision=precision, found=found, agreement=kappa)
        for step, precision in enumerate(precisions, 2)
    ]


FLAT = [0.6, 0.602, 0.599, 0.601, 0.6]


@pytest.mark.parametrize(
    ("points", "verdict"),
    [
        (history([0.4, 0.46, 0.5, 0.52, 0.56]), "yes"),
        (history(FLAT), "no"),
        (history(FLAT, kappa=0.6), "unclear"),
        (history([0.5, 0.65, 0.45, 0.62, 0.52]), "unclear"),
    ],
)
def test_advice_follows_the_curve_and_the_agreement(points, verdict):
    assert stopping_advice(points).verdict == verdict


@pytest.mark.parametrize("points", [[], history(FLAT[:3]), history(FLAT, found=2), history([None] * 5)])
def test_advice_is_silent_on_too_little(points):
    assert stopping_advice(points) is None


def test_tuning_tries_the_current_settings_and_puts_the_best_first(tmp_path):
    encoder, current = load_encoder(str(build_tiny_electra(tmp_path))), TrainingSettings(epochs=1, seed=3)
    trials = tune(corpus(3), corpus(60, seed=1), SCHEMA, encoder=encoder, trials=3, settings=current)
    assert current in {trial.settings for trial in trials}
    assert len({trial.settings.learning_rate for trial in trials}) == 3
    assert trials[0].average_precision > trials[-1].average_precision
    assert tune(corpus(300), [], SCHEMA, encoder=encoder, trials=1, settings=current)[0].average_precision > 0
    with pytest.raises(InputError, match="there are 3"):
        tune(corpus(6), corpus(5, seed=1), SCHEMA, encoder=encoder)
