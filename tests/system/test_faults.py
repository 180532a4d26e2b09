import pytest

from benchmarks.support.servers import REDIS, Redis
from tests.lab import pool_lines, relations
from tests.system.people import PAGES, POOL, jsonl, open_project

NO_WORKER = "No worker is running"


def labelled_lines(count):
    return [each | {"relations": relations((1, 2, "anatomical"))} for each in pool_lines(count, start=1000)]


def wait_until_training(site, lead):
    site.wait_for(lambda: "Training: " in lead.get(f"{PAGES}model/").text)


def test_a_round_outlives_a_killed_worker_and_a_restart(site, electra):
    lead = open_project(site.start(), electra, pool_lines(POOL))
    lead.label(25)
    site.wait_for(lead.versions)
    # Enough for the next training to last through several heartbeats.
    (site.folder / "labelled.jsonl").write_text(jsonl(labelled_lines(400)))
    site.run("import_corpus", "lab", "labelled.jsonl", "--annotator", "first")
    lead.request("POST", f"{PAGES}model/train/", data={"full": ""})

    wait_until_training(site, lead)
    [worker] = [each for each in site.processes() if "training" in each.cmdline()]
    worker.kill()
    lead.label(2)
    assert (lead.versions(), lead.serving()) == ([(1, True)], 1)

    site.wait_for(lambda: "Training: " not in lead.get(f"{PAGES}model/").text)
    wait_until_training(site, lead)
    assert site.stop() == 0
    assert site.processes() == []

    # A worker could take the job before the page is read.
    site.start("--no-worker")
    assert "Waiting to start" in lead.get(f"{PAGES}model/").text
    assert site.stop() == 0
    site.start()
    site.wait_for(lambda: lead.serving() == 2)
    assert lead.versions() == [(2, True), (1, False)]
    assert "Traceback" not in site.log


def test_with_no_worker_labelling_goes_on_and_the_round_waits_for_one(site, electra):
    lead = open_project(site.start("--no-worker"), electra, pool_lines(POOL))
    lead.label(27)
    assert len(site.processes()) == 1
    assert NO_WORKER in lead.get(f"{PAGES}model/").text
    assert lead.versions() == []

    worker = site.spawn("worker")
    site.wait_for(lambda: NO_WORKER not in lead.get(f"{PAGES}model/").text)
    assert site.wait_for(lead.versions) == [(1, True)]
    worker.terminate()
    assert worker.wait() == 0


@pytest.mark.skipif(not REDIS, reason="Redis is not installed")
def test_a_job_that_is_queued_while_redis_is_down_runs_when_it_is_back(site):
    broker = Redis()
    site.env["CELERY_BROKER_URL"] = broker.url
    lead = open_project(site.start())
    assert NO_WORKER in lead.upload(pool_lines(3)).text
    site.wait_for(lambda: "The broker did not take job" in site.log)
    assert site.stop() == 0

    site.start()
    with broker:
        site.wait_for(lambda: lead.api("POST", "claims/")["sentences"])
        assert site.stop() == 0
