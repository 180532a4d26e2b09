"""A stand-in for the causal model, which takes most of an hour to train."""

from contextlib import AbstractContextManager
from unittest import mock

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from ml.causal.findings import Findings
from models_app.causal.models import TrainedModel

CARD = {
    "encoder_name": "tiny",
    "encoder_note": "",
    "classifier": "encoder",
    "corpora": {"made-up": 40},
    "figures": {"Tagger": {"precision": 0.75, "f1": None}},
}


def install_card() -> TrainedModel:
    """Enough of a model for a run to start."""
    return TrainedModel.objects.create(card=CARD, file=default_storage.save("causal/models/card.zip", ContentFile(b"")))


def finding(findings: Findings) -> AbstractContextManager[object]:
    """While it is entered, every extraction gives these findings."""
    return mock.patch("models_app.causal.extract.find_causes", return_value=findings)
