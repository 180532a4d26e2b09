"""Tells the broker about a queued job, without making anyone wait for the broker."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from annotator.jobs.models import Job

logger = logging.getLogger(__name__)
_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="wake")
_calling = threading.Lock()


def wake_worker(job: Job, **kwargs: object) -> None:
    _sender.submit(_send, job.pk, job.queue)


def _send(job_id: int, queue: str) -> None:
    # Celery takes a third of a second to import, which most commands never need to pay.
    from annotator.config.celery import send

    try:
        send(job_id, queue)
    except Exception as error:
        logger.warning("The broker did not take job %s (%s). A worker will find it by itself.", job_id, error)


def wake_shard_workers(fanout_id: int, queue: str, helpers: int, **kwargs: object) -> None:
    # The job asks again at every turn, so calls must not pile up behind a broker that is away.
    if _calling.acquire(blocking=False):
        _sender.submit(_fan_out, fanout_id, queue, helpers).add_done_callback(lambda future: _calling.release())


def _fan_out(fanout_id: int, queue: str, helpers: int) -> None:
    from annotator.config.celery import fan_out

    try:
        fan_out(fanout_id, queue, helpers)
    except Exception as error:
        logger.debug("The broker did not take a job's shards (%s). The job does them itself.", error)
