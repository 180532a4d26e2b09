"""Pretrained encoders, from the Hugging Face hub or a folder. Importable without torch."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ml.errors import InputError
from ml.nn.casing import infer_casing, stated_casing

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedConfig, PreTrainedModel

DEFAULT_ENCODER = "bozyurt/bio-electra-mid-1_2m"
BASE_ENCODER = "bozyurt/bio-electra-base-1_2m"
FALLBACK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCEPIECE_FILES = ("spm.model", "spiece.model", "sentencepiece.bpe.model", "tokenizer.model")
# Without these a config.json could name a kernel, which transformers would fetch from the hub and run.
NO_REMOTE_KERNELS: dict[str, Any] = {"attn_implementation": None, "experts_implementation": None}


class EncoderUnavailable(InputError):
    pass


@dataclass(frozen=True)
class Encoder:
    name: str
    # It carries its own casing rule, so a saved model reads text just as it did in training.
    tokenizer: Tokenizer
    transformer: PreTrainedModel
    # Why the fallback was loaded, if the default was asked for and failed.
    note: str = ""


def load_encoder(name: str | None) -> Encoder:
    """The named encoder and no other; with no name the default, or failing that the fallback."""
    if name:
        return _load(name)
    try:
        return _load(DEFAULT_ENCODER)
    except EncoderUnavailable as error:
        why = str(error)
    try:
        return replace(_load(FALLBACK_ENCODER), note=f"{why} {FALLBACK_ENCODER} was used instead.")
    except EncoderUnavailable as error:
        raise EncoderUnavailable(
            f"{why} {error} Connect to the hub, or name a folder that holds an encoder."
        ) from error


def _load(name: str) -> Encoder:
    try:
        return _read(name) if _is_folder(name) else _fetch(name)
    # Downloads, three weight formats and every architecture have errors of their own, with no common base.
    except Exception as error:
        raise EncoderUnavailable(f"The encoder {name} could not be loaded: {_cause(name, error)}.") from error


def _is_folder(name: str) -> bool:
    return name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).exists()


def _fetch(name: str) -> Encoder:
    try:
        # The cache first: behind a firewall the hub's client retries for a long time before it looks there.
        return _read(name)
    except (OSError, ValueError):
        return _read(name, download=True)


def _read(name: str, *, download: bool = False) -> Encoder:
    # Otherwise transformers asks a hub service to convert any pytorch_model.bin, in a background thread.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    from transformers import AutoModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    files = _EncoderFiles(str(Path(name).expanduser()) if name.startswith("~") else name, download)
    config = _config(files)
    if getattr(config, "quantization_config", None):
        raise ValueError("it is quantised, and needs code of its own, which is never run")
    transformer, report = AutoModel.from_pretrained(
        files.source, config=config, dtype="float32", output_loading_info=True, **NO_REMOTE_KERNELS, **files.options
    )
    if any("pooler" not in key for key in report["missing_keys"]):
        if "model_type" not in files.json("config.json"):
            raise ValueError('its config.json needs a "model_type", such as "electra" or "roberta"')
        raise ValueError("its weights do not match its config.json")
    tokenizer = _tokenizer(files, config)
    _check(tokenizer, transformer)
    return Encoder(name, tokenizer, transformer)


@dataclass(frozen=True)
class _EncoderFiles:
    """An encoder's files, in a folder, in the hub's cache or, with `download`, on the hub."""

    source: str
    download: bool

    @property
    def options(self) -> dict[str, Any]:
        return {"trust_remote_code": False, "local_files_only": not self.download}

    def path(self, name: str) -> str | None:
        from transformers.utils import cached_file

        return cached_file(
            self.source,
            name,
            local_files_only=not self.download,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=self.download,
        )

    def json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(Path(path).read_bytes())) if (path := self.path(name)) else {}
        except (ValueError, TypeError):
            raise ValueError(f"its {name} is damaged") from None


def _config(files: _EncoderFiles) -> PreTrainedConfig:
    from transformers import CONFIG_MAPPING, AutoConfig
    from transformers.models.auto.configuration_auto import CONFIG_MAPPING_NAMES

    stated = files.json("config.json")
    if not stated or "model_type" in stated or "auto_map" in stated:
        return AutoConfig.from_pretrained(files.source, **files.options)
    # Older checkpoints, BioBERT's among them, name a class such as ElectraForPreTraining, or nothing and are BERTs.
    named = re.sub(r"(For[A-Z]\w*|Model)$", "Config", (stated.get("architectures") or ["BertModel"])[0])
    kind = next((kind for kind, config_class in CONFIG_MAPPING_NAMES.items() if config_class == named), "bert")
    return CONFIG_MAPPING[kind].from_dict(stated)


def _tokenizer(files: _EncoderFiles, config: PreTrainedConfig) -> Tokenizer:
    from transformers import AutoTokenizer

    if not (files.path("tokenizer.json") or files.path("vocab.txt") or find_spec("sentencepiece")):
        for name in filter(files.path, SENTENCEPIECE_FILES):
            raise ValueError(f"its only vocabulary is {name}, so run `pip install sentencepiece` and try again")
    casing = stated_casing(files.json)
    tokenizer = AutoTokenizer.from_pretrained(files.source, config=config, **casing, **files.options).backend_tokenizer
    if "do_lower_case" not in casing:
        infer_casing(tokenizer)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _check(tokenizer: Tokenizer, transformer: PreTrainedModel) -> None:
    # With no vocabulary file, transformers makes a tokenizer of special tokens alone, and says nothing.
    if tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()):
        raise ValueError("it has no vocab.txt or tokenizer.json")
    if tokenizer.get_vocab_size() > transformer.config.vocab_size:
        raise ValueError("its vocabulary is larger than its weights")
    if transformer.config.is_encoder_decoder or len(tokenizer.encode("").ids) != 2:
        raise ValueError("it is not a text encoder of BERT's kind")


def _cause(name: str, error: Exception) -> str:
    if _is_folder(name) and not (Path(name).expanduser() / "config.json").is_file():
        return "there is no folder of that name with a config.json in it"
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which is never run"
    if isinstance(error, OSError) and not _is_folder(name):
        return "the Hugging Face hub cannot be reached, or does not offer it"
    return (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0].rstrip(".")[:200]
