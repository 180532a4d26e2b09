"""A trained causal model: its parts, and its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ml.causal.corpora.labelled_sentence import SpanStyle
from ml.causal.model.bilstm import BiLSTM
from ml.causal.model.card import Classifier, ModelCard
from ml.causal.model.sentence_network import SentenceNetwork, SentenceScores
from ml.nn.model_files import (
    ModelFile,
    blank_encoder,
    explaining_load_errors,
    load_weights,
    reading_model_zip,
    save_network,
    writing_model_zip,
)
from ml.nn.progress import Progress
from ml.relations.model import RelationModel
from ml.text.tagger.model import Tagger
from ml.text.tagger.subwords import subwords_of
from ml.text.tagger.tags import Words

# A sentence counts as causal from this probability, as in VanSchaik et al. (2023).
THRESHOLD = 0.9


@dataclass(eq=False)
class SentenceModel:
    """Says what a sentence claims, and which of its words are causes and effects."""

    network: SentenceNetwork
    # If present, the BiLSTM classifies the sentences, and the network only tags them.
    bilstm: BiLSTM | None = None

    def predict(
        self, texts: Sequence[str], style: SpanStyle, should_tag: Callable[[np.ndarray], bool], progress: Progress
    ) -> list[SentenceScores]:
        """`should_tag` decides from a sentence's class probabilities whether to tag it. No text may be blank."""
        sentences = [subwords_of(self.network.reader.tokenizer, text, Words.of(text)) for text in texts]
        if self.bilstm is None:
            return self.network.predict(sentences, style, should_tag, progress)
        causality = self.bilstm.predict([each.tokens for each in sentences])
        chosen = [each for each, row in zip(sentences, causality, strict=True) if should_tag(row)]
        tagged = iter(self.network.predict(chosen, style, lambda row: True, progress))
        return [SentenceScores(row, next(tagged).roles if should_tag(row) else None) for row in causality]

    def save(self, folder: Path) -> None:
        save_network(self.network, self.network.reader, folder)
        if self.bilstm:
            classifier = Classifier.WALSH_HADAMARD if self.bilstm.transformed else Classifier.BILSTM
            save_network(self.bilstm, self.network.reader, folder / classifier)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with explaining_load_errors(folder, "causal model"):
            model = cls(SentenceNetwork(blank_encoder(folder)))
            load_weights(model.network, folder)
            for classifier in (classifier for classifier in Classifier if (folder / classifier).exists()):
                model.bilstm = BiLSTM(
                    model.network.reader.word_embeddings, transformed=classifier == Classifier.WALSH_HADAMARD
                )
                load_weights(model.bilstm, folder / classifier)
        return model


@dataclass(eq=False)
class CausalModel:
    card: ModelCard
    sentences: SentenceModel
    pairs: RelationModel
    # Taggers for diseases and chemicals, and for the four classes of factor. None if its corpus was absent.
    entities: Tagger | None
    factors: Tagger | None

    def save(self, file: ModelFile) -> None:
        with writing_model_zip(file) as folder:
            (folder / "causal.json").write_bytes(msgspec.json.encode(self.card))
            for name in ("sentences", "pairs", "entities", "factors"):
                if part := getattr(self, name):
                    part.save(folder / name)

    @classmethod
    def load(cls, file: ModelFile) -> Self:
        with reading_model_zip(file) as folder:
            card = msgspec.json.decode((folder / "causal.json").read_bytes(), type=ModelCard)
            paths = folder / "entities", folder / "factors"
            taggers = (Tagger.load(path) if path.exists() else None for path in paths)
            return cls(card, SentenceModel.load(folder / "sentences"), RelationModel.load(folder / "pairs"), *taggers)
