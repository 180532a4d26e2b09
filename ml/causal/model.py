"""A trained causal model: its parts, and its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ml.causal.bilstm import BiLSTM
from ml.causal.card import Card, Classifier
from ml.causal.network import CausalNetwork, Verdict
from ml.causal.statements import Style
from ml.relations.model import RelationModel
from ml.relations.progress import Progress
from ml.relations.saving import File, blank_encoder, load_weights, packing, save_network, unpacked, whole
from ml.text.tagger.model import Tagger
from ml.text.tagger.pieces import pieces_of
from ml.text.tagger.tags import Words

# The paper's. A sentence is causal if its classifier is this sure.
THRESHOLD = 0.9


@dataclass(eq=False)
class SentenceModel:
    """Says what a sentence claims, and which of its words are causes and effects."""

    network: CausalNetwork
    # If there is one, it classifies in place of the network.
    bilstm: BiLSTM | None = None

    def read(
        self, texts: Sequence[str], style: Style, wanted: Callable[[np.ndarray], bool], progress: Progress
    ) -> list[Verdict]:
        """`wanted` says from a sentence's claims whether to tag it. No text may be blank."""
        sentences = [pieces_of(self.network.reader.tokenizer, text, Words.of(text)) for text in texts]
        if self.bilstm is None:
            return self.network.read(sentences, style, wanted, progress)
        claims = self.bilstm.claims([each.tokens for each in sentences])
        chosen = [each for each, row in zip(sentences, claims, strict=True) if wanted(row)]
        tagged = iter(self.network.read(chosen, style, lambda row: True, progress))
        return [Verdict(row, next(tagged).roles if wanted(row) else None) for row in claims]

    def save(self, folder: Path) -> None:
        save_network(self.network, self.network.reader, folder)
        if self.bilstm:
            kind = Classifier.WALSH_HADAMARD if self.bilstm.transformed else Classifier.BILSTM
            save_network(self.bilstm, self.network.reader, folder / kind)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with whole(folder, "causal model"):
            model = cls(CausalNetwork(blank_encoder(folder)))
            load_weights(model.network, folder)
            for kind in (kind for kind in Classifier if (folder / kind).exists()):
                model.bilstm = BiLSTM(model.network.reader.words, transformed=kind == Classifier.WALSH_HADAMARD)
                load_weights(model.bilstm, folder / kind)
        return model


@dataclass(eq=False)
class CausalModel:
    card: Card
    sentences: SentenceModel
    pairs: RelationModel
    # Each is there if its corpus was: diseases and chemicals; and the four classes of factor.
    entities: Tagger | None
    factors: Tagger | None

    def save(self, file: File) -> None:
        with packing(file) as folder:
            (folder / "causal.json").write_bytes(msgspec.json.encode(self.card))
            for name in ("sentences", "pairs", "entities", "factors"):
                if part := getattr(self, name):
                    part.save(folder / name)

    @classmethod
    def load(cls, file: File) -> Self:
        with unpacked(file) as folder:
            card = msgspec.json.decode((folder / "causal.json").read_bytes(), type=Card)
            paths = folder / "entities", folder / "factors"
            taggers = (Tagger.load(path) if path.exists() else None for path in paths)
            return cls(card, SentenceModel.load(folder / "sentences"), RelationModel.load(folder / "pairs"), *taggers)
