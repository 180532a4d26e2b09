"""The corpora and the trained model that every causal benchmark uses."""

import csv
import io
import os
import resource
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

from benchmarks.support.data import SHARED
from ml.causal.corpora.labelled_sentence import Corpora, CorpusSplit, LabelledSentence
from ml.causal.corpora.loader import FACTOR_CORPUS, read_corpora, without_leakage
from ml.causal.corpora.parsing import read_text
from ml.causal.extraction.pipeline import extract
from ml.causal.findings import Findings
from ml.causal.model.causal_model import CausalModel
from ml.markup import Example, Markup
from ml.nn.encoders import FALLBACK_ENCODER

CORPORA = SHARED / "corpora"
HOME = Path(__file__).resolve().parents[2] / ".cache" / "causal"
DISEASE = "Sjögren's syndrome"


def axonote(*arguments: str) -> None:
    """Runs a command as a user would, and prints what it cost."""
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "annotator", *arguments]
    subprocess.run(command, env={**os.environ, "AXONOTE_HOME": str(HOME), "DATABASE_URL": ""}, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
    print(f"{arguments[0]}: {time.monotonic() - began:.0f} s, {cpu:.0f} CPU s, {used.ru_maxrss / 1e6:.2f} GB at most")


def train() -> None:
    axonote("migrate", "--verbosity=0")
    axonote("causal_train", f"--data={CORPORA}", f"--encoder={FALLBACK_ENCODER}")


@cache
def model() -> CausalModel:
    files = sorted((HOME / "files" / "causal" / "models").glob("*.zip"), key=lambda path: path.stat().st_mtime)
    if not files:
        sys.exit("Run `python -m benchmarks.causal train` first.")
    return CausalModel.load(files[-1])


@cache
def corpora() -> Corpora:
    return without_leakage(read_corpora(CORPORA))


def held_out(name: str) -> list[LabelledSentence]:
    return [each for each in corpora()[name] if each.split == CorpusSplit.TEST]


def abstracts() -> list[Example]:
    rows = csv.DictReader(io.StringIO(read_text(CORPORA / FACTOR_CORPUS, "pubmed_data_cleaned.csv")))
    return [Example(row["sentence"], Markup(), 0, f"abstract {row['abstract_no']}") for row in rows]


def findings_in(sentences: list[Example]) -> Findings:
    return extract(model(), sentences, disease=DISEASE, report=lambda *_: None)
