from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


def _without_jit(connection: Any, **kwargs: object) -> None:
    """In a large project PostgreSQL would spend half a second compiling queries that then take milliseconds."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")


class Config(AppConfig):
    name = "annotator.config"

    def ready(self) -> None:
        from annotator.curation.queue.batches import batch_finished
        from annotator.jobs.queue import job_queued
        from annotator.jobs.shards import shards_offered
        from annotator.jobs.wake import wake_shard_workers, wake_worker
        from models_app.learning.triggers import on_batch_finished

        connection_created.connect(_without_jit)
        job_queued.connect(wake_worker)
        shards_offered.connect(wake_shard_workers)
        batch_finished.connect(on_batch_finished)
