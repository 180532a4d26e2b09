"""The faults that a drill cannot time: each is placed by hand, in this process, on a real database."""

import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.utils import timezone

from annotator.exchange.imports import pipeline, uploads
from annotator.jobs import database_retry, recovery, runner
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job
from annotator.jobs.queue import cancel, enqueue
from benchmarks.support.site import PATIENCE, wait_for
from ml.errors import InputError
from models_app.causal import training
from models_app.causal.models import TrainedModel
from models_app.causal.training_gold import TrainingGold
from models_app.learning.models import ModelVersion
from models_app.learning.storage import load_pipeline, store_zip
from tests.backup.support import all_files

LOST = OperationalError("server closed the connection unexpectedly")


@pytest.fixture
def play(lab, monkeypatch):
    """Has a worker do a job of this work until it ends, and returns its row."""
    monkeypatch.setattr(database_retry, "RETRY_SECONDS", 0)

    def played(work):
        monkeypatch.setattr(runner, "import_string", lambda name: work)
        job = enqueue(lab.project, "round", "Round")
        lab.work()
        return Job.objects.get(pk=job.pk)

    return played


def test_a_job_that_always_loses_the_database_stops_in_the_end(play):
    job = play(mock.Mock(side_effect=LOST))
    assert (job.state, job.attempt, job.error) == ("failed", runner.MAX_ATTEMPTS, f"OperationalError: {LOST}")


@pytest.mark.parametrize(
    ("module", "step"), [(pipeline, "_batch_sentences"), (uploads, "totals")], ids=["midway", "at the end"]
)
def test_an_import_that_loses_the_database_does_not_lose_its_upload(lab, monkeypatch, settings, tmp_path, module, step):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr(module, step, mock.Mock(wraps=getattr(module, step), side_effect=[LOST, mock.DEFAULT]))
    brat = {
        "a.ann": b"T1\tstructure 0 5\tVagus\nT2\tstructure 15 20\theart\nR1\tanatomical Arg1:T1 Arg2:T2\n",
        "a.txt": b"Vagus supplies heart.",
    }
    lab.lead.client.post("/api/projects/lab/imports/", {"files": [SimpleUploadedFile(*each) for each in brat.items()]})
    lab.work()
    job = lab.project.jobs.get(kind="import")
    assert (job.state, job.attempt, job.error) == ("done", 2, "")
    assert (job.result["errors"], job.result["sentences"], lab.sentences.count(), all_files()) == ([], 1, 1, {})


def test_a_faulty_query_is_not_tried_again(play):
    job = play(lambda run: connection.cursor().execute("SELECT * FROM absent"))
    assert (job.state, job.attempt) == ("failed", 1)


def test_a_cancelled_job_that_loses_the_database_is_not_started_again(play):
    def work(run):
        cancel(run.job)
        raise LOST

    job = play(work)
    assert (job.state, job.attempt) == ("cancelled", 1)


def test_a_job_that_was_taken_but_whose_answer_was_lost_is_put_back(play, monkeypatch):
    def take(job_id, real=runner._take):
        job = real(job_id)
        if job.attempt == 1:
            raise LOST
        return job

    monkeypatch.setattr(runner, "_take", take)
    assert play(lambda run: run.job.attempt).result == 2


@pytest.mark.parametrize(
    "work", [lambda run: object(), mock.Mock(side_effect=InputError("In \udcff\0.txt"))], ids=["result", "error"]
)
def test_an_outcome_that_cannot_be_stored_still_ends_the_job(play, work):
    job = play(work)
    assert (job.state, bool(job.error)) == ("failed", True)


def test_a_job_whose_code_cannot_be_loaded_fails(lab, settings):
    settings.JOB_KINDS = {"round": JobKind("absent.run", "training")}
    enqueue(lab.project, "round", "Round")
    lab.work()
    assert "No module named 'absent'" in lab.project.jobs.get(state="failed").error


def test_a_worker_that_is_stopped_in_an_outage_does_stop(play, monkeypatch):
    monkeypatch.setattr(runner, "_requeue", mock.Mock(side_effect=LOST))
    with pytest.raises(SystemExit):
        play(mock.Mock(side_effect=SystemExit))


@pytest.mark.team
def test_a_long_job_goes_on_after_its_connections_were_dropped(play, caplog):
    def drop():
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        connection.cursor().execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        connection.close()

    def work(run):
        run.progress("Training")
        wait_for(run.row.filter(stage="Training").exists)
        with ThreadPoolExecutor(1) as administrator:
            administrator.submit(drop).result()
        wait_for(lambda: run.progress("Training") or "waits for the database" in caplog.text)
        with run.writing():
            return "whole"

    job = play(work)
    assert (job.result, job.attempt) == ("whole", 1)


@pytest.mark.parametrize("outage", ["refusing", "hanging"])
def test_a_job_on_another_machine_is_not_taken_for_dead_just_after_an_outage(lab, monkeypatch, outage):
    clock, watch, silence = SimpleNamespace(now=0), recovery.AbandonedJobMonitor(), HEARTBEAT_TIMEOUT.total_seconds()
    monkeypatch.setattr(recovery, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def pass_time():
        clock.now += silence

    watch.check(list)
    enqueue(lab.project, "round", "Round")
    Job.objects.update(state="running", process="elsewhere:1", touched=timezone.now() - 2 * HEARTBEAT_TIMEOUT)
    if outage == "refusing":
        with pytest.raises(OperationalError):
            watch.check(mock.Mock(side_effect=LOST))
        pass_time()
    watch.check(pass_time if outage == "hanging" else list)
    assert Job.objects.get().state == "running"
    pass_time()
    watch.check(list)
    assert Job.objects.get().state == "queued"


@pytest.mark.parametrize(("offset", "value"), [(8, 1), (10, 8), (10, 12), (10, 99)])
def test_a_model_with_a_damaged_zip_header_is_called_damaged(offset, value):
    """One byte says that it is encrypted, or compressed in one way or another."""

    def pack(file):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("pipeline.json", "~" * 100)
        file.seek(0)
        file.seek(file.read().index(b"PK\1\2") + offset)
        file.write(bytes([value]))

    with pytest.raises(InputError, match="version 1 is damaged"):
        load_pipeline(ModelVersion(number=1, file=store_zip("damaged", pack)))


def test_causal_trainings_in_two_homes_keep_each_others_model(transactional_db, settings, tmp_path, monkeypatch):
    model = SimpleNamespace(card={}, save=lambda file: file.write(b"model"))
    monkeypatch.setattr("ml.causal.training.pipeline.train", lambda *given, **options: model)
    no_further = threading.Event()

    def second():
        try:
            training.train_model(
                tmp_path, TrainingGold(), "", lambda stage, *_: "Waiting" in stage and no_further.set()
            )
        finally:
            no_further.set()
            connection.close()

    def store(model, real=training.store_model):
        file = real(model)
        if tmp_path != settings.HOME:
            # The first has a file, and no row yet.
            settings.HOME = tmp_path
            elsewhere.submit(second)
            assert no_further.wait(PATIENCE)
        return file

    monkeypatch.setattr(training, "store_model", store)
    with ThreadPoolExecutor(1) as elsewhere:
        training.train_model(tmp_path, TrainingGold(), "", lambda *_: None)
    assert [default_storage.exists(each.file) for each in TrainedModel.objects.all()] == [True, True]
