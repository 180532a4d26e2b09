"""Pretrained encoders, from the Hugging Face hub or a folder. Importable without torch."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ml.errors import InputError

if TYPE_CHECKING:
    from tokenizers import Tokenizer
    from transformers import PreTrainedModel

DEFAULT_ENCODER = "bozyurt/bio-electra-mid-1_2m"
BASE_ENCODER = "bozyurt/bio-electra-base-1_2m"
FALLBACK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Or a config.json could name a kernel, which transformers would fetch from the hub and run.
BUILT_IN_CODE: dict[str, Any] = {"attn_implementation": None, "experts_implementation": None}


class EncoderUnavailable(InputError):
    pass


@dataclass(frozen=True)
class Encoder:
    name: str
    # It carries its own casing rule, so a saved model reads text just as it did in training.
    tokenizer: Tokenizer
    transformer: PreTrainedModel
    # Why this is not the default, if the default was asked for.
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
    # Or else transformers asks a hub service to convert any pytorch_model.bin, in a background thread.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": not download}
    config = AutoConfig.from_pretrained(source, **options)
    if getattr(config, "quantization_config", None):
        raise ValueError("it is quantised, and needs code of its own, which is never run")
    transformer, report = AutoModel.from_pretrained(
        source, config=config, dtype="float32", output_loading_info=True, **BUILT_IN_CODE, **options
    )
    if any("pooler" not in key for key in report["missing_keys"]):
        raise ValueError("its weights do not match its config.json")
    tokenizer = AutoTokenizer.from_pretrained(source, **options).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    _check(tokenizer, transformer)
    return Encoder(name, tokenizer, transformer)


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
