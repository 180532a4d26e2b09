"""Networks whose weights share memory, as a recurrent layer's do on a GPU. These run on the CPU."""

import pytest
import torch
from safetensors.torch import save_model
from torch import nn

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.causal.model.bilstm import BiLSTM
from ml.causal.model.causal_model import SentenceModel
from ml.causal.model.sentence_network import SentenceNetwork
from ml.causal.training.checkpoints import load_or_train
from ml.errors import InputError
from ml.nn import training_loop
from ml.nn.encoders import load_encoder
from ml.nn.model_files import load_weights
from ml.nn.settings import TrainingSettings


@pytest.fixture
def model(tmp_path, monkeypatch):
    def flatten(layer):
        """What cuDNN does when the layer is moved to a GPU."""
        nn.utils.vector_to_parameters(nn.utils.parameters_to_vector(layer.parameters()), layer.parameters())

    monkeypatch.setattr(nn.RNNBase, "flatten_parameters", flatten)
    network = SentenceNetwork(load_encoder(str(build_tiny_electra(tmp_path / "encoder"))))
    assert len({each.untyped_storage().data_ptr() for each in network.gru.parameters()}) == 1
    return SentenceModel(network, BiLSTM(network.reader.word_embeddings, transformed=True))


def test_a_stage_with_shared_weights_is_saved_and_loaded(model, tmp_path):
    load_or_train(tmp_path / "stage", SentenceModel.load, lambda checkpoint: model)
    loaded = load_or_train(
        tmp_path / "stage", SentenceModel.load, lambda checkpoint: pytest.fail("It was trained again.")
    )
    torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())
    torch.testing.assert_close(loaded.bilstm.state_dict(), model.bilstm.state_dict())


def test_a_checkpoint_with_shared_weights_is_resumed(model, tmp_path, monkeypatch):
    def fit(network):
        def loss(batch):
            return sum(each.square().sum() for each in network.parameters())

        training_loop.fit(
            network, [[], []], loss, TrainingSettings(), lambda done, total: None, tmp_path / "checkpoint"
        )
        return network.state_dict()

    monkeypatch.setattr(training_loop, "CHECKPOINT_SECONDS", 0)
    torch.testing.assert_close(fit(model.bilstm), fit(BiLSTM(model.network.reader.word_embeddings, transformed=True)))


def test_a_stored_file_that_names_a_tied_weight_once_loads(tmp_path):
    saved, loaded = (nn.Sequential(*[nn.Linear(2, 2)] * 2) for _ in range(2))
    save_model(saved, tmp_path / "weights.safetensors")
    load_weights(loaded, tmp_path)
    torch.testing.assert_close(loaded.state_dict(), saved.state_dict())


def test_a_file_that_lacks_weights_is_refused(model, tmp_path):
    model.save(tmp_path / "saved")
    save_model(nn.Linear(2, 2), tmp_path / "saved" / "weights.safetensors")
    with pytest.raises(InputError, match="does not hold a whole"):
        SentenceModel.load(tmp_path / "saved")


def test_the_encoder_does_not_use_cudnn_attention(model):
    assert not torch.backends.cuda.cudnn_sdp_enabled()
