"""How a model is trained. Importable without torch."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    # Of the encoder, in a full training; these two are what tuning searches.
    learning_rate: float = 1e-4
    epochs: int = 5
    head_learning_rate: float = 1e-3
    # In sentences.
    batch_size: int = 8
    # A quick round sees each new sentence twice, among this many older ones.
    replay: int = 150


DEFAULTS = Settings()
