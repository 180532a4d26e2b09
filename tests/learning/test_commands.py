import json

import pytest
from django.core.management import CommandError, call_command

from annotator.corpus.models import Split
from tests.lab import command, line


def test_train_goes_on_from_the_last_model_unless_it_is_full(trained):
    assert command("train", "lab")["version"] == 2
    assert command("train", "lab", "--full")["version"] == 3
    versions = trained.project.versions.order_by("number").values_list("continued_from__number", "active")
    assert list(versions) == [(None, False), (1, False), (None, True)]


def test_evaluate_gives_the_figures_that_the_round_stored(lab, capsys):
    lab.fill(20)
    positive, negative = lab.lead.label(10), lab.lead.label(10, "general")
    lab.sentences.filter(pk__in=positive[:3] + negative[:2]).update(split=Split.TEST)
    stored = command("train", "lab")["test"]
    assert command("evaluate", "lab") == {"version": 1, **stored}
    assert (stored["pairs"], stored["positives"]) == (5, 3)
    assert stored["target"].keys() >= {"precision", "recall", "f1", "average_precision"}
    call_command("evaluate", "lab")
    assert "on 5 sentences" in capsys.readouterr().out


def test_evaluate_scores_every_labelled_pair_of_a_file(trained, tmp_path):
    text = "In rat 99 the [vagus nerve] supplies the [stomach] and [heart]."
    lines = [line(text, (1, 2, "anatomical"), (2, 3, "no-relation")), line("The [liver] and the [spleen].")]
    (tmp_path / "file.jsonl").write_text("\n".join(map(json.dumps, lines)))
    figures = command("evaluate", "lab", tmp_path / "file.jsonl")
    assert (figures["pairs"], figures["positives"], figures["left_out"]) == (2, 1, 1)
    assert figures["target"]["recall"] == 1
    assert trained.sentences.count() == 80


def test_evaluate_says_that_there_is_no_model_yet(lab):
    with pytest.raises(CommandError, match="no model yet"):
        command("evaluate", "lab")


def test_evaluate_says_that_there_is_no_test_sentence_yet(trained):
    with pytest.raises(CommandError, match="No test sentence"):
        command("evaluate", "lab")


def test_train_prints_one_line_even_with_no_test_sentence(trained, capsys):
    call_command("train", "lab")
    output = capsys.readouterr()
    [summary] = output.out.splitlines()
    assert summary.startswith("Version 2: ")
    assert "Training" in output.err
