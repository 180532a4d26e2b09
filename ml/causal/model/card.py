"""All of a causal model that is not weights. Importable without torch."""

from collections.abc import Callable
from enum import StrEnum

import msgspec

# Called with a stage's name, the work done and the work in all. It may raise to cancel.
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
    # On held-out sentences: for each task and corpus, its measures.
    figures: dict[str, dict[str, float]] = {}
