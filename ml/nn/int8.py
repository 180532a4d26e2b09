"""The encoder with 8-bit weights in ONNX Runtime, for scoring many sentences on a CPU."""

import logging
import warnings
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakKeyDictionary

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.quant_utils import add_pre_process_metadata
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ml.nn.backbone import Backbone, EncodeWindows

logger = logging.getLogger(__name__)

# The least cosine between exact and quantised states that is accepted.
MIN_COSINE = 0.95
# Always the same, so that every worker decides alike, whichever sentences it happens to get first.
PROBE_SENTENCES = (
    "Fibres of the vagus nerve leave the nodose ganglion, and end in the wall of the stomach (Fig. 2).",
    "In 12 of 40 patients, renal tubular acidosis led to osteomalacia, which resolved after treatment.",
    "These results suggest that stimulation of the sympathetic chain may inhibit colonic motility in rats.",
)

# Kept outside the networks, so that copying or saving a network never meets an ONNX session.
_sessions: WeakKeyDictionary[Backbone, tuple[int, EncodeWindows | None]] = WeakKeyDictionary()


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
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.transformer = backbone.transformer

    def forward(self, window: Tensor) -> Tensor:
        with _ScaledByToken():
            return self.transformer(inputs_embeds=window[None]).last_hidden_state[0]


def _session(backbone: Backbone) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
        # The tracing exporter takes under a second, and a model is exported in every round.
        sample, shape = (backbone.word_embeddings.weight[:5].clone(),), {"window": {0: "tokens"}}
        exportable = _Exportable(backbone).eval()
        torch.onnx.export(exportable, sample, exact, dynamo=False, input_names=["window"], dynamic_axes=shape)
        graph = onnx.load(exact)
        # The session optimises the graph itself. Unmarked, the quantiser prints advice to do that first.
        add_pre_process_metadata(graph)
        # Without the reduced range, sums overflow on processors that lack VNNI.
        quantize_dynamic(graph, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        return onnxruntime.InferenceSession(small, options, providers=["CPUExecutionProvider"])


def int8_encoder(backbone: Backbone) -> EncodeWindows | None:
    """Prepared once for the same weights. None if this architecture cannot be exported, or loses too much accuracy."""
    checksum = _checksum(backbone)
    if backbone not in _sessions or _sessions[backbone][0] != checksum:
        _sessions[backbone] = checksum, _verified_encoder(backbone)
    return _sessions[backbone][1]


def _checksum(backbone: Backbone) -> int:
    """Of the values themselves, since torch's version counters miss some ways of changing them."""
    checksum = 0
    for weights in backbone.transformer.parameters():
        # The word embeddings are looked up outside the session.
        if weights is not backbone.word_embeddings.weight:
            checksum = zlib.crc32(weights.detach().flatten().view(torch.uint8).numpy().data, checksum)
    return checksum


def _verified_encoder(backbone: Backbone) -> EncodeWindows | None:
    def encode_window(window: Tensor) -> Tensor:
        return torch.from_numpy(session.run(None, {"window": window.numpy()})[0])

    def encode_windows(windows: Sequence[Tensor]) -> list[Tensor]:
        # A window at a time: no padding, and no scale shared between sentences, so no score depends on its batch.
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            return list(threads.map(encode_window, windows))

    probe = [
        backbone.word_embeddings(torch.tensor(backbone.tokenizer.encode(text).ids[: backbone.window]))
        for text in PROBE_SENTENCES
    ]
    try:
        session = _session(backbone)
        cosine = torch.cosine_similarity(
            torch.cat(encode_windows(probe)), torch.cat(backbone.encode_windows(probe))
        ).mean()
    # The exporter and the runtime raise many kinds, and exact scoring is always there to fall back on.
    except Exception as error:
        logger.warning("Scoring without int8, since the encoder could not be exported: %s", error)
        return None
    if not cosine >= MIN_COSINE:
        logger.warning("Scoring without int8, which changes this encoder's states too much (cosine %.2f).", cosine)
        return None
    return encode_windows
