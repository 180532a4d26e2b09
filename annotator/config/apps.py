from django.apps import AppConfig


class Config(AppConfig):
    name = "annotator.config"

    def ready(self) -> None:
        from annotator.config.wake import wake_helpers, wake_worker
        from annotator.curation.batches import batch_finished
        from annotator.jobs.queueing import job_queued
        from annotator.jobs.shards import shards_offered
        from models_app.learning.triggers import on_batch_finished

        job_queued.connect(wake_worker)
        shards_offered.connect(wake_helpers)
        batch_finished.connect(on_batch_finished)
