"""A real llama.cpp server on loopback, with a model that is large enough to test the protocol but not accuracy."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from benchmarks.support.servers import Server
from ml.language_model.endpoint import Endpoint

LLAMA_SERVER = shutil.which("llama-server")
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "key-of-the-test-server"
CONTEXT = 4096


class LlamaServer(Server):
    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(f"http://127.0.0.1:{self.port}/v1", MODEL, KEY)

    def prepare(self) -> None:
        source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
        write_gguf(source, self.folder / "model.gguf")

    def command(self) -> list[str]:
        options = f"-m model.gguf --host 127.0.0.1 --port {self.port} --api-key {KEY} -c {CONTEXT} -np 1 -t 1"
        return [str(LLAMA_SERVER), *options.split()]

    def answers(self) -> bool:
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}/health", timeout=5):
            return True
        return False


def write_gguf(source: Path, target: Path) -> None:
    """llama.cpp reads only its own format, and its packages leave out the script that converts to it."""
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(source / "model.safetensors").items():
        weights, kind = tensor.float().numpy(), gguf.GGMLQuantizationType.F32
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Rotary embeddings pair each head's two halves in transformers, and neighbouring rows in llama.cpp.
            weights = weights.reshape(-1, 2, head_size // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 2:
            kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(str(names.get_name(name, (".weight",))), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in control else gguf.TokenType.NORMAL for each in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)
