from django.apps import AppConfig


class Config(AppConfig):
    name = "annotator.jobs"

    def ready(self) -> None:
        # Importing it registers its signal receiver.
        from annotator.jobs import closed_projects  # noqa: F401
