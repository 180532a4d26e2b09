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
        connection_created.connect(_without_jit)
