"""The Celery app and its two tasks. jobs/wake.py sends them, with only the id of a database row."""

import os
import sqlite3
from contextlib import closing
from urllib.parse import unquote

from celery import Celery
from django.conf import settings
from kombu import Queue

from annotator.config.environment import SQLITE_BROKER
from annotator.config.worker_recycling import busy

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.config.settings")
# Django's checks import every view, which a worker would hold in memory for nothing.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

QUEUES = sorted({kind.queue for kind in settings.JOB_KINDS.values()})

if settings.CELERY_BROKER_URL.startswith(SQLITE_BROKER):
    from kombu.transport.sqlalchemy import Transport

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
    # Otherwise each lost connection logs a long warning about late acknowledgement, which these tasks do not use.
    worker_cancel_long_running_tasks_on_connection_loss=True,
)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    """Sent by `wake_worker` for each queued job."""
    from annotator.jobs.runner import run_queued

    with busy():
        run_queued(job_id)


@app.task(name="run_shards")
def run_shards(fanout_id: int) -> None:
    """Sent by `wake_shard_workers` when a running job has shards to share."""
    from annotator.jobs.shard_worker import work_on_shards

    with busy():
        work_on_shards(fanout_id, list(app.amqp.queues.consume_from))


def reach_broker() -> None:
    """Raises PermissionError if Redis refuses the password or database number, and ConnectionError if it is down."""
    if _broker_is_sqlite():
        return
    from redis import AuthenticationError, ResponseError

    from annotator.jobs.wake import broker_connection

    try:
        with broker_connection() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:
        refused = isinstance(error.__cause__ or error, AuthenticationError | ResponseError)
        raise (PermissionError if refused else ConnectionError)(str(error)) from None


def prepare_broker() -> None:
    """Workers that start together on a new SQLite broker would race to make its tables."""
    if _broker_is_sqlite():
        with app.connection_for_write() as connection:
            for queue in app.conf.task_queues:
                queue(connection.default_channel).declare()


def prune_broker() -> None:
    """The SQLite transport never deletes a delivered message."""
    if _broker_is_sqlite():
        path = unquote(settings.CELERY_BROKER_URL.removeprefix(SQLITE_BROKER))
        with closing(sqlite3.connect(path)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


def _broker_is_sqlite() -> bool:
    return settings.CELERY_BROKER_URL.startswith(SQLITE_BROKER)
