"""Quick rounds train only the encoder's top layers, so the states below those can be kept from round to round.

States are kept in this process under a hash of all that they depend on: the lower layers' weights, and the window's
embeddings, which include its mentions. So a changed mention or another model never meets a stale state.
"""

import hashlib
from collections.abc import Sequence

import torch
from cachetools import LRUCache
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ml.nn.backbone import Backbone, EncodeWindows

TRAINED_SHARE = 1 / 4
# About 2,000 sentences in Bio-ELECTRA Mid.
MAX_BYTES = 256 << 20
# The architectures that are embeddings and then a plain stack of layers. Others are trained whole.
PLAIN_STACKS = ("bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta")

_states: LRUCache[bytes, Tensor] = LRUCache(MAX_BYTES, getsizeof=lambda states: states.nbytes)


def forget_states() -> None:
    _states.clear()


def with_frozen_layers(backbone: Backbone) -> EncodeWindows:
    """Gives the states that `Backbone.encode_windows` gives, but no gradient or dropout reaches the lower layers."""
    transformer = backbone.transformer
    if transformer.config.model_type not in PLAIN_STACKS:
        return backbone.encode_windows
    layers = next(module for module in transformer.modules() if isinstance(module, nn.ModuleList))
    frozen = max(0, len(layers) - max(2, round(TRAINED_SHARE * len(layers))))
    if not frozen:
        return backbone.encode_windows
    embed, project = transformer.get_submodule("embeddings"), getattr(transformer, "embeddings_project", nn.Identity())
    lower = nn.ModuleList([embed, project, *list(layers)[:frozen]])
    weights = hashlib.sha256(transformer.config.to_json_string().encode())
    for each in lower.parameters():
        if each is not backbone.word_embeddings.weight:
            weights.update(_bytes(each))

    @torch.no_grad()
    def lower_states(windows: Sequence[Tensor]) -> list[Tensor]:
        keys = [hashlib.sha256(weights.digest() + _bytes(window)).digest() for window in windows]
        states = {key: _states[key] for key in keys if key in _states}
        if missing := {key: window for key, window in zip(keys, windows, strict=True) if key not in states}:
            lower.eval()
            inputs = [project(embed(input_ids=None, inputs_embeds=window[None]))[0] for window in missing.values()]
            for key, rows in zip(missing, _through(list(layers)[:frozen], inputs), strict=True):
                # A copy, since a view would keep the whole batch in memory.
                states[key] = _states[key] = rows.to("cpu", copy=True)
        return [states[key].to(backbone.device) for key in keys]

    return lambda windows: _through(list(layers)[frozen:], lower_states(windows))


def _bytes(tensor: Tensor) -> memoryview:
    return tensor.detach().cpu().flatten().view(torch.uint8).numpy().data


def _through(layers: Sequence[nn.Module], windows: list[Tensor]) -> list[Tensor]:
    states = pad_sequence(windows, batch_first=True)
    mask = pad_sequence([each.new_zeros(len(each)) for each in windows], batch_first=True, padding_value=-torch.inf)
    for layer in layers:
        states = layer(states, mask[:, None, None])
    return [rows[: len(window)] for rows, window in zip(states, windows, strict=True)]
