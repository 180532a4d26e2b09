"""Fault drills: real processes are killed and starved while curators work. They share one site, in any order."""

from functools import partial

import kombu
import pytest

from annotator.config.celery import run_job
from annotator.jobs.recovery import MAX_CRASHES
from benchmarks.support.servers import INITDB, REDIS, Postgres, Redis, kill_family
from benchmarks.support.site import Site
from tests.system.drills.crowd import Crowd
from tests.system.drills.team import Team
from tests.system.people import PAGES

pytestmark = pytest.mark.skipif(not (INITDB and REDIS), reason="PostgreSQL or Redis is not installed")


@pytest.fixture(scope="module")
def shared_team(tmp_path_factory, electra):
    with (
        Postgres() as postgres,
        Redis() as broker,
        Site(tmp_path_factory.mktemp("drills"), postgres=postgres.url) as site,
    ):
        yield Team(site, postgres, broker, electra)
        # Stopping in good order would wait for idle connections.
        kill_family(site.server)


@pytest.fixture
def team(shared_team):
    # Or else each later drill would wait minutes to fail.
    assert shared_team.sound, "An earlier drill left the site broken."
    shared_team.sound, earlier = False, len(shared_team.site.log)
    yield shared_team
    shared_team.mend()
    # pytest shows this when the test has failed.
    print(shared_team.site.log[earlier:])
    shared_team.site.wait_for(lambda: not shared_team.sql("SELECT 1 FROM jobs_job WHERE finished IS NULL"))
    shared_team.sound = True


@pytest.fixture(autouse=True)
def crowd(team):
    """Each drill ends by comparing what the curators were told with what the database holds."""
    with Crowd(team) as curators:
        yield curators
    curators.audit()


@pytest.fixture
def model(team):
    """The version that serves."""
    if not team.lead.versions():
        assert team.train()["state"] == "done"
    return team.lead.serving()


def test_the_web_server_is_killed(team, crowd):
    with crowd.cut_off():
        kill_family(team.site.server)
    team.start_web()


@pytest.mark.parametrize("point", ["writing", "ending"])
def test_a_worker_is_killed_in_an_import(team, crowd, point):
    job = team.import_held_at(point)
    with crowd.in_a_rush():
        kill_family(team.short_worker)
    team.mend()
    team.expect_imported(job, attempts=2)


# A worker that has reconnected once is not in the state that it started in.
@pytest.mark.parametrize("time", ["first", "second"])
def test_redis_is_killed_with_a_message_in_it(team, crowd, time):
    running = team.import_held_at("writing")
    waiting = team.start_import()
    with crowd.in_a_rush():
        team.broker.kill()
    unsent = team.start_import()
    team.site.wait_for(lambda: f"The broker did not take job {unsent}" in team.site.log)
    # The worst moment: the worker has failed to acknowledge its message, and never sees Redis away again.
    team.arrange("hold-unacknowledged")
    team.release("hold-writing")
    team.expect_imported(running, attempts=1)
    team.wait_until_held("unacknowledged")
    team.broker.start()
    team.release()
    for job in (waiting, unsent):
        team.expect_imported(job, attempts=1)
    assert team.short_worker.poll() is None


@pytest.mark.parametrize("point", ["writing", "ending"])
def test_postgres_is_killed_in_an_import(team, crowd, point):
    job, earlier = team.import_held_at(point), len(team.site.log)
    with crowd.cut_off(losing_claims=True):
        team.postgres.kill()
    assert team.site.get("/healthz").status_code == 503
    team.release()
    team.site.wait_for(lambda: "A job waits for the database" in team.site.log[earlier:])
    team.postgres.start()
    # One whose work was done is not started again.
    team.expect_imported(job, attempts=1 if point == "ending" else 2)
    assert team.sql("SELECT crashes FROM jobs_job WHERE id = %s", job) == [(0,)]
    assert (team.short_worker.poll(), team.training_worker.poll()) == (None, None)
    assert "Traceback" not in team.site.log[earlier:]


def test_a_task_is_delivered_again_while_it_runs_and_after(team):
    def deliver(job):
        """Until a worker is through with one: a busy worker may hold a message back."""
        earlier = team.deliveries(job)
        with kombu.Connection(team.broker.url) as connection:
            send = partial(run_job.apply_async, (job,), queue="short", connection=connection)
            team.site.wait_for(lambda: send() and team.deliveries(job) > earlier)

    job = team.import_held_at("writing")
    second = team.site.add_worker("short")
    deliver(job)
    team.release()
    team.expect_imported(job, attempts=1)
    deliver(job)
    team.expect_imported(job, attempts=1)
    kill_family(second)


@pytest.mark.parametrize(
    ("fault", "attempts", "error"),
    [
        ("raising", 1, "RuntimeError: It always fails."),
        ("deadly", MAX_CRASHES, f"The worker died {MAX_CRASHES} times"),
    ],
)
def test_a_job_that_always_fails_stops_and_shows_its_error(team, fault, attempts, error):
    job = team.start_import(fault)
    team.site.wait_for(lambda: team.mend() or not team.job(job)["active"])
    assert team.sql("SELECT state, attempt FROM jobs_job WHERE id = %s", job) == [("failed", attempts)]
    for page in ("/jobs/", f"{PAGES}imports/"):
        assert error in team.lead.get(page).text, page
    team.expect_imported(team.start_import(), attempts=1)


@pytest.mark.parametrize("point", ["packing", "storing"])
def test_the_disk_fills_while_a_model_is_saved(team, model, point):
    versions, files = team.lead.versions(), team.model_files()
    team.arrange(f"full-{point}")
    assert team.train()["state"] == "failed"
    page = team.lead.get(f"{PAGES}model/").text
    assert "The model could not be saved" in page
    assert "File too large" in page
    assert (team.lead.versions(), team.lead.serving(), team.model_files()) == (versions, model, files)
    assert list(team.temporary.glob("tmp*")) == []

    team.release()
    assert team.train()["state"] == "done"
    assert team.continued_from(team.lead.serving()) == model


def test_the_model_that_a_round_starts_from_is_corrupt(team, model):
    [(name,)] = team.sql("SELECT file FROM learning_modelversion WHERE active")
    with (team.storage / name).open("r+b") as file:
        file.seek((team.storage / name).stat().st_size // 2)
        file.write(b"damage")
    assert team.lead.serving() == model
    assert team.train()["state"] == "done"
    assert f"version {model} is damaged" in team.site.log
    assert (team.lead.serving(), team.continued_from(model + 1)) == (model + 1, None)
