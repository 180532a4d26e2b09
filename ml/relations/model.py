"""A trained relation model: scoring, saving and loading. It needs no Django, and no internet connection once saved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from tokenizers import Tokenizer

from ml.markup import Attributes, Example
from ml.nn.backbone import best_device
from ml.nn.encoders import Encoder
from ml.nn.model_files import blank_encoder, explaining_load_errors, load_weights, save_network
from ml.nn.progress import Progress
from ml.nn.tokens import Tokens
from ml.nn.type_aliases import type_aliases
from ml.relations.attribute_model import AttributeModel
from ml.relations.blend import Blend, PartScores
from ml.relations.calibration import Calibration
from ml.relations.classes import Classes, allowed_classes, classes_of, restricted, target_mask
from ml.relations.network import PairNetwork, logits_by_batch
from ml.relations.pairs import example_pairs, pair_offsets
from ml.relations.pooling import Pooler, pooler
from ml.relations.schema_changes import in_current_classes
from ml.relations.scores import Scores
from ml.relations.tokens import tokenize
from ml.relations.word_model import WordModel, vectorise
from ml.schema import Label, Schema, SchemaTerm, Unit


class RelationCard(msgspec.Struct, frozen=True):
    """What a saved model holds beside its weights and its tokenizer."""

    encoder_name: str
    encoder_note: str
    classes: Classes
    types: tuple[str, ...]
    calibration: Calibration = Calibration()
    blend: Blend = Blend()
    attributes: AttributeModel = AttributeModel()
    unit: Unit = "sentence"

    def bare_schema(self) -> Schema:
        """For a model that was saved without its schema: any label may join any types."""
        labels = (Label(each.label, directed=bool(each.direction), target=each.target) for each in self.classes)
        return Schema(tuple(map(SchemaTerm, self.types)), tuple(dict.fromkeys(labels)), unit=self.unit)

    def probabilities(self, parts: PartScores) -> np.ndarray:
        scaling = self.calibration.slope, self.calibration.shift
        return np.exp(self.blend.log_probabilities(parts, target_mask(self.classes), *scaling))


@dataclass(eq=False)
class RelationModel:
    card: RelationCard
    tokenizer: Tokenizer
    network: PairNetwork
    words: WordModel
    # It may have changed since training. The model takes and gives its names, and scores the pairs that it allows.
    schema: Schema
    # Just after a full training: its scores on the sentences that it set aside, from before it trained on them.
    set_aside_scores: Scores | None = None

    @classmethod
    def untrained(cls, encoder: Encoder, schema: Schema) -> Self:
        card = RelationCard(encoder.name, encoder.note, classes_of(schema), schema.current_types, unit=schema.unit)
        return cls._assemble(card, encoder, schema)

    @classmethod
    def _assemble(cls, card: RelationCard, encoder: Encoder, schema: Schema) -> Self:
        network = PairNetwork(encoder, len(card.types), len(card.classes), whole_documents=schema.whole_documents)
        return cls(card, encoder.tokenizer, network.to(best_device()), WordModel.fit([], schema), schema)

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
        card = self.card
        return (card.classes, card.types, card.unit) == (classes_of(schema), schema.current_types, schema.unit)

    def under(self, schema: Schema) -> Self:
        """The same weights, taking and giving the names of a later form of its schema."""
        aliases = None if self.fits(schema) else type_aliases(self.card.types, schema)
        return replace(self, words=replace(self.words, aliases=aliases), schema=schema)

    def save(self, folder: Path | str) -> None:
        folder = Path(folder)
        save_network(self.network, self.network, folder)
        self.words.save(folder / "words.safetensors")
        (folder / "model.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.card)))
        (folder / "schema.json").write_bytes(msgspec.json.encode(self.schema))

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        with explaining_load_errors(folder, "model"):
            card = msgspec.json.decode((folder / "model.json").read_bytes(), type=RelationCard)
            model = cls._assemble(card, blank_encoder(folder), card.bare_schema())
            load_weights(model.network, folder)
            model.words = WordModel.load(folder / "words.safetensors")
            saved = folder / "schema.json"
            return model.under(msgspec.json.decode(saved.read_bytes(), type=Schema)) if saved.exists() else model

    def tokenize(self, examples: Sequence[Example]) -> list[Tokens]:
        return tokenize(examples, self.tokenizer, self.card.types, self.words.aliases)

    def pooler(self, example: Example, tokens: Tokens) -> Pooler:
        return pooler(example, tokens, self.schema, self.words.aliases)

    def score(
        self, examples: Sequence[Example], progress: Progress | None = None, *, quantised: bool | None = None
    ) -> Scores:
        scores = self.scores_from(examples, self.part_scores(examples, progress, quantised=quantised))
        return replace(scores, attributes=self._attributes(scores)) if self.card.attributes.classifiers else scores

    def scores_from(self, examples: Sequence[Example], parts: PartScores) -> Scores:
        classes, probabilities = self.card.classes, self.card.probabilities(parts)
        if not self.fits(self.schema):
            classes, probabilities = in_current_classes(classes, probabilities, self.schema)
        probabilities = restricted(probabilities, allowed_classes(examples, self.schema, classes), classes)
        return Scores(examples, self.schema, classes, probabilities, self.threshold)

    def _attributes(self, scores: Scores) -> dict[int, Attributes]:
        pairs = [(each.text, a, b) for each in scores.examples for a, b in example_pairs(each, self.schema)]
        rows: list[int] = np.flatnonzero(scores.related).tolist()
        return {row: found for row in rows if (found := self.card.attributes.predict(*pairs[row], self.schema))}

    def part_scores(
        self, examples: Sequence[Example], progress: Progress | None = None, *, quantised: bool | None = None
    ) -> PartScores:
        offsets = pair_offsets(examples, self.schema)
        shape = offsets[-1], len(self.card.classes)
        parts = PartScores(*(np.zeros(each, dtype=np.float32) for each in (shape, offsets[-1], shape)))
        paired = np.flatnonzero(np.diff(offsets))
        texts = self.tokenize([examples[index] for index in paired])
        report, done = progress or (lambda done, total: None), len(examples) - len(paired)
        report(done, len(examples))

        def pooler_of(at: int) -> Pooler:
            return self.pooler(examples[paired[at]], texts[at])

        counts = np.diff(offsets)[paired]
        for batch, logits in logits_by_batch(self.network, texts, counts, pooler_of, quantised=quantised):
            rows = np.concatenate([np.arange(offsets[index], offsets[index + 1]) for index in paired[batch]])
            vectors = vectorise([examples[index] for index in paired[batch]], self.schema, self.words.aliases)
            parts.logits[rows] = logits
            parts.word_log_odds[rows] = self.words.log_odds(vectors)
            parts.word_scores[rows] = self.words.class_scores(vectors)
            done += len(batch)
            report(done, len(examples))
        return parts
