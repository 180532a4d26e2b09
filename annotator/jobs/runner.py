"""Taking a job and seeing it to its end, in a worker or in a command."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from tqdm import tqdm

from annotator.jobs.context import HEARTBEAT_SECONDS, JobContext, JobStopped, ProgressDisplay
from annotator.jobs.database_retry import CONNECTION_ERRORS, is_transient, retry_on_outage
from annotator.jobs.models import Job
from annotator.jobs.queue import create_job
from annotator.jobs.recovery import requeue_abandoned, this_process
from annotator.jobs.wake import wake_worker
from annotator.projects.models import Project
from ml.errors import InputError

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A job can itself be why the database drops its connection, so even that is not forgiven for ever.
MAX_ATTEMPTS = 10


def run_queued(job_id: int) -> None:
    """Does nothing if the job is taken or over, so a message may arrive any number of times."""
    try:
        job = _take(job_id)
    except CONNECTION_ERRORS:
        # It may have been taken, and only the answer lost. A worker is woken again for any job that is queued.
        taken = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, process=this_process())
        retry_on_outage(lambda: _put_back(taken))
        return
    if job is None:
        return
    run = JobContext(job)
    try:
        _execute_logged(run)
        for thread in run.side_threads:
            thread.join()
    except BaseException:
        # The worker is being stopped, and a thread gets no signal with which to put its own job back.
        if run.side_threads:
            with suppress(Error):
                _put_back(Job.objects.filter(state=Job.State.RUNNING, process=this_process(), foreground=False))
        raise


def _execute_logged(run: JobContext) -> None:
    job = run.job
    name, began = f"{job.project.slug}: job {job.pk}, {job.title!r},", time.monotonic()
    logger.info("%s started.", name)
    try:
        _execute(run, _work)
    except InputError as error:
        logger.warning("%s did not finish, after %.1f s. %s", name, time.monotonic() - began, error)
    except Exception:
        logger.exception("%s failed after %.1f s.", name, time.monotonic() - began)
    else:
        logger.info("%s was done in %.1f s.", name, time.monotonic() - began)


@contextmanager
def run_other_jobs_meanwhile(run: JobContext) -> Iterator[None]:
    """Around a wait for another server. Meanwhile a thread does other projects' jobs from the same queue."""
    ended = threading.Event()
    if not run.job.foreground:
        thread = threading.Thread(target=_run_others, args=(run.job.queue, ended), daemon=True)
        run.side_threads.append(thread)
        thread.start()
    try:
        yield
    finally:
        ended.set()


def _run_others(queue: str, ended: threading.Event) -> None:
    jobs = Job.objects.filter(queue=queue)
    busy = jobs.filter(state=Job.State.RUNNING).values("project")
    while not ended.wait(HEARTBEAT_SECONDS):
        try:
            if job := jobs.filter(state=Job.State.QUEUED).exclude(project__in=busy).order_by("pk").first():
                run_queued(job.pk)
        except Error:
            # The database is away, which the waiting job's heartbeat reports.
            connection.close()
    connection.close()


def _work(run: JobContext) -> object:
    # Within the run, since importing torch can be slow, or fail.
    return import_string(settings.JOB_KINDS[run.job.kind].function)(run)


def run_in_foreground(
    project: Project, kind: str, title: str, work: Callable[[JobContext], T], *, show: bool = True
) -> T:
    """Runs a job in this process, after the project's running job on the same queue, if there is one."""
    with progress_bar() if show else nullcontext() as display:
        while True:
            with suppress(IntegrityError), transaction.atomic():
                job = create_job(
                    project,
                    kind,
                    title,
                    state=Job.State.RUNNING,
                    foreground=True,
                    process=this_process(),
                    started=timezone.now(),
                )
                break
            if display:
                display("Waiting for the project's running job", None)
            requeue_abandoned()
            time.sleep(1)
        return _execute(JobContext(job, display), work)


def _take(job_id: int) -> Job | None:
    now = timezone.now()
    # The constraint refuses a second running job on the project's queue; the first wakes this one when it ends.
    with suppress(IntegrityError), transaction.atomic():
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if queued.update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, started=now, touched=now, process=this_process()
        ):
            return Job.objects.select_related("project").get(pk=job_id)
    return None


def _execute(run: JobContext, work: Callable[[JobContext], T]) -> T:
    try:
        with run.heartbeat():
            result = work(run)
        _end(run, Job.State.DONE, result=msgspec.to_builtins(result))
    except JobStopped:
        _end(run, Job.State.CANCELLED)
        raise InputError("It was cancelled.") from None
    except Exception as error:
        if is_transient(error) and not run.job.foreground and run.job.attempt < MAX_ATTEMPTS:
            run.retry(lambda: _put_back(run.row))
            raise InputError("The database was away, so it is queued again.") from None
        message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        # A database stores neither a null nor half a surrogate pair.
        _end(run, Job.State.FAILED, error=message.replace("\0", "").encode(errors="replace").decode())
        raise
    except BaseException:
        # Ctrl-C, or the worker is being stopped. Neither waits for the database: the job's silence will tell.
        with suppress(Error):
            if run.job.foreground:
                _close(run, Job.State.CANCELLED)
            else:
                _put_back(run.row)
        raise
    return result


def _put_back(row: QuerySet[Job]) -> None:
    row.filter(cancelling=True).update(state=Job.State.CANCELLED, finished=timezone.now())
    row.update(state=Job.State.QUEUED, stage="", fraction=None)


def _end(run: JobContext, state: Job.State, **outcome: Any) -> None:
    run.retry(lambda: _close(run, state, **outcome))


def _close(run: JobContext, state: Job.State, **outcome: Any) -> None:
    run.row.update(state=state, finished=timezone.now(), **outcome)
    if following := run.project.jobs.filter(queue=run.job.queue, state=Job.State.QUEUED).order_by("pk").first():
        transaction.on_commit(lambda: wake_worker(following))


@contextmanager
def progress_bar() -> Iterator[ProgressDisplay]:
    # In a log file, a line for each stage; on a terminal, a bar.
    with tqdm(total=1, bar_format="{desc} {percentage:3.0f}% {bar:30} {elapsed}", leave=False, disable=None) as bar:
        last = ""

        def display(stage: str, fraction: float | None) -> None:
            nonlocal last
            if not bar.disable:
                bar.set_description_str(stage, refresh=stage != last)
                bar.update((fraction or 0) - bar.n)
            elif stage != last:
                print(stage, file=sys.stderr)
            last = stage

        yield display


@contextmanager
def command_progress() -> Iterator[Callable[[str, float, float], None]]:
    """Like `Run.progress`, for a command's work that belongs to no project."""
    with progress_bar() as display:
        yield lambda stage, done, total: display(stage, min(done / total, 1) if total else None)
