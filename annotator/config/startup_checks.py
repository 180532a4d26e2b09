"""What `serve`, `web` and `worker` check before they start. Each error names the variable to fix."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import DatabaseError, connection

from annotator.config.celery import reach_broker
from annotator.core.commands import BaseCommand
from models_app.learning.models import ModelVersion
from models_app.operations.backup.restore_lock import web_server_lock
from models_app.operations.backup.source_checks import record_variables

logger = logging.getLogger(__name__)


class ServiceCommand(BaseCommand):
    """A command that runs until it is stopped, and should not find a bad setting hours later."""

    needs_secret_key = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        _check_database()
        _check_storage(with_key=self.needs_secret_key)
        _check_broker()
        return super().execute(*args, **options)


@contextmanager
def web_server_running() -> Iterator[None]:
    """Blocks `restore` meanwhile, and records which variables `backup` must be given."""
    with web_server_lock():
        record_variables()
        yield


def _check_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise _unusable_error("database", "DATABASE_URL", error) from None


def _check_storage(*, with_key: bool) -> None:
    try:
        default_storage.delete(default_storage.save(f"probe-{secrets.token_hex(8)}", ContentFile(b"probe")))
        if with_key:
            str(settings.SECRET_KEY)
    # Each storage has errors of its own.
    except Exception as error:
        raise _unusable_error("storage", "AXONOTE_STORAGE", error) from None


def _check_broker() -> None:
    """Labelling needs no broker, so a broker that is down only gets a warning. One that refuses us is an error."""
    try:
        reach_broker()
    except PermissionError as error:
        raise _unusable_error("broker", "CELERY_BROKER_URL", error) from None
    except ConnectionError as error:
        logger.warning("The broker in CELERY_BROKER_URL does not answer, and jobs wait until it does: %s", error)


def warn_of_another_storage() -> None:
    """A missing model file usually means that this process has the team's database, but not its storage."""
    file = ModelVersion.objects.filter(active=True).order_by("pk").values_list("file", flat=True).last()
    if file and not default_storage.exists(file):
        logger.warning("The storage lacks the model %s. Does every process have the same AXONOTE_STORAGE?", file)


def _unusable_error(thing: str, variable: str, error: Exception) -> CommandError:
    named = variable if os.environ.get(variable) else "AXONOTE_HOME"
    return CommandError(" ".join(f"The {thing} in {named} cannot be used: {error}".split()))
