"""Tells the broker about a queued job, without making anyone wait for the broker."""

import logging
from concurrent.futures import ThreadPoolExecutor

from annotator.jobs.models import Job

logger = logging.getLogger(__name__)
_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="wake")


def wake_worker(job: Job, **kwargs: object) -> None:
    _sender.submit(_send, job.pk, job.queue)


def _send(job_id: int, queue: str) -> None:
    # Celery takes a third of a second to import, which most commands never need to pay.
    from annotator.config.celery import send

    try:
        send(job_id, queue)
    except Exception as error:
        logger.warning("The broker did not take job %s (%s). A worker will find it by itself.", job_id, error)
