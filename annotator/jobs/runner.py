"""Running a job and recording how it ended, in a worker (`run_queued`) or in a command (`run_in_foreground`)."""

import logging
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

from annotator.jobs.context import HEARTBEAT_SECONDS, JobContext, JobStopped
from annotator.jobs.database_retry import CONNECTION_ERRORS, is_transient, retry_on_outage
from annotator.jobs.models import Job
from annotator.jobs.progress_bar import progress_bar
from annotator.jobs.queue import create_job
from annotator.jobs.recovery import requeue_abandoned, this_process
from annotator.jobs.wake import wake_worker
from annotator.projects.models import Project
from ml.errors import InputError

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A job that loses its database connection is queued again. The job may itself be the cause, so there is a limit.
MAX_ATTEMPTS = 10


def run_queued(job_id: int) -> None:
    """Does nothing if the job has been taken or has ended, so the same message may arrive any number of times."""
    try:
        job = _take(job_id)
    except CONNECTION_ERRORS:
        # The update may have been committed, and only the reply lost. A queued job's message is sent again later.
        taken = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, process=this_process())
        retry_on_outage(lambda: _requeue(taken))
        return
    if job is None:
        return
    context = JobContext(job)
    try:
        _execute_logged(context)
        for thread in context.side_threads:
            thread.join()
    except BaseException:
        # The worker is being stopped. Only the main thread gets the signal, so it requeues the other threads' jobs too.
        if context.side_threads:
            with suppress(Error):
                _requeue(Job.objects.filter(state=Job.State.RUNNING, process=this_process(), foreground=False))
        raise


def _execute_logged(context: JobContext) -> None:
    job = context.job
    name, began = f"{job.project.slug}: job {job.pk}, {job.title!r},", time.monotonic()
    logger.info("%s started.", name)
    try:
        _execute(context, _call_job_function)
    except InputError as error:
        logger.warning("%s did not finish, after %.1f s. %s", name, time.monotonic() - began, error)
    except Exception:
        logger.exception("%s failed after %.1f s.", name, time.monotonic() - began)
    else:
        logger.info("%s was done in %.1f s.", name, time.monotonic() - began)


@contextmanager
def run_other_jobs_meanwhile(context: JobContext) -> Iterator[None]:
    """Use it around a long wait for another server. A thread then runs other projects' jobs from the same queue."""
    ended = threading.Event()
    if not context.job.foreground:
        thread = threading.Thread(target=_run_others, args=(context.job.queue, ended), daemon=True)
        context.side_threads.append(thread)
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
            # The database is down. The waiting job's heartbeat logs that.
            connection.close()
    connection.close()


def _call_job_function(context: JobContext) -> object:
    # Imported once the job is running: importing torch can be slow or fail, and that should show on the job.
    return import_string(settings.JOB_KINDS[context.job.kind].function)(context)


def run_in_foreground(
    project: Project, kind: str, title: str, function: Callable[[JobContext], T], *, show: bool = True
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
        return _execute(JobContext(job, display), function)


def _take(job_id: int) -> Job | None:
    now = timezone.now()
    # A constraint allows one running job per project and queue. When that job ends, it wakes a worker for this one.
    with suppress(IntegrityError), transaction.atomic():
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        if queued.update(
            state=Job.State.RUNNING, attempt=F("attempt") + 1, started=now, touched=now, process=this_process()
        ):
            return Job.objects.select_related("project").get(pk=job_id)
    return None


def _execute(context: JobContext, function: Callable[[JobContext], T]) -> T:
    try:
        with context.heartbeat():
            result = function(context)
        _finish_with_retry(context, Job.State.DONE, result=msgspec.to_builtins(result))
    except JobStopped:
        _finish_with_retry(context, Job.State.CANCELLED)
        raise InputError("It was cancelled.") from None
    except Exception as error:
        if is_transient(error) and not context.job.foreground and context.job.attempt < MAX_ATTEMPTS:
            context.retry(lambda: _requeue(context.row))
            raise InputError("The database was away, so it is queued again.") from None
        message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        # A database can store neither a null character nor half a surrogate pair.
        _finish_with_retry(context, Job.State.FAILED, error=message.replace("\0", "").encode(errors="replace").decode())
        raise
    except BaseException:
        # Ctrl-C, or the worker is being stopped. If the database is down, do not wait: the missing heartbeat will lead
        # another worker to recover the job.
        with suppress(Error):
            if context.job.foreground:
                _finish(context, Job.State.CANCELLED)
            else:
                _requeue(context.row)
        raise
    return result


def _requeue(row: QuerySet[Job]) -> None:
    row.filter(cancelling=True).update(state=Job.State.CANCELLED, finished=timezone.now())
    row.update(state=Job.State.QUEUED, stage="", fraction=None)


def _finish_with_retry(context: JobContext, state: Job.State, **outcome: Any) -> None:
    context.retry(lambda: _finish(context, state, **outcome))


def _finish(context: JobContext, state: Job.State, **outcome: Any) -> None:
    context.row.update(state=state, finished=timezone.now(), **outcome)
    if next_job := context.project.jobs.filter(queue=context.job.queue, state=Job.State.QUEUED).order_by("pk").first():
        transaction.on_commit(lambda: wake_worker(next_job))
