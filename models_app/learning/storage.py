"""A model version as one zip file in Django's storage."""

import errno
import lzma
import secrets
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.curation.batches import lock_queue
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.learning.models import ModelVersion

if TYPE_CHECKING:
    from ml.pipeline import Pipeline

# Each file is about as large as the encoder.
KEPT = 5
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def folder_of(project: Project) -> str:
    return f"models/{project.pk}"


def store_pipeline(project: Project, pipeline: "Pipeline") -> str:
    return store_packed(folder_of(project), pipeline.save)


def store_packed(folder: str, pack: Callable[[IO[bytes]], None]) -> str:
    """The path of a new, whole file. A failure leaves none, as half a model would keep a full disk full."""
    from safetensors import SafetensorError

    path = f"{folder}/{secrets.token_hex(8)}.zip"
    try:
        with tempfile.TemporaryFile() as packed:
            pack(packed)
            return default_storage.save(path, File(packed))
    except BaseException as error:
        # Each storage has errors of its own, and the first one is the news.
        with suppress(Exception):
            default_storage.delete(path)
        if isinstance(error, OSError | SafetensorError):
            advice = "Check that the storage and the worker's temporary folder have room, then train again."
            raise InputError(f"The model could not be saved: {error}. {advice}") from error
        raise


@contextmanager
def unpacking(complaint: Callable[[Exception], str]) -> Iterator[None]:
    """Checksums cover a zip file's contents. Damage to its headers raises any of the others."""
    try:
        yield
    except (InputError, OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            raise
        raise InputError(complaint(error)) from None


def open_file(version: ModelVersion) -> File:
    if not version.file or not default_storage.exists(version.file):
        raise InputError(f"The file of model version {version.number} is gone: only the latest {KEPT} are kept.")
    return default_storage.open(version.file)


def load_pipeline(version: ModelVersion) -> "Pipeline":
    from ml.pipeline import Pipeline

    damaged = f"The file of model version {version.number} is damaged."
    with open_file(version) as packed, unpacking(lambda error: f"{damaged} {error}"):
        return Pipeline.load(packed)


def active_version(project: Project) -> ModelVersion:
    version = project.versions.defer("data").filter(active=True).first()
    if version is None:
        raise InputError(
            f"{project.slug} has no model yet. Label some sentences, or run `axonote train {project.slug}`."
        )
    return version


def pipeline_of(project: Project, version: ModelVersion) -> "Pipeline":
    """For reading with, under today's schema."""
    pipeline = _kept(version, version.file)
    if not pipeline.fits(project.schema):
        raise InputError(f"The schema has changed since version {version.number}. Run `axonote train {project.slug}`.")
    return pipeline


@lru_cache(maxsize=1)
def _kept(version: ModelVersion, file: str) -> "Pipeline":
    """So that a worker's second answer comes at once."""
    return load_pipeline(version)


def prune(project: Project) -> None:
    """Keeps the files of the version in use and of the latest few. For the job that holds the training queue."""
    versions = project.versions.order_by("-number")
    latest = list(versions.values_list("pk", flat=True)[:KEPT])
    with transaction.atomic():
        # A roll-back may be putting an old version in use.
        lock_queue(project)
        versions.filter(active=False).exclude(pk__in=latest).update(file="")
    clear_folder(folder_of(project), keep=list(versions.values_list("file", flat=True)))


def clear_folder(folder: str, *, keep: Iterable[str] = ()) -> None:
    """By listing, so that a file that a killed worker left half written goes too."""
    with suppress(FileNotFoundError):
        for path in {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}.difference(keep):
            default_storage.delete(path)
