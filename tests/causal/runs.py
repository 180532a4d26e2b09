"""Runs with made-up findings, for tests of what the site does with them."""

from unittest import mock

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from msgspec.structs import replace

from models_app.causal.models import TrainedModel
from tests.causal.findings import findings_of, says

CARD = {
    "encoder_name": "tiny",
    "encoder_note": "",
    "classifier": "encoder",
    "corpora": {"made-up": 40},
    "figures": {"Tagger": {"precision": 0.75, "f1": None}},
}


def install_card():
    """Enough of a model for a run to start."""
    return TrainedModel.objects.create(card=CARD, file=default_storage.save("causal/models/card.zip", ContentFile(b"")))


def finding(findings):
    return mock.patch("models_app.causal.extract.find_causes", return_value=findings)


def upload(text="Smoking causes cough.", name="papers.txt"):
    return SimpleUploadedFile(name, text.encode())


def finished(lab, findings):
    """The path of a run that found these."""
    install_card()
    lab.lead.post("causes/start/", uploads=upload())
    with finding(findings):
        lab.work()
    return f"causes/{lab.project.extractions.latest('pk').pk}/"


def drugs(count):
    """An edge to a sentence, and the last is the most doubtful."""
    readings = (says(f"Drug{n}", f"rash{n}", document=f"doc{n}") for n in range(count))
    return findings_of(*(replace(each, doubt=(n + 1) / count) for n, each in enumerate(readings)))
