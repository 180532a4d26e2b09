"""Quick rounds leave the encoder's lower layers alone, and reuse their states."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from benchmarks.support.tiny_encoders import build_tiny, build_tiny_electra
from ml.markup import Markup
from ml.nn import frozen_layers
from ml.nn.encoders import load_encoder
from ml.nn.settings import TrainingSettings
from ml.relations.training import train
from tests.ml.test_relations_support import SCHEMA, corpus

BRIEF = TrainingSettings(epochs=1, replay=8, learning_rate=2e-3, head_learning_rate=2e-2)
UNSEEN = corpus(24, seed=9)


def trained(folder):
    return train(corpus(16), [], SCHEMA, start=load_encoder(str(folder)), settings=BRIEF)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(build_tiny_electra(tmp_path_factory.mktemp("electra"), num_hidden_layers=4))


def quick_round(model):
    return train(corpus(20), [], SCHEMA, start=model, new={16, 17, 18, 19}, settings=BRIEF)


def scores_as_without_kept_states(model, examples):
    """So few sentences at a time go through the whole encoder."""
    halves = [model.score(half).probabilities for half in (examples[:12], examples[12:])]
    return np.allclose(model.score(examples).probabilities, np.concatenate(halves), atol=1e-6)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta"])
def test_each_architecture_scores_the_same_with_kept_states(kind, tmp_path):
    assert scores_as_without_kept_states(quick_round(trained(build_tiny(kind, tmp_path, num_hidden_layers=3))), UNSEEN)


def test_after_a_quick_round_only_the_top_layers_are_run_again(model):
    model.score(UNSEEN)
    after = quick_round(model)
    before_layers, layers = (each.network.transformer.encoder.layer for each in (model, after))
    same = [all(map(torch.equal, a.parameters(), b.parameters())) for a, b in zip(before_layers, layers, strict=True)]
    assert same == [True, True, False, False]
    ran = set()
    for number, layer in enumerate(layers):
        layer.register_forward_hook(lambda *_, number=number: ran.add(number))
    after.score(UNSEEN)
    assert ran == {2, 3}
    assert scores_as_without_kept_states(after, UNSEEN)


def test_changed_mentions_and_other_models_get_states_of_their_own(model, tmp_path):
    model.score(UNSEEN)
    fewer = [replace(each, markup=Markup(each.markup.mentions[:2])) for each in UNSEEN]
    assert scores_as_without_kept_states(model, fewer)
    other = quick_round(model)
    other.network.transformer.encoder.layer[0].output.dense.weight.data *= 20
    assert scores_as_without_kept_states(other, UNSEEN)


def test_scores_are_right_when_states_do_not_all_fit(model, monkeypatch):
    small = frozen_layers.LRUCache(10_000, getsizeof=lambda states: states.nbytes)
    monkeypatch.setattr(frozen_layers, "_states", small)
    assert scores_as_without_kept_states(model, UNSEEN)
    assert 0 < len(small) < len(UNSEEN)
