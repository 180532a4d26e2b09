import subprocess
import sys
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.utils import timezone

from annotator.corpus.models import Split, State
from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Claim
from annotator.curation.queue.batches import batch_progress, request_round
from annotator.jobs.models import Job
from ml.text.vocabulary import VocabularyEntry
from models_app.learning import datasets, idle_rounds, rounds, storage
from tests.lab import command, line


def another(lab):
    lab.lead.post("model/train/")
    lab.work()


def active(lab):
    return lab.project.versions.get(active=True).number, batch_progress(lab.project)["model"]


def load_labelled(lab, sides):
    """Sentences in which "supplies" means anatomical, so many on each side."""
    verbs = {"supplies": "anatomical", "ignores": "no-relation"}
    for side, count in sides.items():
        lines = [
            line(f"In {side} rat {n} the [vagus] {verb} the [gut].", (1, 2, label), document=f"{side}{n}")
            for n in range(count)
            for verb, label in verbs.items()
        ]
        lab.load(lines, annotator="earlier")
        lab.sentences.filter(text__contains=f"In {side}").update(split=side)


def test_a_version_that_is_clearly_worse_does_not_take_over(lab, monkeypatch):
    load_labelled(lab, {Split.TRAINING: 20, Split.VALIDATION: 32})
    another(lab)
    train = rounds.train

    def misled(training, *arguments, **options):
        swapped = [
            type(one)(other.text, type(one.markup)(other.markup.mentions, one.markup.relations), one.id)
            for one, other in zip(training, training[1:] + training[:1], strict=True)
        ]
        return train(swapped, [], *arguments[1:], **options)

    monkeypatch.setattr(rounds, "train", misled)
    lab.lead.post("model/train/", full="")
    lab.work()
    assert lab.project.versions.get(number=2).held_back
    assert active(lab) == (1, 1)
    assert "clearly worse on validation" in lab.lead.get("model/versions/2/").text


def test_rolling_back_serves_the_old_version_and_the_next_round_goes_on_from_it(trained):
    another(trained)
    trained.lead.post("model/versions/1/use/")
    trained.work()
    assert active(trained) == (1, 1)
    another(trained)
    assert trained.project.versions.get(active=True).continued_from.number == 1


def test_old_files_are_pruned_but_never_the_one_in_use(trained, monkeypatch):
    monkeypatch.setattr(storage, "VERSIONS_KEPT", 1)
    folder = f"models/{trained.project.pk}"
    default_storage.save(f"{folder}/half-written.zip", ContentFile(b"PK"))
    another(trained)
    assert [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]] == [
        trained.project.versions.get(active=True).file
    ]
    assert "is gone" in trained.lead.post("model/versions/1/use/").text
    assert active(trained) == (2, 2)


