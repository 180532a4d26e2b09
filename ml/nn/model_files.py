"""Saving a network as a folder, and a model as a zip file of such folders. Importable without torch."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import IO, TYPE_CHECKING

import msgspec
from safetensors import SafetensorError
from tokenizers import Tokenizer

from ml.errors import InputError
from ml.nn.encoders import NO_REMOTE_KERNELS, Encoder
from ml.schema import Schema

if TYPE_CHECKING:
    from torch import nn

    from ml.nn.backbone import Backbone

ModelFile = str | Path | IO[bytes]
# In a pipeline's zip file: its schema and vocabulary.
PIPELINE_JSON = "pipeline.json"


def save_network(network: "nn.Module", backbone: "Backbone", folder: Path) -> None:
    from safetensors.torch import save_file

    folder.mkdir(parents=True, exist_ok=True)
    backbone.transformer.config.to_json_file(folder / "config.json")
    backbone.tokenizer.save(str(folder / "tokenizer.json"))
    # Copies: on a GPU the weights of a GRU or an LSTM are views of one buffer, which safetensors refuses.
    weights = {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in network.state_dict().items()}
    save_file(weights, folder / "weights.safetensors")


def blank_encoder(folder: Path) -> Encoder:
    """An encoder of the saved network's shape, for `load_weights` to fill."""
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
    return Encoder("", tokenizer, AutoModel.from_config(config, trust_remote_code=False, **NO_REMOTE_KERNELS))


def load_weights(network: "nn.Module", folder: Path) -> None:
    from safetensors.torch import load_file

    weights = load_file(folder / "weights.safetensors")
    # A tensor that the network has under two names may be in the file under either.
    own = network.state_dict(keep_vars=True)
    saved = {id(own[name]): tensor for name, tensor in weights.items() if name in own}
    network.load_state_dict(weights | {name: saved[id(tensor)] for name, tensor in own.items() if id(tensor) in saved})


@contextmanager
def explaining_load_errors(folder: Path, noun: str) -> Iterator[None]:
    """Turns a failure to read a saved model into an InputError that names the folder."""
    try:
        yield
    except (OSError, ValueError, RuntimeError, msgspec.DecodeError, SafetensorError) as error:
        raise InputError(f"{folder} does not hold a whole {noun}: {str(error).splitlines()[0]}") from error


@contextmanager
def writing_model_zip(file: ModelFile) -> Iterator[Path]:
    """A temporary folder to fill, which becomes the zip file."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        with zipfile.ZipFile(file, "w") as archive:
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                archive.write(path, path.relative_to(folder))


def copy_with_schema(source: ModelFile, target: ModelFile, schema: Schema) -> None:
    """Copies a pipeline's zip file, so that the copy loads under a later form of its schema."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for entry in old.infolist():
            if entry.filename == PIPELINE_JSON:
                new.writestr(
                    PIPELINE_JSON, msgspec.json.encode(msgspec.json.decode(old.read(entry)) | {"schema": schema})
                )
            else:
                with old.open(entry) as old_file, new.open(copy(entry), "w") as new_file:
                    shutil.copyfileobj(old_file, new_file)


@contextmanager
def reading_model_zip(file: ModelFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        try:
            # A zip file's checksums tell a damaged model from a sound one.
            with zipfile.ZipFile(file) as archive:
                archive.extractall(folder)
            yield Path(folder)
        except (zipfile.BadZipFile, FileNotFoundError, msgspec.DecodeError) as error:
            raise InputError(f"This is not a whole Axonote model: {str(error).replace(folder, '')}.") from None
