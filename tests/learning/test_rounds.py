import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from annotator.corpus.models import Split, State
from annotator.curation.queue.batches import batch_progress, request_round
from annotator.jobs.queue import cancel
from annotator.jobs.runner import run_queued
from benchmarks.support.site import PATIENCE
from models_app.learning import rounds
from tests.lab import Lab


def round_states(lab):
    return list(lab.project.jobs.filter(kind="round").order_by("pk").values_list("state", flat=True))


def versions(lab):
    return list(lab.project.versions.order_by("number").values_list("number", "active", "sentences"))


@pytest.fixture
def after(monkeypatch):
    """Calls `then` with the arguments of a step of each round, when that step is over."""

    def hook(name, then, module=rounds):
        step = getattr(module, name)

        def hooked(*arguments, **options):
            result = step(*arguments, **options)
            then(*arguments)
            return result

        monkeypatch.setattr(module, name, hooked)

    return hook


def test_with_no_model_sentences_come_in_their_random_order(lab):
    lab.fill(30)
    expected = list(lab.sentences.order_by("rank").values_list("pk", flat=True)[:24])
    assert lab.lead.label(24) == expected
    assert round_states(lab) == []
    assert "No model yet" in lab.lead.get("model/").text
    assert lab.lead.api("GET", "models/").json()["results"] == []


def test_the_next_batch_follows_the_new_model(trained):
    assert versions(trained) == [(1, True, 25)]
    ranked = list(trained.project.rankings.get().ranks.order_by("position").values_list("sentence", flat=True))
    assert set(ranked) == set(trained.sentences.filter(state=State.OPEN).values_list("pk", flat=True))
    assert trained.lead.label(10) == ranked[:10]


def test_a_first_batch_may_have_no_positive(lab):
    lab.fill(30)
    lab.lead.label(25, "no-relation")
    lab.work()
    assert versions(lab) == [(1, True, 25)]
    assert "in use" in lab.lead.get("model/").text
    assert lab.lead.next()


def test_a_last_batch_of_seven_starts_a_round(lab):
    lab.fill(32)
    lab.lead.label(25)
    lab.work()
    assert len(lab.lead.label(25)) == 7
    lab.work()
    assert versions(lab) == [(1, False, 25), (2, True, 32)]
    assert lab.project.versions.get(number=2).continued_from.number == 1
    assert lab.lead.next() is None


def test_two_25th_submissions_at_once_start_one_round(lab):
    lab.fill(30)
    lab.lead.label(24)
    people = [lab.person("first"), lab.person("second")]
    together = threading.Barrier(2, timeout=PATIENCE)

    def submit(person):
        sentence = person.next()
        together.wait()
        response = person.submit(sentence, (1, 2, "anatomical"))
        connection.close()
        return response.status_code

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(submit, people)) == [200, 200]
    assert round_states(lab) == ["queued"]
    lab.work()
    assert versions(lab) == [(1, True, 26)]


def test_batches_that_end_during_a_round_lead_to_one_further_round(lab, after):
    lab.configure(batch_size=5)
    lab.fill(30)
    lab.lead.label(5)
    after("train", lambda *_: versions(lab) or lab.lead.label(15))
    lab.work()
    assert round_states(lab) == ["done", "done"]
    assert versions(lab) == [(1, False, 5), (2, True, 20)]


def test_test_sentences_reach_neither_training_nor_the_threshold_nor_the_ranking(lab, after):
    lab.fill(40)
    done = lab.lead.label(30)
    unlabelled = list(lab.sentences.filter(state=State.OPEN).values_list("pk", flat=True))
    lab.sentences.filter(pk__in=done[:6] + unlabelled[:4]).update(split=Split.TEST)
    lab.sentences.filter(pk__in=done[6:10]).update(split=Split.VALIDATION)
    seen = []
    after("train", lambda *given: seen.extend({example.id for example in each} for each in given[:2]))
    lab.work()
    assert seen == [set(done[10:]), set(done[6:10])]
    assert lab.project.versions.get().test["sentences"] == 6
    assert set(lab.project.rankings.values_list("ranks__sentence", flat=True)) == set(unlabelled[4:])


def test_a_round_that_published_before_its_worker_died_is_not_applied_twice(trained):
    job = trained.project.jobs.get(kind="round")
    run_queued(job.pk)
    trained.project.jobs.filter(pk=job.pk).update(state="queued")
    trained.work()
    assert (round_states(trained), versions(trained)) == (["done"], [(1, True, 25)])


def test_a_round_cancelled_at_its_last_step_leaves_the_old_model_and_no_file(trained, after):
    job = request_round(trained.project)
    after("store_pipeline", lambda *_: cancel(job), rounds.storage)
    trained.work()
    assert (round_states(trained), versions(trained)) == (["done", "cancelled"], [(1, True, 25)])
    assert batch_progress(trained.project)["model"] == 1
    assert len(default_storage.listdir(f"models/{trained.project.pk}")[1]) == 1


def test_a_damaged_model_leads_to_a_full_training(trained, caplog):
    with default_storage.open(trained.project.versions.get().file, "r+b") as file:
        file.seek(file.size // 2)
        file.write(b"damage")
    trained.lead.post("model/train/")
    trained.work()
    assert trained.project.versions.get(number=2).continued_from is None
    assert "version 1 is damaged" in caplog.text


def test_a_round_with_no_labels_only_ranks_the_pool(lab):
    lab.fill(5)
    lab.lead.post("model/train/")
    lab.work()
    assert "No model yet" in lab.lead.get("model/").text
    assert lab.project.rankings.get().ranks.count() == 5


def test_members_see_the_versions_and_only_a_lead_starts_a_round(trained, electra):
    for role in ("curator", "viewer"):
        person = trained.person(role, role)
        [version] = person.api("GET", "models/").json()["results"]
        assert (version["version"], version["encoder"], version["active"]) == (1, str(electra), True)
        assert person.post("model/train/").status_code == 403
    outsider = Lab("other").lead.client
    assert outsider.get("/api/projects/lab/models/").status_code == 404
    assert outsider.get("/projects/lab/model/").status_code == 404
    outsider.logout()
    assert outsider.get("/api/projects/lab/models/").status_code == 401
