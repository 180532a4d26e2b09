"""A trained relation model: scoring, saving and loading. It needs no Django, and no internet connection once saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import logsumexp, softmax
from tokenizers import Tokenizer

from ml.markup import Example
from ml.nn.backbone import best_device
from ml.nn.encoders import Encoder
from ml.nn.model_files import blank_encoder, explaining_load_errors, load_weights, save_network
from ml.nn.progress import Progress
from ml.nn.tokens import Tokens
from ml.nn.type_aliases import type_aliases
from ml.relations.calibration import Calibration
from ml.relations.classes import Classes, classes_of, target_mask
from ml.relations.network import PairNetwork, logits_by_batch
from ml.relations.schema_changes import in_current_classes
from ml.relations.scores import Scores, pair_offsets
from ml.relations.tokens import tokenize
from ml.relations.word_model import WordModel, vectorise
from ml.schema import Schema

# The blend of log odds, chosen on validation folds. Both models underrate the positives of unseen sentences.
NETWORK_WEIGHT, WORD_WEIGHT, SHIFT = 0.3, 0.55, 0.6


class RelationCard(msgspec.Struct, frozen=True):
    """What a saved model holds beside its weights and its tokenizer."""

    encoder_name: str
    encoder_note: str
    classes: Classes
    types: tuple[str, ...]
    calibration: Calibration = Calibration()


@dataclass(eq=False)
class RelationModel:
    card: RelationCard
    tokenizer: Tokenizer
    network: PairNetwork
    words: WordModel
    # Set if the schema has changed since training: the model then takes and gives today's names.
    schema: Schema | None = None

    @classmethod
    def untrained(cls, encoder: Encoder, schema: Schema) -> Self:
        return cls._assemble(
            RelationCard(encoder.name, encoder.note, classes_of(schema), schema.current_types), encoder
        )

    @classmethod
    def _assemble(cls, card: RelationCard, encoder: Encoder) -> Self:
        network = PairNetwork(encoder, len(card.types), len(card.classes))
        return cls(card, encoder.tokenizer, network.to(best_device()), WordModel.fit([], card.classes))

    @property
    def encoder_name(self) -> str:
        return self.card.encoder_name

    @property
    def encoder_note(self) -> str:
        return self.card.encoder_note

    @property
    def threshold(self) -> float:
        return self.card.calibration.threshold

    def fits(self, schema: Schema) -> bool:
        """Whether the schema still has the labels, directions, targets and mention types that this was trained for."""
        return (self.card.classes, self.card.types) == (classes_of(schema), schema.current_types)

    def under(self, schema: Schema) -> Self:
        """The same weights, taking and giving the names of a later form of its schema."""
        if self.fits(schema):
            return replace(self, words=replace(self.words, aliases=None), schema=None)
        return replace(self, words=replace(self.words, aliases=type_aliases(self.card.types, schema)), schema=schema)

    def save(self, folder: Path | str) -> None:
        folder = Path(folder)
        save_network(self.network, self.network, folder)
        save_file({"weights": self.words.weights}, folder / "words.safetensors")
        (folder / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.card)))

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        with explaining_load_errors(folder, "model"):
            card = msgspec.json.decode((folder / "model.json").read_bytes(), type=RelationCard)
            model = cls._assemble(card, blank_encoder(folder))
            load_weights(model.network, folder)
            model.words = WordModel(load_file(folder / "words.safetensors")["weights"])
        return model

    def tokenize(self, examples: Sequence[Example]) -> list[Tokens]:
        return tokenize(examples, self.tokenizer, self.card.types, self.words.aliases)

    def score(
        self, examples: Sequence[Example], progress: Progress | None = None, *, quantised: bool | None = None
    ) -> Scores:
        offsets = pair_offsets(examples)
        probabilities = np.zeros((offsets[-1], len(self.card.classes)), dtype=np.float32)
        paired = np.flatnonzero(np.diff(offsets))
        sentences = self.tokenize([examples[index] for index in paired])
        report, done = progress or (lambda done, total: None), len(examples) - len(paired)
        report(done, len(examples))
        for batch, logits in logits_by_batch(self.network, sentences, quantised=quantised):
            rows = np.concatenate([np.arange(offsets[index], offsets[index + 1]) for index in paired[batch]])
            probabilities[rows] = self._blend(logits, [examples[index] for index in paired[batch]])
            done += len(batch)
            report(done, len(examples))
        if self.schema:
            return Scores(examples, *in_current_classes(self.card.classes, probabilities, self.schema), self.threshold)
        return Scores(examples, self.card.classes, probabilities, self.threshold)

    def _blend(self, logits: np.ndarray, examples: Sequence[Example]) -> np.ndarray:
        """The network and the word model both say whether a pair has a target label; only the network says which."""
        targets = target_mask(self.card.classes)
        if targets.all() or not targets.any():
            return softmax(logits, axis=1)
        inside, outside = logits[:, targets], logits[:, ~targets]
        by_network = logsumexp(inside, axis=1) - logsumexp(outside, axis=1)
        by_words = self.words.log_odds(vectorise(examples, self.words.aliases))
        target = self.card.calibration.probability(NETWORK_WEIGHT * by_network + WORD_WEIGHT * by_words + SHIFT)
        probabilities = np.empty_like(logits)
        probabilities[:, targets] = softmax(inside, axis=1) * target[:, None]
        probabilities[:, ~targets] = softmax(outside, axis=1) * (1 - target[:, None])
        return probabilities
