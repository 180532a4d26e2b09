"""How a model is trained. Importable without torch."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    seed: int = 0
    # Of the encoder, in a full training; these two are what tuning searches.
    learning_rate: float = 1e-4
    epochs: int = 5
    head_learning_rate: float = 1e-3
    # In sentences.
    batch_size: int = 8
    # A quick round sees each new sentence twice, among this many older ones.
    replay: int = 150

    def for_quick_round(self, share: float) -> Self:
        """With learning rates scaled by `share`, the fraction of the training sentences that are new."""
        scale = min(max(1.5 * share**0.5, 0.1), 1)
        return replace(
            self, learning_rate=scale * self.learning_rate, head_learning_rate=scale * self.head_learning_rate
        )


DEFAULT_SETTINGS = TrainingSettings()