def test_a_download_reads_text_from_three_lines_without_django(lab, tmp_path):
    add_terms(lab.project, [VocabularyEntry(name, name, "structure") for name in ("vagus", "gut")])
    load_labelled(lab, {Split.TRAINING: 20})
    another(lab)
    (tmp_path / "model.zip").write_bytes(lab.lead.get("model/versions/1/download/").getvalue())
    text = "In training rat 3 the vagus supplies the gut. Nothing else does."
    script = f"""import sys; sys.modules["django"] = None
from ml.pipeline import Pipeline
model = Pipeline.load({str(tmp_path / "model.zip")!r})
print(model.read({text!r}))"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    read = storage.load_pipeline(lab.project.versions.get()).read(text)
    assert printed.strip() == str(read)
    assert [len(sentence["mentions"]) for sentence in read] == [2, 0]
    assert [relation["label"] for relation in read[0]["relations"]] == ["anatomical"]


def test_a_full_training_follows_quick_ones_when_nobody_is_at_work_and_gives_way_to_a_round(trained):
    another(trained)
    idle = Job.objects.filter(kind="idle-round")
    earlier = timezone.now() - timedelta(minutes=11)
    trained.project.versions.update(created=earlier)
    trained.lead.label(3)
    trained.lead.next()
    idle_rounds.request_idle_round()
    assert not idle.exists()
    Claim.objects.update(touched=earlier)
    idle_rounds.request_idle_round()
    trained.work()
    idle_rounds.request_idle_round()
    assert (idle.count(), trained.project.versions.get(active=True).continued_from) == (1, None)
    assert batch_progress(trained.project)["done"] == 3
    idle.update(state=Job.State.RUNNING)
    request_round(trained.project)
    assert idle.get().cancelling


def test_a_large_pool_is_scored_a_moving_slice_at_a_time_with_the_best_of_the_last_ranking(trained):
    best = trained.project.rankings.get().ranks.order_by("position")[0].sentence_id
    slices = [{each.id for each in datasets.pool_examples(trained.project, limit=20, seed=seed)} for seed in range(12)]
    assert all(len(each) == 20 and best in each for each in slices)
    assert set().union(*slices) == set(trained.sentences.filter(state=State.OPEN).values_list("pk", flat=True))


@pytest.mark.parametrize("strategy", ["diverse", "random"])
def test_the_lead_chooses_the_strategy_and_the_batch_size(lab, strategy):
    lab.fill(20)
    lab.lead.post("settings/", name="lab", strategy=strategy, batch_size=5, encoder=lab.project.encoder)
    lab.lead.label(5)
    lab.work()
    assert lab.project.rankings.get().ranks.count() == 15


def test_the_project_keeps_what_tuning_finds_and_the_page_shows_the_scores(lab):
    load_labelled(lab, {Split.TRAINING: 4, Split.VALIDATION: 30, Split.TEST: 20})
    best = command("tune", "lab", "--trials", 2)["best"]
    lab.project.tunings.update(trials=[best | {"epochs": 2}])
    version = command("train", "lab")
    assert (version["settings"]["learning_rate"], version["settings"]["epochs"]) == (best["learning_rate"], 2)
    page = lab.lead.get("model/").text
    assert all(
        text in page for text in ("Learning curve", "Confusion matrix", "Words between", "40 gold test sentences")
    )
    assert "worth it" not in page


def test_simulate_gives_curves_and_a_test_against_random_without_test_sentences(lab, tmp_path):
    load_labelled(lab, {Split.TRAINING: 15, Split.TEST: 15})
    options = "--folds", 3, "--seeds", 1, "--batch-size", 10, "--charts", tmp_path
    results = command("simulate", "lab", "--strategy", "entropy", *options)["strategies"]
    assert [step["sentences"] for step in results["random"]["curve"]] == [10, 20]
    assert set(results["entropy"]) >= {"by_sentences", "by_pairs"}
    assert "Pairs judged" in (tmp_path / "by-pairs.svg").read_text()


def test_a_corpus_of_related_pairs_alone_trains_only_if_it_is_declared_complete(lab):
    lines = [
        line(f"In rat {n} the [vagus] supplies the [gut], not the [skin].", (1, 2, "anatomical")) for n in range(4)
    ]
    lab.load(lines)
    with pytest.raises(CommandError, match="--exhaustive"):
        command("train", "lab")
    page = lab.lead.get("model/").text
    assert ("The files list every relation" in page, "--exhaustive" in page) == (True, False)
    lab.project.imports.all().delete()
    lab.load(lines, exhaustive=True)
    assert command("train", "lab")["pairs"] == 12


def test_a_folder_with_no_unrelated_pair_gets_no_precision(trained, tmp_path):
    (folder := tmp_path / "brat").mkdir()
    (folder / "a.txt").write_text("The vagus supplies the gut.")
    (folder / "a.ann").write_text(
        "T1\tstructure 4 9\tvagus\nT2\tstructure 23 26\tgut\nR1\tanatomical Arg1:T1 Arg2:T2\n"
    )
    figures = command("evaluate", "lab", folder)
    assert (figures["pairs"], figures["target"]["precision"], figures["target"]["f1"]) == (1, None, None)
