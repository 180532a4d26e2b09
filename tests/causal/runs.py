"""Runs with made-up findings, for tests of what the site does with them."""

from django.core.files.uploadedfile import SimpleUploadedFile
from msgspec.structs import replace

from benchmarks.support.causal_findings import findings_of, says
from benchmarks.support.causal_stand_in import finding, install_card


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
