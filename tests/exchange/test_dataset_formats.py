import csv
import io
import json
import os
import subprocess
import sys

import pytest
from python_calamine import CalamineWorkbook

from annotator.exchange.formats.datasets import pairs
from tests.exchange.support import PAIR, exported, labelled_lines
from tests.lab import Lab, command, line
from tests.shared import SPARC, needs_corpora

THREE = "The [vagus nerve] supplies the [stomach] and [heart]."
TRICKY = ["=1+1 [a] [b]", "'=[a] [b]", "'[a]' [b]", "-[a] [b]", "<r>[a] & [b]</r>", '"[a]",\n[b]\x01 _x0041_']


def export(name, output, *options):
    return command("export_corpus", "lab", "--format", name, "--output", output, *options)


def table(data, **dialect):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]


def counts(report):
    return report["sentences"], report["mentions"], report["labels"]


def test_a_pair_that_nobody_judged_has_no_row(lab, tmp_path):
    lab.load(
        [line(THREE, (1, 2, "anatomical")), line(PAIR, (1, 2, "no-relation")), line("[A] [b].") | {"annotated": True}]
    )
    lab.project.documents.update(title="On nerves", year=1999, licence="CC0")
    for name in ("masked-tsv", "pairs"):
        assert counts(export(name, tmp_path / name)) == (2, 4, 2)
    first, second = table((tmp_path / "pairs").read_bytes())
    assert [first[name] for name in ("head", "label", "tail")] == ["vagus nerve", "anatomical", "stomach"]
    assert [first[name] for name in ("title", "year", "licence", "tail_start")] == ["On nerves", "1999", "CC0", "29"]
    assert second["label"] == "no-relation"
    assert (tmp_path / "masked-tsv").read_text().splitlines() == [
        "sentence\tlabel\tsplit",
        "The $STRUCTURE$ supplies the $STRUCTURE$ and heart.\t1\ttraining",
        "The $STRUCTURE$ supplies the $STRUCTURE$.\t0\ttraining",
    ]


def test_text_stays_text_in_a_spreadsheet(lab, tmp_path):
    lines = [line(text, (1, 2, "general")) for text in TRICKY]
    lab.load(lines)
    texts = [each["text"] for each in lines]
    export("pairs", tmp_path / "pairs.XLSX")
    [[header, *rows]] = sheets(tmp_path / "pairs.XLSX")
    assert [row[header.index("sentence")] for row in rows] == texts
    guarded = [row["sentence"] for row in table(exported(lab, "pairs"))]
    assert guarded == [f"'{text}" if number in (0, 1, 3) else text for number, text in enumerate(texts)]
    report = export("masked-tsv", tmp_path / "masked")
    masked = [row["sentence"] for row in table((tmp_path / "masked").read_bytes(), delimiter="\t")]
    assert [text.partition("$")[0] for text in masked] == ["'=1+1 ", "''=", "'", "'-", "<r>", '"']
    assert sum("apostrophe" in item["why"] for item in report["left_out"]) == 3


def test_rows_past_a_sheets_end_go_on_in_the_next(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "SHEET_ROWS", 3)
    lab.load(labelled_lines(5))
    export("pairs", tmp_path / "pairs.xlsx")
    assert [len(sheet) - 1 for sheet in sheets(tmp_path / "pairs.xlsx")] == [2, 2, 1]


def test_masks_cover_gaps_and_overlaps_are_listed(lab, tmp_path):
    sentence = line("[left] old [vagus]\tto [gut]", (1, 2, "general"), (1, 3, "functional"))
    sentence["mentions"][0]["spans"].append([9, 14])
    lab.load([sentence])
    report = export("masked-tsv", tmp_path / "out")
    assert (tmp_path / "out").read_text().splitlines()[1:] == ["$STRUCTURE$ old  to $STRUCTURE$\t1\ttraining"]
    assert counts(report) == (1, 2, 1)
    assert report["left_out"][0]["where"] == "every row"
    assert [item["labels"] for item in report["left_out"] if "overlap" in item["why"]] == [1]


@needs_corpora
def test_masked_rows_are_those_of_the_paper(lab):
    lab.load((SPARC / "base.xml").read_bytes())
    ours = {(row["sentence"], row["label"]) for row in table(exported(lab, "masked-tsv"), delimiter="\t")}
    files = [(SPARC / "paper_split" / f"{name}.tsv").read_bytes() for name in ("train", "test")]
    theirs = {tuple(row.values()) for data in files for row in table(data, delimiter="\t")}
    assert len(ours & theirs) == 3882
    assert len(ours) == 3886


@pytest.fixture
def split_up(lab):
    lab.load(
        [line(f"{n}: {THREE}", (1, 2, "anatomical"), document=f"doc{n // 3}") for n in range(9)], annotator="first"
    )
    lab.sentences.update(split="training")
    lab.sentences.filter(document__name="doc2").update(split="test")


def test_no_document_is_in_two_splits(lab, split_up, tmp_path):
    lab.sentences.filter(text__startswith="0").update(split="test")
    report = export("dataset", tmp_path)
    found = {
        path.stem: [json.loads(row)["document"] for row in path.read_text().splitlines()]
        for path in tmp_path.glob("*.jsonl")
    }
    assert found == {"train": ["doc0"] * 2 + ["doc1"] * 3, "test": ["doc2"] * 3}
    assert counts(report) == (8, 24, 8)
    assert ["another split" in item["why"] for item in report["left_out"]] == [True]


LOAD = """
import json, sys, datasets
print(json.dumps({name: rows.to_list() for name, rows in datasets.load_dataset(sys.argv[1]).items()}))
"""


def test_hugging_face_loads_it_and_the_card_tells_its_story(lab, split_up, tmp_path):
    lab.load([line(f"0: {THREE}", (1, 2, "anatomical"), document="doc0")], annotator="second")
    lab.project.documents.filter(name="doc2").update(title="A | title", year=1999, licence="CC BY 4.0")
    folder = tmp_path / "corpus"
    export("dataset", folder)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "-c", LOAD, folder], env=offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = json.loads(done.stdout)
    assert {name: len(rows) for name, rows in loaded.items()} == {"train": 6, "test": 3}
    assert loaded["test"] == [json.loads(row) for row in (folder / "test.jsonl").read_text().splitlines()]
    assert (loaded["test"][0]["year"], len(loaded["test"][0]["relations"])) == (1999, 1)
    card = (folder / "README.md").read_text()
    for told in ("| Sentences | 6 | 3 | 9 |", "| CC BY 4.0 | 1 |", r"A \| title", "percent agreement", "## Guidelines"):
        assert told in card
    assert lab.project.guidelines.latest().text.strip().splitlines()[-1] in card


@pytest.mark.parametrize("name", ["pairs", "pairs-xlsx"])
def test_a_sentence_that_starts_like_a_formula_is_imported_again_unchanged(lab, name):
    sentence = line(f"=1+1 {PAIR}", (1, 2, "general"))
    lab.load([sentence])
    other = Lab("other")
    other.load(exported(lab, name), keep_all=True)
    assert [each.text for each in other.sentences] == [sentence["text"]]
