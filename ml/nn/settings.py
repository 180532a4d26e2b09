"""How a model is trained. Importable without torch."""

from dataclasses import dataclass, replace
from typing import Self

MAX_EPOCHS = 20


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    seed: int = 0
    # Of the encoder, in a full training; these two are what tuning searches.
    learning_rate: float = 1e-4
    epochs: int = 5
    # A relation model with few sentences gets more epochs, up to MAX_EPOCHS, so as to take this many steps.
    min_steps: int = 0
    head_learning_rate: float = 1e-3
    # In sentences.
    batch_size: int = 8
    # A quick round sees each new sentence twice, among this many older ones.
    replay: int = 150
    # Whether a quick round of the relation model leaves the encoder's lower layers as they are.
    freeze: bool = True

    def for_sentences(self, count: int) -> Self:
        """With the epochs that this many labelled sentences need in order to make `min_steps`."""
        needed = round(self.min_steps * self.batch_size / count) if count else 0
        return replace(self, epochs=max(self.epochs, min(MAX_EPOCHS, needed)), min_steps=0)

    def for_quick_round(self, share: float) -> Self:
        """With learning rates scaled by `share`, the fraction of the training sentences that are new."""
        scale = min(max(1.5 * share**0.5, 0.1), 1)
        return replace(
            self, learning_rate=scale * self.learning_rate, head_learning_rate=scale * self.head_learning_rate
        )


DEFAULT_SETTINGS = TrainingSettings(min_steps=1200)
