"""Made-up corpora in the published formats, and a causal model that learns them in seconds."""

import csv
import random
import re
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

import xlsxwriter

from benchmarks.support.tiny_encoders import VOCABULARY, build_tiny_electra
from ml.nn.settings import TrainingSettings

THINGS = [
    "smoking",
    "emphysema",
    "cancer",
    "lupus",
    "nephritis",
    "acidosis",
    "osteomalacia",
    "anaemia",
    "fatigue",
    "obesity",
    "diabetes",
]
SYMPTOMS = ["rash", "fever", "cough"]
# Each with its pairs.
FRAMES = {
    "{1} causes {2}.": "(e1,e2)",
    "{1} may cause {2}.": "(e1,e2)",
    "{1} does not cause {2}.": "(e1,e2)",
    "{1} is associated with {2}.": "(e1,e2)",
    "{1} is caused by {2}.": "(e2,e1)",
    "{1} causes {2} and {3}.": "(e1,e2),(e1,e3)",
    "{1} causes {2}, which causes {3}.": "(e1,e2),(e2,e3)",
    "We recorded {1} and {2}.": "",
    "The clinic treats {1} and {2}.": "",
    "{1} and {2} were recorded.": "",
    "She had {1}, {2} and {3}.": "",
}
FAST = TrainingSettings(learning_rate=3e-3, head_learning_rate=5e-3, epochs=3, batch_size=16)


def tiny_corpora(folder: Path) -> Path:
    rng = random.Random(0)
    for name in ("scite", "sjogren"):
        (folder / name).mkdir(parents=True)
    for name, count in (("train", 440), ("test", 22)):
        items = []
        for frame, pairs in list(FRAMES.items()) * (count // len(FRAMES)):
            things = rng.sample(THINGS + SYMPTOMS, 3)
            text = frame.format("", *(f"&lt;e{n}&gt;{thing}&lt;/e{n}&gt;" for n, thing in enumerate(things, 1)))
            label = f"Cause-Effect({pairs})" if pairs else "Non-Causal"
            items.append(f'<item label="{label}"><sentence>{text}</sentence></item>')
        (folder / "scite" / f"{name}-corpus.xml").write_text(f"<corpus>{''.join(items)}</corpus>")
    with (
        (folder / "sjogren" / "pubmed_data_cleaned.csv").open("w", newline="") as file,
        xlsxwriter.Workbook(folder / "sjogren" / "Annotations.xlsx") as book,
    ):
        table, sheet = csv.writer(file), book.add_worksheet()
        table.writerow(["", "abstract_no", "sentence"])
        sheet.write_row(0, 0, ["File Name with extension", "File Name", "Term", "Span", "Class"])
        for row in range(60):
            term, things = rng.choice(SYMPTOMS), rng.sample(THINGS, 2)
            things.insert(rng.randrange(2), term)
            text = rng.choice(list(FRAMES)).format("", *things)
            table.writerow([row, row, text])
            span = f"( {text.index(term)},{text.index(term) + len(term)})"
            sheet.write_row(row + 1, 0, [f"sentence_{row}", "", term, span, "Signs and Symptoms"])
    return folder


def tiny_encoder(folder: Path) -> str:
    words = re.findall("[a-z]+", " ".join([*FRAMES, *THINGS, *SYMPTOMS]).lower())
    return str(build_tiny_electra(folder, list(dict.fromkeys([*VOCABULARY, *words])), do_lower_case=True))


def train_tiny(data: Path, work: Path, encoder: str, report=lambda *_: None, **options):
    """An encoder with random weights needs larger steps than a pretrained one."""
    from ml.causal.training import pipeline

    with mock.patch.multiple(
        pipeline, SENTENCES=FAST, BILSTM=FAST, PAIRS=TrainingSettings(**{**vars(FAST), "epochs": 6})
    ):
        return pipeline.train(data, work, encoder=encoder, report=report, **options)


@cache
def tiny_model():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return train_tiny(tiny_corpora(folder / "data"), folder / "work", tiny_encoder(folder / "encoder"))
