"""Keeping a corpus's official split."""

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.corpus.models import Sentence
from annotator.exchange.imports import store
from annotator.exchange.imports.undo import start_undo
from tests.exchange.support import PAIR, exported, jsonl, labelled_lines, parsed
from tests.lab import Lab, command, line

GOLD = labelled_lines(30)
POOL = [each | {"relations": []} for each in GOLD]


def splits(lab):
    return set(lab.sentences.values_list("split", flat=True))


def placement(lab):
    return list(lab.sentences.values_list("document__name", "document__split", "text", "split"))


def pretend_to_train(lab):
    now = timezone.now()
    lab.project.jobs.create(kind="round", queue="training", state="done", started=now, finished=now)


def undo_last(lab):
    start_undo(lab.project.imports.latest("pk"))
    lab.work()


@pytest.mark.parametrize(("name", "split"), [("train", "training"), ("Validation", "validation"), ("test", "test")])
@pytest.mark.parametrize("documents", [{}, {"document": None}])
def test_all_of_a_file_goes_to_its_split_even_the_first_document(lab, tmp_path, name, split, documents):
    (path := tmp_path / "gold.jsonl").write_bytes(jsonl(each | documents for each in GOLD))
    assert command("import_corpus", "lab", path, "--split", name)["set_aside"] == []
    assert splits(lab) == {split}


def test_an_unknown_split_is_refused(lab, tmp_path):
    with pytest.raises(CommandError, match="The splits are train, validation and test"):
        command("import_corpus", "lab", tmp_path, "--split", "holdout")


def test_the_first_document_without_a_split_trains_if_no_other_does(lab):
    lab.configure(test_share=1)
    lab.load(GOLD, split="test")
    lab.load([line(PAIR, document="more")])
    assert lab.sentences.last().split == "training"


@pytest.mark.parametrize("earlier", [{}, {"suggestions": "tool"}])
def test_unused_documents_move_whole_and_undo_moves_them_back(lab, earlier):
    lab.load([*POOL, line(f"Also: {PAIR}", document="doc0")], **earlier)
    before = placement(lab)
    assert lab.load(GOLD, split="test")["moved"] == sum(row[3] != "test" for row in before) > 0
    assert splits(lab) == set(lab.project.documents.values_list("split", flat=True)) == {"test"}
    undo_last(lab)
    assert placement(lab) == before


def test_a_broken_file_moves_nothing(lab):
    lab.load(POOL)
    before = placement(lab)
    assert lab.load([*labelled_lines(501), {"text": ""}], split="test")["errors"]
    assert placement(lab) == before


def test_labels_move_only_until_a_model_has_trained(lab):
    lab.load(GOLD[:1])
    assert lab.load(GOLD[:1], split="test")["moved"] == 1
    undo_last(lab)
    pretend_to_train(lab)
    [error] = lab.load(GOLD[:1], split="test")["errors"]
    assert "doc0 stays in training, where curators or a model have used it" in error
    assert splits(lab) == {"training"}


def test_suggestions_that_a_model_trained_on_stay_in_training(lab):
    lab.load(GOLD[:1], suggestions="tool")
    pretend_to_train(lab)
    assert lab.load(GOLD[:1], split="test")["errors"]


def test_a_document_keeps_its_named_split_and_takes_no_labels_meant_for_another(lab):
    lab.load(GOLD[:1], name="test.jsonl", split="test")
    result = lab.load([line(PAIR, (1, 2, "functional"), document="doc0"), GOLD[1]], split="train")
    assert "doc0 stays in test, where the import of test.jsonl put it" in result["set_aside"][0]["why"]
    assert [(row[0], row[3]) for row in placement(lab)] == [("doc0", "test"), ("doc1", "training")]


@pytest.mark.parametrize(("first", "second"), [("training", "test"), ("test", "training")])
def test_a_text_is_never_in_two_splits(lab, first, second):
    lab.load(GOLD[:1], split=first)
    result = lab.load([GOLD[0] | {"document": "other"}, GOLD[1] | {"document": "other"}], split=second)
    assert [row[3] for row in placement(lab)] == [first, first, second]
    assert f"kept, but in {first} and not in {second}" in result["set_aside"][0]["why"]


def test_copies_of_a_text_move_together_without_tying_their_documents(lab):
    lab.load([POOL[0], POOL[0] | {"document": "doc1"}, POOL[1]])
    lab.load(GOLD[:1], split="test")
    assert lab.load(GOLD[1:2], split="validation")["errors"] == []
    assert [row[3] for row in placement(lab)] == ["test", "test", "validation"]


def test_undo_leaves_in_test_what_a_curator_has_labelled_there(lab):
    lab.load(POOL[:1])
    lab.load(POOL[:1], split="test")
    assert lab.person("ann").label(1)
    undo_last(lab)
    assert placement(lab)[0][1::2] == ("test", "test")


def test_a_sentence_that_is_served_during_the_import_does_not_move(lab, monkeypatch):
    lab.load(POOL[:1])
    curator, publish = lab.person("ann"), store.PendingImport.publish

    def after_a_claim(*arguments):
        assert curator.next()
        publish(*arguments)

    monkeypatch.setattr(store.PendingImport, "publish", after_a_claim)
    assert "began to use" in lab.load(GOLD[:2], split="test")["errors"][0]
    assert [each.split for each in Sentence.objects.all()] == ["training"]


@pytest.mark.parametrize("name", ["jsonl", "sparc", "brat", "bioc-xml", "bioc-json", "label-studio", "doccano"])
def test_an_export_brings_a_named_split_to_another_project(lab, name):
    lab.load(GOLD[:10], split="test")
    lab.load(GOLD[10:], split="train")
    other = Lab("other")
    assert other.load(exported(lab, name))["set_aside"] == []
    assert sorted(placement(other)) == sorted(placement(lab))


def test_an_export_does_not_pass_off_the_hash_as_an_official_split(lab):
    lab.load(GOLD)
    assert not any("split" in each for each in parsed(exported(lab)))


def test_a_line_can_name_its_split_and_the_option_overrules_it(lab):
    result = lab.load([GOLD[0] | {"split": "dev"}, GOLD[1] | {"split": 3}])
    assert "the split '3' is not train, validation or test" in result["set_aside"][0]["why"]
    lab.load([GOLD[2] | {"split": "train"}], split="test")
    assert [row[3] for row in placement(lab)] == ["validation", "training", "test"]


def test_a_released_data_set_is_read_back_with_its_split(lab, tmp_path):
    lab.load(GOLD)
    command("export_corpus", "lab", "--format", "dataset", "--release", "v1", "--output", tmp_path / "v1.zip")
    other = Lab("other")
    assert command("import_corpus", "other", tmp_path / "v1.zip")["errors"] == []
    assert sorted(placement(other)) == sorted(placement(lab))
