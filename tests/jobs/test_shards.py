"""Shards, with the helper's turns taken in this process. tests/system/test_shards.py has real workers."""

from contextlib import suppress

import pytest
from django.db.models import F
from django.utils import timezone

from annotator.jobs import shard_worker
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Fanout, Job, Shard
from annotator.jobs.pruning import prune_jobs
from annotator.jobs.queue import cancel, enqueue
from annotator.jobs.recovery import report_alive
from annotator.jobs.runner import run_queued
from annotator.jobs.shard_worker import work_on_shards
from annotator.jobs.shards import SHARDS_PER_WORKER, ShardProgress, ShardTask, sharded
from ml.errors import InputError

NUMBERS = list(range(1, 21))
SQUARES = [number**2 for number in NUMBERS]


class Scene:
    """Who did which shard, and what happens in the middle of some."""

    def __init__(self):
        self.who, self.done, self.shown, self.events = "job", [], [], {}
        self.reachable = True

    def help(self, fanout_id, queue=None, count=None):
        if not self.reachable:
            return
        self.who = "helper"
        try:
            for _ in range(2):
                work_on_shards(fanout_id, ["short", "training"])
        finally:
            self.who = "job"

    def by(self, who):
        return [number for doer, number in self.done if doer == who]


SCENE = Scene()


class Squaring(ShardTask):
    power: int

    def compute(self, given: int, progress: ShardProgress) -> int:
        SCENE.events.pop((SCENE.who, given), int)()
        progress(0.5)
        SCENE.done.append((SCENE.who, given))
        return given**self.power


def square(run):
    with sharded(run, Squaring(2), NUMBERS, SCENE.shown.append) as results:
        return list(results)


def raising(error):
    def event():
        raise error

    return event


@pytest.fixture
def scene(monkeypatch):
    SCENE.__init__()
    monkeypatch.setattr(shard_worker, "HEARTBEAT_SECONDS", 0)
    return SCENE


@pytest.fixture
def job(lab, settings):
    settings.JOB_KINDS = settings.JOB_KINDS | {"squares": JobKind(f"{__name__}.square", "short")}
    return enqueue(lab.project, "squares", "Squares")


@pytest.fixture
def helper(scene, transactional_db, monkeypatch):
    """An idle worker that gets every message twice, and at once."""
    for name in ("own", "other"):
        report_alive(name, ["short"])
    monkeypatch.setattr("annotator.jobs.shards.wake_shard_workers", scene.help)
    return scene


def finish(job):
    run_queued(job.pk)
    job.refresh_from_db()
    assert not Fanout.objects.exists()
    return job.result


def test_a_worker_that_is_alone_does_every_shard_and_writes_no_row(scene, job):
    report_alive("own", ["short"])
    rows = []
    scene.events["job", 9] = lambda: rows.append(Shard.objects.count())
    assert (finish(job), scene.by("job"), rows) == (SQUARES, NUMBERS, [0])


def test_each_shard_is_done_once_and_all_count_as_progress(helper, job):
    rows = []
    helper.events["helper", 9] = lambda: rows.append(Shard.objects.count())
    assert finish(job) == SQUARES
    assert sorted(helper.by("helper") + helper.by("job")) == NUMBERS
    assert len(helper.by("helper")) > len(NUMBERS) / 2
    assert 0 < rows[0] <= 2 * SHARDS_PER_WORKER
    assert (helper.shown, helper.shown[-1]) == (sorted(helper.shown), len(NUMBERS))


def test_a_job_whose_messages_are_all_lost_does_its_own_shards(helper, job):
    helper.reachable = False
    assert (finish(job), helper.by("job")) == (SQUARES, NUMBERS)


def test_a_silent_helper_loses_its_shard_and_its_late_result_is_dropped(helper, job):
    helper.reachable = False
    held = Shard.objects.filter(holder="killed")
    late = []

    def take_the_second():
        assert Shard.objects.filter(key__startswith="1:").update(holder="killed", touched=timezone.now())

    helper.events = {
        ("job", 1): take_the_second,
        ("job", 5): lambda: held.update(touched=timezone.now() - HEARTBEAT_TIMEOUT),
        ("job", 2): lambda: late.append(held.update(result=b"\0")),
    }
    assert (finish(job), helper.by("job")[:6], late) == (SQUARES, [1, 3, 4, 5, 2, 6], [0])


def test_a_shard_that_fails_everywhere_fails_its_job_with_its_error(helper, job):
    helper.events = {(who, 3): raising(InputError("Three is too many.")) for who in ("helper", "job")}
    finish(job)
    assert (job.state, job.error) == ("failed", "Three is too many.")


def test_a_fault_of_the_helper_alone_costs_the_job_nothing(helper, job, caplog):
    helper.events["helper", 3] = raising(MemoryError("this machine is small"))
    assert finish(job) == SQUARES
    assert 3 in helper.by("job")
    assert "this machine is small" in caplog.text


def test_cancelling_stops_a_helper_in_mid_shard(helper, job):
    helper.events["helper", 3] = lambda: cancel(job)
    finish(job)
    assert (job.state, helper.done) == ("cancelled", [("helper", 1), ("helper", 2)])


def test_a_helper_drops_its_shard_for_a_round(helper, job):
    helper.events["helper", 3] = lambda: enqueue(job.project, "round", "Round")
    assert (finish(job), helper.by("helper")) == (SQUARES, [1, 2])


@pytest.mark.parametrize("then", ["goes on", "is cancelled"])
def test_a_job_that_starts_again_keeps_its_finished_shards(scene, job, monkeypatch, then):
    monkeypatch.setattr(Squaring, "keep_results", True)
    scene.events["job", 8] = raising(SystemExit)
    with suppress(SystemExit):
        run_queued(job.pk)
    prune_jobs()
    assert Shard.objects.exclude(result=None).count() == 7
    if then == "goes on":
        assert (finish(job), scene.by("job")) == (SQUARES, NUMBERS)
    else:
        cancel(job)
        prune_jobs()
        assert not Shard.objects.exists()


def test_a_run_that_has_lost_its_job_leaves_the_shards_to_the_next(helper, job, monkeypatch):
    monkeypatch.setattr(Squaring, "keep_results", True)
    helper.events["helper", 8] = lambda: Job.objects.update(state="queued", attempt=F("attempt") + 1)
    run_queued(job.pk)
    assert finish(job) == SQUARES
    assert sorted(number for _, number in helper.done) == NUMBERS
