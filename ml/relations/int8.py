"""The encoder with 8-bit weights in ONNX Runtime, for scoring many sentences on a CPU."""

import logging
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.quant_utils import add_pre_process_metadata
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ml.relations.reader import Read, Reader

logger = logging.getLogger(__name__)

# The least cosine between exact and quantised states that is accepted.
FAITHFUL = 0.95


class _ScaledByToken(TorchFunctionMode):
    """The runtime gives a whole window one 8-bit scale, so a token with a large value would blur all the others."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is not nn.functional.linear or kwargs:
            return function(*args, **kwargs or {})
        states, weight, bias = args
        scale = states.abs().amax(-1, keepdim=True) + 1e-6
        product = function(states / scale, weight) * scale
        return product if bias is None else product + bias


class _Exportable(nn.Module):
    def __init__(self, network: Reader) -> None:
        super().__init__()
        self.transformer = network.transformer

    def forward(self, window: Tensor) -> Tensor:
        with _ScaledByToken():
            return self.transformer(inputs_embeds=window[None]).last_hidden_state[0]


def _session(network: Reader) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
        # The tracing exporter takes under a second, and a model is exported in every round.
        sample, shape = (network.words.weight[:5].clone(),), {"window": {0: "tokens"}}
        exportable = _Exportable(network).eval()
        torch.onnx.export(exportable, sample, exact, dynamo=False, input_names=["window"], dynamic_axes=shape)
        graph = onnx.load(exact)
        # The session optimises the graph itself. Unmarked, the quantiser prints advice to do that first.
        add_pre_process_metadata(graph)
        # Without the reduced range, sums overflow on processors that lack VNNI.
        quantize_dynamic(graph, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        return onnxruntime.InferenceSession(small, options, providers=["CPUExecutionProvider"])


def int8_reader(network: Reader, probe: Sequence[Tensor]) -> Read | None:
    """None if this architecture cannot be exported, or reads the `probe` windows wrongly once it is."""

    def read_one(window: Tensor) -> Tensor:
        return torch.from_numpy(session.run(None, {"window": window.numpy()})[0])

    def read(windows: Sequence[Tensor]) -> list[Tensor]:
        # A window at a time: no padding, and no scale shared between sentences, so company changes no score.
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            return list(threads.map(read_one, windows))

    try:
        session = _session(network)
        likeness = torch.cosine_similarity(torch.cat(read(probe)), torch.cat(network.read(probe))).mean()
    # The exporter and the runtime raise many kinds, and exact scoring is always there to fall back on.
    except Exception as error:
        logger.warning("Scoring without int8, since the encoder could not be exported: %s", error)
        return None
    if not likeness >= FAITHFUL:
        logger.warning("Scoring without int8, which changes this encoder's states too much (cosine %.2f).", likeness)
        return None
    return read
