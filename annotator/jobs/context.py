"""`JobContext`, which a job's function is given to report progress and to write safely."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.database_retry import retry_on_outage
from annotator.jobs.models import Job

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5
# How long a command waits for the database. A worker has nothing else to do, and waits for ever.
COMMAND_RETRY_SECONDS = 60

ProgressDisplay = Callable[[str, float | None], None]


class JobStopped(Exception):
    """The job was cancelled, or given to another worker."""


class JobContext:
    def __init__(self, job: Job, display: ProgressDisplay | None = None) -> None:
        self.job = job
        self.project = job.project
        # The threads that `run_other_jobs_meanwhile` started. The worker waits for them after this job has ended.
        self.side_threads: list[threading.Thread] = []
        self._display = display
        self._progress: tuple[str, float | None] = ("Starting", None)
        self._stopped = False
        self._connection_lost = False

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row. It matches nothing once the job has ended, or another worker has taken it over."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def retry(self, action: Callable[[], object]) -> None:
        retry_on_outage(action, seconds=COMMAND_RETRY_SECONDS if self.job.foreground else inf)

    def progress(self, stage: str, done: float = 0, total: float = 0) -> None:
        """Raises JobStopped after a cancel. It is cheap enough for an inner loop, as the heartbeat does the writing."""
        if self._stopped:
            raise JobStopped
        if self._connection_lost and not connection.in_atomic_block:
            # Reconnect now, or a long training would find its connection dead at the last step and have to start again.
            self.retry(self.row.exists)
            self._connection_lost = False
        self._progress = (stage[:200], min(done / total, 1) if total else None)
        if self._display:
            self._display(*self._progress)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that only the job's present owner can enter, so that no job is applied twice."""
        with transaction.atomic():
            if not self._record_heartbeat():
                raise JobStopped
            yield

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """During the block, a thread stores the progress twice a second and notices a cancel."""
        ended = threading.Event()
        thread = threading.Thread(target=self._send_heartbeats, args=(ended,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()

    def _record_heartbeat(self) -> bool:
        stage, fraction = self._progress
        return bool(self.row.filter(cancelling=False).update(touched=timezone.now(), stage=stage, fraction=fraction))

    def _send_heartbeats(self, ended: threading.Event) -> None:
        failing = False
        while not self._stopped and not ended.wait(HEARTBEAT_SECONDS):
            try:
                self._stopped = not self._record_heartbeat()
                failing = False
            except Error as error:
                if not failing:
                    logger.warning("Job %s could not report its progress: %s", self.job.pk, error)
                failing = self._connection_lost = True
                connection.close()
        connection.close()
