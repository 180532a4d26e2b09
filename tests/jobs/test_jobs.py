import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from annotator.jobs import recovery, runner
from annotator.jobs.models import HEARTBEAT_TIMEOUT, Job
from annotator.jobs.queue import cancel, enqueue, enqueue_once
from annotator.jobs.runner import run_in_foreground, run_queued
from benchmarks.support.site import PATIENCE, wait_for
from ml.errors import InputError
from tests.lab import Lab


@pytest.fixture
def queue(lab, monkeypatch):
    """Queues a job, which does `work` when a worker takes it."""
    works = {}
    monkeypatch.setattr(runner, "import_string", lambda name: lambda run: works[run.job.pk](run))

    def add(work=lambda run: None):
        job = enqueue(lab.project, "round", "Round")
        works[job.pk] = work
        return job

    return add


def fresh(job):
    return Job.objects.get(pk=job.pk)


def fall_silent(job, **fields):
    Job.objects.filter(pk=job.pk).update(
        touched=timezone.now() - 2 * HEARTBEAT_TIMEOUT, **{"process": "elsewhere:1"} | fields
    )


def fail_with(error):
    def work(run):
        raise error

    return work


def test_a_task_delivered_twice_runs_once(queue):
    runs = []
    job = queue(lambda run: runs.append(run) or {"answer": 1})
    together = threading.Barrier(2, timeout=PATIENCE)

    def deliver(job_id):
        together.wait()
        run_queued(job_id)
        connection.close()

    with ThreadPoolExecutor(2) as workers:
        list(workers.map(deliver, [job.pk, job.pk]))
    run_queued(job.pk)
    assert len(runs) == 1
    assert (fresh(job).state, fresh(job).result) == ("done", {"answer": 1})


def test_a_project_runs_one_job_at_a_time_on_a_queue(lab, queue):
    def work(run):
        run_queued(second.pk)
        return fresh(second).state

    first, second = queue(work), queue()
    lab.work()
    assert (fresh(first).result, fresh(second).state) == ("queued", "done")


def test_a_waiting_job_is_not_queued_again(lab):
    jobs = [enqueue_once(lab.project, "round", "Round", full=full) for full in (False, False, True)]
    assert jobs[0] == jobs[1] != jobs[2]


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Line 3 is bad."), "Line 3 is bad."), (KeyError(1), "KeyError: 1")]
)
def test_a_failed_job_keeps_its_error_and_the_next_one_runs(lab, queue, error, shown):
    failing, following = queue(fail_with(error)), queue()
    lab.work()
    assert (fresh(failing).state, fresh(failing).error) == ("failed", shown)
    assert fresh(following).state == "done"


def test_only_a_lead_of_its_project_cancels_a_job(lab, queue):
    job = queue(fail_with(AssertionError("it ran")))
    path = f"jobs/{job.pk}/cancel/"
    assert lab.person("first").post(path).status_code == 403
    assert lab.person("second", "viewer").post(path).status_code == 403
    assert Lab("other").lead.post(path).status_code == 404
    assert fresh(job).state == "queued"
    lab.lead.post(path)
    run_queued(job.pk)
    assert fresh(job).state == "cancelled"


def test_a_running_job_shows_its_progress_and_stops_when_cancelled(lab, queue):
    def work(run):
        run.progress("Counting", 1, 4)
        wait_for(lambda: "Counting: 25%" in lab.lead.get(f"jobs/{run.job.pk}/").text)
        cancel(run.job)
        wait_for(lambda: run.progress("Counting", 2, 4))

    job = queue(work)
    lab.work()
    assert (fresh(job).state, fresh(job).error) == ("cancelled", "")
    assert lab.lead.get(f"jobs/{job.pk}/").headers["HX-Refresh"] == "true"


def test_a_worker_that_lost_its_job_writes_nothing(lab, queue):
    writers = []

    def work(run):
        if run.job.attempt == 1:
            wait_for(lambda: fall_silent(job) or recovery.requeue_abandoned() or fresh(job).state == "queued")
            run_queued(job.pk)
        with run.writing():
            writers.append(run.job.attempt)

    job = queue(work)
    lab.work()
    assert (writers, fresh(job).state) == ([2], "done")


def test_a_stopped_worker_puts_its_job_back(queue):
    job = queue(fail_with(SystemExit()))
    with pytest.raises(SystemExit):
        run_queued(job.pk)
    assert (fresh(job).state, fresh(job).crashes) == ("queued", 0)


def test_ctrl_c_cancels_the_job_of_a_command(lab):
    with pytest.raises(KeyboardInterrupt):
        run_in_foreground(lab.project, "round", "Round", fail_with(KeyboardInterrupt()), show=False)
    assert lab.project.jobs.get().state == "cancelled"


def test_a_job_that_kills_every_worker_stops_and_says_so(queue):
    job, states = queue(), []
    for _ in range(recovery.MAX_CRASHES):
        fall_silent(job, state="running")
        recovery.requeue_abandoned()
        states.append(fresh(job).state)
    assert states == ["queued", "queued", "failed"]
    assert "died 3 times" in fresh(job).error


@pytest.mark.parametrize(("flag", "state"), [("foreground", "failed"), ("cancelling", "cancelled")])
def test_some_abandoned_jobs_are_not_run_again(queue, flag, state):
    job = queue()
    fall_silent(job, state="running", **{flag: True})
    recovery.requeue_abandoned()
    assert fresh(job).state == state


def test_a_job_whose_message_was_lost_is_found_by_a_worker_of_its_queue(queue):
    job = queue()
    fall_silent(job)
    assert recovery.overdue_jobs(["short"]) == []
    assert recovery.overdue_jobs(["training"]) == [job]


def test_a_waiting_job_says_when_its_queue_has_no_worker(lab, queue):
    path = f"jobs/{queue().pk}/"
    recovery.report_alive("one", ["short"])
    assert "No worker is running" in lab.lead.get(path).text
    recovery.report_alive("two", ["training"])
    assert "No worker is running" not in lab.lead.get(path).text
    recovery.deregister_worker("two")
    assert "No worker is running" in lab.lead.get(path).text


def test_a_silent_job_stays_with_a_process_that_is_still_there_until_it_seems_hung(queue):
    job = queue(lambda run: None)
    fall_silent(job, state=Job.State.RUNNING, process=recovery.this_process())
    recovery.requeue_abandoned()
    assert fresh(job).state == Job.State.RUNNING
    Job.objects.update(touched=timezone.now() - 2 * recovery.HUNG_TIMEOUT)
    recovery.requeue_abandoned()
    assert fresh(job).state == Job.State.QUEUED
