from django.apps import AppConfig
from django.db.models.signals import pre_save


class Config(AppConfig):
    name = "models_app.operations"

    def ready(self) -> None:
        from annotator.projects.archiving import project_closed
        from models_app.operations import closing

        project_closed.connect(closing.stop_jobs)
        pre_save.connect(closing.guard_job, sender="jobs.Job")
