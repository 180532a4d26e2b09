"""Waking workers with Celery messages. A background thread sends them, so nobody waits for the broker.

A message carries only a row's id. Losing one is harmless: workers also look for `recovery.overdue_jobs`.
The two tasks, `run_job` and `run_shards`, are defined beside the Celery app that `settings.CELERY_APP` names.
"""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from annotator.jobs.models import Job

logger = logging.getLogger(__name__)

_REDIS_WITHOUT_RETRIES = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}

_sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="wake")
_shard_messages_pending = threading.Lock()


def wake_worker(job: Job) -> None:
    """Has a worker of the job's queue call `runner.run_queued`."""
    _sender.submit(_send_or_warn, job.pk, job.queue)


def wake_shard_workers(fanout_id: int, queue: str, count: int) -> None:
    """Has `count` workers call `shard_worker.work_on_shards`."""
    # A sharded job calls this again and again, so calls must not pile up while the broker is down.
    if _shard_messages_pending.acquire(blocking=False):
        sending = _sender.submit(_send_shard_messages, fanout_id, queue, count)
        sending.add_done_callback(lambda future: _shard_messages_pending.release())


def send_job_message(job_id: int, queue: str) -> None:
    with broker_connection() as connection:
        _celery_app().tasks["run_job"].apply_async((job_id,), queue=queue, retry=False, connection=connection)


def broker_connection() -> Any:
    """It fails at once if the broker is down. Workers retry for ever, but a sender that did so could never exit."""
    options = _REDIS_WITHOUT_RETRIES if settings.CELERY_BROKER_URL.startswith("redis") else {}
    return _celery_app().connection_for_write(transport_options=options)


def _celery_app() -> Any:
    # On first use: Celery takes a third of a second to import, and most commands never need it.
    return import_string(settings.CELERY_APP)


def _send_or_warn(job_id: int, queue: str) -> None:
    try:
        send_job_message(job_id, queue)
    except Exception as error:
        logger.warning("The broker did not take job %s (%s). A worker will find it by itself.", job_id, error)


def _send_shard_messages(fanout_id: int, queue: str, count: int) -> None:
    """The results come back in the shards' rows, so the group needs no result backend."""
    from celery import group

    app = _celery_app()
    try:
        with broker_connection() as connection:
            tasks = group(app.tasks["run_shards"].si(fanout_id) for _ in range(count))
            tasks.apply_async(queue=queue, retry=False, producer=app.amqp.Producer(connection))
    except Exception as error:
        logger.debug("The broker did not take a job's shards (%s). The job does them itself.", error)
