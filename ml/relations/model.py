"""A trained relation model: scoring, saving and loading. It needs no Django, and no network once saved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

from ml.errors import InputError
from ml.markup import Example
from ml.relations.batches import MAX_PAIRS, batched
from ml.relations.calibration import FIXED_THRESHOLD
from ml.relations.classes import Classes, classes_of
from ml.relations.encoders import Encoder
from ml.relations.network import PairNetwork, best_device
from ml.relations.scores import Progress, Scores, pair_offsets
from ml.relations.tokens import Tokens, paths_of, tokenize
from ml.schema import Schema


class Card(msgspec.Struct, frozen=True):
    """All of a model that is not weights or vocabulary."""

    encoder_name: str
    encoder_note: str
    classes: Classes
    types: tuple[str, ...]
    threshold: float = FIXED_THRESHOLD


def _types_of(schema: Schema) -> tuple[str, ...]:
    return tuple(sorted(set(schema.type_names.values())))


@dataclass(eq=False)
class RelationModel:
    card: Card
    tokenizer: Tokenizer
    network: PairNetwork

    @classmethod
    def untrained(cls, encoder: Encoder, schema: Schema) -> Self:
        return cls._assemble(Card(encoder.name, encoder.note, classes_of(schema), _types_of(schema)), encoder)

    @classmethod
    def _assemble(cls, card: Card, encoder: Encoder) -> Self:
        network = PairNetwork(encoder, len(card.types), len(card.classes))
        return cls(card, encoder.tokenizer, network.to(best_device()))

    @property
    def encoder_name(self) -> str:
        return self.card.encoder_name

    @property
    def encoder_note(self) -> str:
        return self.card.encoder_note

    @property
    def threshold(self) -> float:
        return self.card.threshold

    def fits(self, schema: Schema) -> bool:
        """Whether the schema still has the labels, directions, targets and mention types that this was trained for."""
        return (self.card.classes, self.card.types) == (classes_of(schema), _types_of(schema))

    def save(self, folder: Path | str) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.network.transformer.config.to_json_file(folder / "config.json")
        self.tokenizer.save(str(folder / "tokenizer.json"))
        save_model(self.network, str(folder / "weights.safetensors"))
        (folder / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.card)))

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        try:
            card = msgspec.json.decode((folder / "model.json").read_bytes(), type=Card)
            config = AutoConfig.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
            tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            transformer = AutoModel.from_config(config, trust_remote_code=False)
            model = cls._assemble(card, Encoder(card.encoder_name, tokenizer, transformer))
            load_model(model.network, folder / "weights.safetensors")
        except (OSError, ValueError, RuntimeError, msgspec.DecodeError, SafetensorError) as error:
            raise InputError(f"{folder} does not hold a whole model: {str(error).splitlines()[0]}") from error
        return model

    def tokenize(self, examples: Sequence[Example]) -> list[Tokens]:
        return tokenize(examples, self.tokenizer, self.card.types)

    def score(self, examples: Sequence[Example], progress: Progress | None = None) -> Scores:
        offsets = pair_offsets(examples)
        probabilities = np.zeros((offsets[-1], len(self.card.classes)), dtype=np.float32)
        paired = np.flatnonzero(np.diff(offsets))
        sentences = self.tokenize([examples[index] for index in paired])
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].ids))
        self.network.eval()
        done = len(examples) - len(paired)
        for batch in batched(order, sentences, 64):
            rows = np.concatenate([np.arange(offsets[index], offsets[index + 1]) for index in paired[batch]])
            probabilities[rows] = np.concatenate(list(self._probabilities([sentences[index] for index in batch])))
            done += len(batch)
            if progress:
                progress(done, len(examples))
        return Scores(examples, self.card.classes, probabilities, self.threshold)

    @torch.inference_mode()
    def _probabilities(self, batch: Sequence[Tokens]) -> Iterator[np.ndarray]:
        states = self.network.encode(batch)
        # Only a sentence that is alone in its batch has pairs enough for a second turn.
        for start in range(0, batch[0].pair_count, MAX_PAIRS):
            paths = [paths_of(tokens, np.arange(tokens.pair_count)[start : start + MAX_PAIRS]) for tokens in batch]
            yield self.network.head(states, paths).softmax(dim=1).cpu().numpy()
