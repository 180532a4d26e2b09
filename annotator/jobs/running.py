"""Taking a job and seeing it to its end, in a worker or in a command."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string
from tqdm import tqdm

from annotator.jobs.models import Job
from annotator.jobs.queueing import announce, queue_of
from annotator.jobs.recovery import requeue_abandoned, this_process
from annotator.jobs.run import Display, Run, Stopped
from annotator.projects.models import Project
from ml.errors import InputError

logger = logging.getLogger(__name__)

T = TypeVar("T")


def run_queued(job_id: int) -> None:
    """Does nothing if the job is taken or over, so a message may arrive any number of times."""
    job = _take(job_id)
    if job is None:
        return
    name, began = f"{job.project.slug}: job {job.pk}, {job.title!r},", time.monotonic()
    logger.info("%s started.", name)
    try:
        _execute(Run(job), import_string(settings.JOB_KINDS[job.kind][0]))
    except InputError as error:
        logger.warning("%s did not finish, after %.1f s. %s", name, time.monotonic() - began, error)
    except Exception:
        logger.exception("%s failed after %.1f s.", name, time.monotonic() - began)
    else:
        logger.info("%s was done in %.1f s.", name, time.monotonic() - began)


def run_here(project: Project, kind: str, title: str, work: Callable[[Run], T], *, show: bool = True) -> T:
    """Runs a job in this process, after the project's running job on the same queue, if there is one."""
    with progress_bar() if show else nullcontext() as display:
        while True:
            with suppress(IntegrityError), transaction.atomic():
                job = project.jobs.create(
                    kind=kind,
                    queue=queue_of(kind),
                    title=title[:200],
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
        return _execute(Run(job, display), work)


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


def _execute(run: Run, work: Callable[[Run], T]) -> T:
    try:
        with run.heartbeat():
            result = work(run)
    except Stopped:
        _end(run, Job.State.CANCELLED)
        raise InputError("It was cancelled.") from None
    except Exception as error:
        message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        _end(run, Job.State.FAILED, error=message.replace("\0", ""))
        raise
    except BaseException:
        # Ctrl-C, or the worker is being stopped.
        if run.job.foreground:
            _end(run, Job.State.CANCELLED)
        else:
            run.row.update(state=Job.State.QUEUED, stage="", fraction=None)
        raise
    _end(run, Job.State.DONE, result=msgspec.to_builtins(result))
    return result


def _end(run: Run, state: Job.State, **outcome: Any) -> None:
    run.row.update(state=state, finished=timezone.now(), **outcome)
    if following := run.project.jobs.filter(queue=run.job.queue, state=Job.State.QUEUED).order_by("pk").first():
        announce(following)


@contextmanager
def progress_bar() -> Iterator[Display]:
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
def reporting() -> Iterator[Callable[[str, float, float], None]]:
    """Like `Run.progress`, for a command's work that belongs to no project."""
    with progress_bar() as display:
        yield lambda stage, done, total: display(stage, min(done / total, 1) if total else None)
