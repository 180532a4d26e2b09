import json
from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from msgspec.structs import replace

from annotator.corpus.models import Split, State
from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Suggestion
from annotator.curation.suggestions.store import MODEL, suggested_ids
from annotator.jobs.models import Job
from annotator.jobs.queue import enqueue
from ml.markup import Markup
from ml.pipeline import Pipeline
from ml.relations.scores import Scores
from ml.text.vocabulary import VocabularyEntry
from models_app.operations.stored_files import needed_paths
from models_app.prediction import inference, pool_runs, text_requests
from models_app.prediction.models import PredictionRequest
from tests.graph.support import edges
from tests.lab import command, line

TEXT = "The vagus nerve supplies the stomach. Nothing else does."


@pytest.fixture
def ready(trained):
    """The terms come after the model, which has none of its own."""
    add_terms(trained.project, [VocabularyEntry(text, type="structure") for text in ("vagus nerve", "stomach")])
    return trained


@pytest.fixture
def eager(monkeypatch):
    """The tiny model's labels are chance, so every pair is given the first class that is a target."""

    def decided(scores):
        return np.full(len(scores.probabilities), next(at for at, each in enumerate(scores.classes) if each.target))

    monkeypatch.setattr(Scores, "decided", property(decided))


def run_predict(tmp_path, lines, *options):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    counts = command("predict", "lab", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl", *options)
    return counts, [json.loads(each) for each in (tmp_path / "out.jsonl").read_text().splitlines()]


def test_predict_writes_every_sentence_and_keeps_given_mentions(ready, tmp_path, monkeypatch):
    monkeypatch.setattr(inference, "CHUNK_SIZE", 2)
    lines = [
        {"document": "PMC1", "text": TEXT},
        {"text": TEXT, "mentions": []},
        {"document": "PMC2", "text": TEXT, "mentions": [{"id": "x", "spans": [[4, 9]]}]},
        line("The [vagus] nerve supplies [the stomach] and [gut].", (1, 2, "general")),
        {"document": "PMC1", "text": TEXT},
    ]
    counts, out = run_predict(tmp_path, lines)
    assert (counts["sentences"], [each["text"] for each in out]) == (5, [each["text"] for each in lines])
    assert [[m["spans"] for m in each["mentions"]] for each in out[:4]] == [
        [[[4, 15]], [[29, 36]]],
        [],
        [[[4, 9]]],
        [m["spans"] for m in lines[3]["mentions"]],
    ]
    assert (out[2]["document"], out[2]["mentions"][0]["id"]) == ("PMC2", "x")
    assert [len(each["relations"]) for each in out] == [1, 0, 0, 3, 1]
    assert all(0 <= relation["confidence"] <= 1 for each in out for relation in each["relations"])

    # A tagger is asked only about sentences that came with no mentions.
    monkeypatch.setattr(Pipeline, "mark", lambda self, found, progress: [replace(e, markup=Markup()) for e in found])
    _, out = run_predict(tmp_path, lines, "--related-only")
    assert [len(each["mentions"]) for each in out] == [0, 0, 1, 3, 0]
    assert "no-relation" not in str(out)

    # A broken file, however late it breaks, leaves the last output as it was.
    kept = (tmp_path / "out.jsonl").read_bytes()
    with pytest.raises(CommandError, match=r"in\.jsonl: line 6"):
        run_predict(tmp_path, [*lines, {"text": 5}])
    with pytest.raises(CommandError, match="one of the inputs"):
        command("predict", "lab", tmp_path / "out.jsonl", "--output", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == kept


def test_with_no_model_everything_says_so(lab, tmp_path):
    with pytest.raises(CommandError, match="no model yet"):
        run_predict(tmp_path, [{"text": TEXT}])
    assert "no model yet" in lab.lead.api("POST", "predictions/", {"text": TEXT}).json()["detail"]
    assert "no model yet" in lab.lead.api("POST", "knowledge/predict/").json()["detail"]


def answered(lab, response, person=None):
    assert response.status_code == 202, response.content
    lab.work()
    return (person or lab.lead).api("GET", f"predictions/{response.json()['id']}/").json()


def upload(lab, name, content):
    url = f"/api{lab.lead.pages}predictions/files/"
    return answered(lab, lab.lead.client.post(url, {"files": SimpleUploadedFile(name, content)}))


def test_the_api_reads_text_and_files_with_a_model_that_is_loaded_once(ready, monkeypatch):
    answer = answered(ready, ready.lead.api("POST", "predictions/", {"text": TEXT}))
    assert (answer["state"], answer["version"], answer["count"]) == ("done", 1, 2)
    assert [len(each["relations"]) for each in answer["results"]] == [1, 0]
    download = ready.lead.api("GET", f"predictions/{answer['id']}/file/")
    assert [json.loads(each) for each in download.getvalue().splitlines()] == answer["results"]
    assert ready.person("second", "lead").api("GET", f"predictions/{answer['id']}/").status_code == 404
    assert "vagus" not in ready.lead.api("GET", "jobs/").text
    assert Job.objects.get(kind="prediction").queue != Job.objects.get(kind="round").queue

    monkeypatch.setattr("models_app.learning.storage.load_pipeline", None)
    assert upload(ready, "text.txt", TEXT.encode("utf-16"))["results"] == answer["results"]
    assert "broken.jsonl" in upload(ready, "broken.jsonl", b'{"text": 5}')["error"]
    monkeypatch.setattr(text_requests, "MAX_SENTENCES", 1)
    assert "one part at a time" in upload(ready, "long.txt", TEXT.encode())["error"]
    for body in ({"text": " "}, {"text": TEXT, "format": "parchment"}):
        assert ready.lead.api("POST", "predictions/", body).status_code == 400


def test_trying_a_pool_sentence_is_recorded_and_old_answers_are_deleted(ready):
    sentence = ready.sentences.filter(state=State.OPEN).first()
    answered(ready, ready.lead.api("POST", "predictions/", {"text": sentence.text}))
    assert ready.lead.member.exposures.get(sentence=sentence).help == "suggestions"
    old = PredictionRequest.objects.get()
    PredictionRequest.objects.update(created=timezone.now() - timedelta(days=2))
    answered(ready, ready.lead.api("POST", "predictions/", {"text": TEXT}))
    assert not any(map(default_storage.exists, [old.answer, old.files[0][1]]))
    assert PredictionRequest.objects.count() == 1


def test_a_pool_run_reads_the_pool_but_no_held_out_sentence_and_replaces_the_last(ready, eager):
    pool = list(ready.sentences.filter(state=State.OPEN).values_list("pk", flat=True))
    ready.sentences.filter(pk__in=pool[:5]).update(split=Split.TEST)
    Suggestion.objects.all().delete()
    for _ in range(2):
        assert len({ready.lead.api("POST", "knowledge/predict/").json()["id"] for _ in range(2)}) == 1
        ready.work()
    assert suggested_ids(ready.project, MODEL) == set(pool[5:])
    edge = edges(ready.lead)["stomach", "anatomical", "vagus nerve"]
    assert (edge["curated"]["sentences"], edge["predicted"]["sentences"]) == (25, 50)
    assert "the 5 held out" in ready.lead.get("knowledge/").text


def test_a_pool_run_gives_way_and_goes_on_from_where_it_stopped(ready, eager, monkeypatch):
    monkeypatch.setattr(pool_runs, "SHARD_SIZE", 20)
    monkeypatch.setattr(pool_runs, "POLL_SECONDS", 0)
    Suggestion.objects.all().delete()
    save, seen = pool_runs._save, []

    def save_then_interrupt(context, run, found):
        save(context, run, found)
        seen.append(len(suggested_ids(ready.project, MODEL)))
        if len(seen) == 1:
            text_requests.submit_text(ready.lead.member, TEXT)
        elif len(seen) == 2:
            enqueue(ready.project, "ranking", "Ranking the pool")

    monkeypatch.setattr(pool_runs, "_save", save_then_interrupt)
    pool_runs.request_pool_run(ready.project)
    ready.work()
    jobs = ready.project.jobs.filter(kind__in=["prediction", "ranking"], state="done").order_by("started")
    assert [job.title.split()[0] for job in jobs] == ["Predicting", "Reading", "Predicting", "Ranking", "Predicting"]
    assert seen == [20, 40, 55]
    assert ready.project.prediction_runs.get(published=True).sentences == 55


def test_a_pool_run_sleeps_while_a_round_runs(ready, monkeypatch):
    running = ready.project.jobs.create(kind="round", queue="training", state="running")
    read_by_then = []

    def sleep(seconds):
        read_by_then.append(ready.project.prediction_runs.get().sentences)
        running.delete()

    monkeypatch.setattr(pool_runs, "sleep", sleep)
    pool_runs.request_pool_run(ready.project)
    ready.work()
    assert (read_by_then, ready.project.prediction_runs.get().sentences) == ([0], 55)


def test_a_file_from_another_schema_is_read_with_the_projects_own_mentions(ready, tmp_path):
    foreign = line("The vagus nerve [supplies] the [stomach].", (1, 2, "inhibits"))
    foreign["mentions"] = [mention | {"type": "Chemical"} for mention in foreign["mentions"]]
    _, [out] = run_predict(tmp_path, [foreign])
    assert [mention["spans"] for mention in out["mentions"]] == [[[4, 15]], [[29, 36]]]
    assert "inhibits" not in ready.project.schema.label_names


def test_a_backup_taken_before_migrating_keeps_the_answers(lab):
    lab.lead.member.prediction_requests.create(files=[], answer="predictions/kept.jsonl")
    released = MigrationLoader(None).project_state(("knowledge", "0001_initial")).apps
    assert needed_paths([released.get_model("knowledge.Inquiry")]) == {"predictions/kept.jsonl"}
