"""A model that is in use while something else changes: a roll-back, the encoder's files, another project."""

import json

import pytest
from django.core.files.storage import default_storage
from django.http import Http404

from annotator.curation.models import Exposure
from annotator.curation.queue.batches import batch_progress
from annotator.projects.members import add_member
from annotator.projects.models import Role
from benchmarks.support.tiny_encoders import build_tiny_electra
from models_app.learning import rounds, storage
from models_app.learning.review.queue import mark_reviewed
from models_app.prediction.text_requests import submit_text
from tests.lab import Lab, line


def train(lab, **options):
    lab.lead.post("model/train/", **options)
    lab.work()


@pytest.mark.parametrize("missed", [False, True])
def test_a_roll_back_during_a_round_stands(trained, monkeypatch, missed):
    train(trained)
    store, pages = storage.store_pipeline, []

    def roll_back_first(*arguments):
        pages.append(trained.lead.post("model/versions/1/use/").text)
        if missed:
            trained.project.jobs.update(cancelling=False)
        return store(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rounds.storage, "store_pipeline", roll_back_first)
        train(trained)
    assert "The training that was in progress is cancelled" in pages[0]
    versions = trained.project.versions
    assert sorted(versions.values_list("number", "active")) == [(1, True), (2, False)]
    assert batch_progress(trained.project)["model"] == 1
    assert len(default_storage.listdir(storage.model_folder(trained.project))[1]) == 2
    train(trained)
    assert versions.get(active=True).continued_from.number == 1


def test_a_stored_model_keeps_its_casing_until_a_full_training(lab, tmp_path):
    def first_word():
        pipeline = storage.load_pipeline(storage.active_version(lab.project))
        return pipeline.relations.tokenizer.encode("The").tokens[1]

    folder = build_tiny_electra(tmp_path / "encoder")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))
    lab.configure(encoder=str(folder))
    lab.fill(30)
    lab.lead.label(10)
    train(lab)
    (folder / "tokenizer_config.json").unlink()
    train(lab)
    assert (storage.active_version(lab.project).continued_from.number, first_word()) == (1, "the")
    train(lab, full="")
    assert first_word() == "The"


def test_try_it_records_exposure_in_each_of_the_readers_projects(trained):
    other = Lab("other")
    other.fill(2)
    there = add_member(other.project, trained.lead.member.user.username, Role.CURATOR)
    sentence = other.sentences.first()
    submit_text(trained.lead.member, sentence.text)
    trained.work()
    assert list(Exposure.objects.filter(sentence=sentence).values_list("member", flat=True)) == [there.pk]


def test_a_label_review_that_races_an_undo_is_refused(lab):
    lab.load([line("The [vagus] supplies the [gut].", (1, 2, "anatomical"))], annotator="earlier")
    sentence = lab.sentences.get()
    lab.sentences.delete()
    with pytest.raises(Http404, match="undone"):
        mark_reviewed(lab.lead.member, sentence)
