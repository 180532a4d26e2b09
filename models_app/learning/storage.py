"""A model version as one zip file in Django's storage."""

import errno
import lzma
import secrets
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.curation.queue_lock import lock_queue
from annotator.projects.models import Project
from ml.errors import InputError
from ml.schema import Schema
from models_app.learning.models import ModelVersion

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Few are kept, as each file is about as large as the encoder.
VERSIONS_KEPT = 5
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CORRUPT = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def model_folder(project: Project) -> str:
    return f"models/{project.pk}"


def store_pipeline(project: Project, pipeline: "Pipeline") -> str:
    return store_zip(model_folder(project), pipeline.save)


def store_zip(folder: str, write: Callable[[IO[bytes]], None]) -> str:
    """Stores the zip that `write` makes, and returns its path. A failure deletes the part, so as to free the disk."""
    from safetensors import SafetensorError

    path = f"{folder}/{secrets.token_hex(8)}.zip"
    try:
        with tempfile.TemporaryFile() as packed:
            write(packed)
            return default_storage.save(path, File(packed))
    except BaseException as error:
        # Each storage backend has its own exceptions, and the original error is the one to report.
        with suppress(Exception):
            default_storage.delete(path)
        if isinstance(error, OSError | SafetensorError):
            advice = "Check that the storage and the worker's temporary folder have room, then train again."
            raise InputError(f"The model could not be saved: {error}. {advice}") from error
        raise


@contextmanager
def zip_errors(message: Callable[[Exception], str]) -> Iterator[None]:
    """Turns the many errors that a damaged zip file can raise into an InputError. A full disk is not damage."""
    try:
        yield
    except (InputError, OSError, EOFError, ValueError, RuntimeError, *_CORRUPT) as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise
        raise InputError(message(error)) from None


def open_file(version: ModelVersion) -> File:
    if not version.file or not default_storage.exists(version.file):
        raise InputError(
            f"The file of model version {version.number} is gone: only the latest {VERSIONS_KEPT} are kept."
        )
    return default_storage.open(version.file)


@contextmanager
def _reading(version: ModelVersion) -> Iterator[File]:
    damaged = f"The file of model version {version.number} is damaged."
    advice = "On the Model page, a lead can Use another version, or press Train from scratch."
    with open_file(version) as packed, zip_errors(lambda error: f"{damaged} {advice} The cause: {error}"):
        yield packed


def check_file(version: ModelVersion) -> None:
    """Refuses a file that is gone or damaged, without loading the model."""
    with _reading(version) as packed, zipfile.ZipFile(packed) as archive:
        if name := archive.testzip():
            raise InputError(f"the checksum of {name} is wrong.")


def open_download(project: Project, version: ModelVersion) -> IO[bytes]:
    """The version's file, with the current schema written into it so that it answers with today's names."""
    from ml.nn.model_files import copy_with_schema

    typed = any(label.between for label in project.schema.labels)
    # A version made by 0.1.0 did not record its schema.
    unedited = not (project.schema.has_aliases or project.schema.retired_types or typed)
    if version.schema_json == project.schema_json or (not version.schema_json and unedited):
        return open_file(version)
    with _reading(version) as packed, ExitStack() as on_failure:
        copy = on_failure.enter_context(tempfile.TemporaryFile())
        copy_with_schema(packed, copy, project.schema)
        on_failure.pop_all()
    copy.seek(0)
    return copy


def load_pipeline(version: ModelVersion) -> "Pipeline":
    from ml.pipeline import Pipeline

    with _reading(version) as packed:
        return Pipeline.load(packed)


def active_version(project: Project) -> ModelVersion:
    version = project.versions.defer("data").filter(active=True).first()
    if version is None:
        raise InputError(f"{project.name} has no model yet. Label some {project.noun}s, and train one.")
    return version


def cached_pipeline(project: Project, version: ModelVersion) -> "Pipeline":
    """For prediction only, as it is shared. It answers with the names of the project's current schema."""
    return _load_cached(version, version.file, project.schema)


@lru_cache(maxsize=1)
def _load_cached(version: ModelVersion, file: str, schema: Schema) -> "Pipeline":
    """Cached, so that a worker does not load the model again for each request."""
    return load_pipeline(version).under(schema)


def prune(project: Project) -> None:
    """Deletes all files but those of the active and the latest versions. Call it only from a training job."""
    versions = project.versions.order_by("-number")
    latest = list(versions.values_list("pk", flat=True)[:VERSIONS_KEPT])
    with transaction.atomic():
        # A roll-back may be putting an old version in use.
        lock_queue(project)
        versions.filter(active=False).exclude(pk__in=latest).update(file="")
    clear_folder(model_folder(project), keep=list(versions.values_list("file", flat=True)))


def clear_folder(folder: str, *, keep: Iterable[str] = ()) -> None:
    """Lists the folder, and not the rows, so that a file that a killed worker left half written goes too."""
    with suppress(FileNotFoundError):
        for path in {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}.difference(keep):
            default_storage.delete(path)
