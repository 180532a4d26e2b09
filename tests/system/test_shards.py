"""Sharded jobs on real workers, each in a home of its own."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from annotator.projects import schemas
from benchmarks.shards import run_jobs, write_inputs
from ml.markup import Example, Markup, Mention
from ml.nn.encoders import load_encoder
from ml.pipeline import Pipeline
from ml.relations.model import RelationModel
from tests.causal.tiny import THINGS, tiny_model

SIZES = {"scoring": 1100, "extraction": 1100}
PAIR = Markup((Mention("m1", ((4, 15),)), Mention("m2", ((29, 36),))))
POOL = [Example(f"The vagus nerve supplies the stomach of rat {n}.", PAIR) for n in range(50)]
FILLER = "We recorded the age of all who came to the clinic in the first of those years, and then in the year after it"
ABSTRACTS = [
    [
        f"Smoking causes {thing}.",
        f"The vagus nerve supplies the stomach in {thing}.",
        *[f"{FILLER}, {n}." for n in range(9)],
    ]
    for thing in THINGS
]
HELD = "SELECT process FROM jobs_job, jobs_shard WHERE state = 'running' AND holder != '' AND jobs_shard.result IS NULL"


@pytest.fixture
def inputs(site, electra):
    site.start_team(workers=1, web_processes=1)
    storage, schema = site.folder / "storage", schemas.template("connectivity")
    Pipeline(schema, [], RelationModel.untrained(load_encoder(str(electra)), schema)).save(storage / "relations.zip")
    tiny_model().save(storage / "causal.zip")
    return write_inputs(site.folder / "inputs", SIZES, POOL, ABSTRACTS)


def extract_and_kill_the_helper(site, inputs):
    """None if the job was over before its helper was seen with a shard."""
    with ThreadPoolExecutor(1) as thread, psycopg.connect(site.env["DATABASE_URL"], autocommit=True) as database:
        job = thread.submit(run_jobs, site, inputs, ["extraction"], workers=2)
        owner = site.wait_for(lambda: job.done() or database.execute(HELD).fetchone())
        if owner is not True:
            next(worker for worker in site.workers if not owner[0].endswith(f":{worker.pid}")).kill()
        outcome = job.result()["extraction"]
    return None if owner is True else outcome


@pytest.mark.team
def test_two_workers_give_the_result_of_one_even_if_one_is_killed(site, inputs):
    alone = run_jobs(site, inputs, SIZES, workers=1)
    assert all(each["rows"] > 100 and not each["helped"] for each in alone.values())

    site.add_worker()
    # A worker that has yet to load its models may come too late to help with jobs as small as these.
    left = list(SIZES)
    for _ in range(5):
        both = run_jobs(site, inputs, left, workers=2)
        assert all(both[name]["digest"] == alone[name]["digest"] for name in left)
        if not (left := [name for name in left if not both[name]["helped"]]):
            break
    assert not left

    assert site.wait_for(lambda: extract_and_kill_the_helper(site, inputs))["digest"] == alone["extraction"]["digest"]
    assert "Traceback" not in site.log
