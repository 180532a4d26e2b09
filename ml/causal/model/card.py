"""A causal model's metadata and scores. Importable without torch."""

from collections.abc import Callable
from enum import StrEnum

import msgspec

# Called with a stage's name, the work done and the total work. It may raise an exception to cancel.
StageProgress = Callable[[str, float, float], None]


class Classifier(StrEnum):
    ENCODER = "encoder"
    WALSH_HADAMARD = "walsh-hadamard"
    BILSTM = "bilstm"


class ModelCard(msgspec.Struct, frozen=True):
    encoder_name: str
    encoder_note: str
    classifier: Classifier
    # How many training sentences each corpus had.
    corpora: dict[str, int]
    # Scores on held-out sentences, by "task, corpus" and then by metric.
    figures: dict[str, dict[str, float]] = {}
