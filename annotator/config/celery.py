"""The Celery app. Its one task carries a job's id: the job's row is the truth, and a message only wakes a worker."""

import os

from celery import Celery
from django.conf import settings
from kombu import Queue
from kombu.transport.sqlalchemy import Transport

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.config.settings")

QUEUES = sorted({queue for _, queue in settings.JOB_KINDS.values()})

# The transport passes its options on to SQLAlchemy, so the poll can only be set here.
Transport.polling_interval = 0.2

app = Celery("axonote", broker=settings.CELERY_BROKER_URL)
app.conf.update(
    task_queues=[Queue(name, routing_key=name) for name in QUEUES],
    task_default_queue="short",
    task_ignore_result=True,
    # A forked pool hangs once torch has computed in its parent.
    worker_pool="solo",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    from annotator.jobs.running import run_queued

    run_queued(job_id)


def send(job_id: int, queue: str) -> None:
    run_job.apply_async((job_id,), queue=queue, retry=False)
