"""Files from a browser or the API wait in storage until a worker previews or imports them."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.corpus.models import Upload
from annotator.exchange.formats.limits import MAX_UPLOAD_BYTES
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.exchange.imports.previews import ImportPreview, preview_import
from annotator.exchange.imports.store import totals
from annotator.jobs.context import JobContext
from annotator.jobs.database_retry import is_transient
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queue import cancel, enqueue
from annotator.projects.models import Project
from ml.errors import InputError

UPLOAD_LIFETIME = timedelta(days=7)

# A file's name, its path in storage and its size.
StoredFile = tuple[str, str, int]


def store_uploads(uploads: Sequence[UploadedFile]) -> list[StoredFile]:
    if not uploads:
        raise InputError("Choose at least one file.")
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        raise InputError(f"An upload can be {MAX_UPLOAD_BYTES >> 20:,} MB at most. Send it in parts.")
    return [
        (storable(each.name or ""), default_storage.save(f"uploads/{secrets.token_hex(16)}", each), each.size or 0)
        for each in uploads
    ]


def input_files_of(files: Iterable[StoredFile]) -> list[InputFile]:
    return [InputFile(name, partial(default_storage.open, path), size) for name, path, size in files]


def name_of(files: Sequence[StoredFile]) -> str:
    return files[0][0] if len(files) == 1 else f"{len(files)} files"


def start_import(project: Project, files: Sequence[StoredFile], options: ImportOptions) -> Job:
    return enqueue(project, "import", f"Import of {name_of(files)}", files=files, options=msgspec.to_builtins(options))


@transaction.atomic
def start_preview(upload: Upload, options: ImportOptions) -> None:
    if upload.job:
        cancel(upload.job)
    upload.options = msgspec.to_builtins(options)
    title = f"Preview of {name_of(upload.files)}"
    upload.job = enqueue(upload.project, "import.preview", title, preview=upload.files, options=upload.options)
    upload.save()


@transaction.atomic
def commit(upload: Upload, options: ImportOptions) -> None:
    """Starts the import. A second click finds the upload gone, and does nothing."""
    if _take(upload):
        start_import(upload.project, upload.files, options)


def discard(upload: Upload) -> None:
    if _take(upload):
        _delete(upload.files)


def _take(upload: Upload) -> bool:
    if upload.job:
        cancel(upload.job)
    return bool(Upload.objects.filter(pk=upload.pk).delete()[0])


def run_preview(run: JobContext) -> ImportPreview:
    discard_spent_uploads(run.project)
    return preview_import(run, input_files_of(run.job.arguments["preview"]), _options_of(run))


def run_import(run: JobContext) -> dict[str, Any]:
    discard_spent_uploads(run.project)
    if not run.job.arguments.get("imported"):
        _import_stored(run)
    _discard(run.row)
    return totals(list(run.job.imports.order_by("position", "pk")))


def _options_of(run: JobContext) -> ImportOptions:
    return msgspec.convert(run.job.arguments["options"], ImportOptions)


def _import_stored(run: JobContext) -> None:
    try:
        import_files(run, input_files_of(run.job.arguments["files"]), _options_of(run))
    except Exception as error:
        # After a database outage the job runs again, and needs its files.
        if not is_transient(error):
            _discard(run.row)
        raise
    # The files are deleted next. If the job is cut off after that, its next attempt must not look for them.
    run.row.update(arguments=run.job.arguments | {"imported": True})


def discard_spent_uploads(project: Project) -> None:
    """Deletes the files of forgotten previews, and of jobs that were cancelled while queued or whose worker died."""
    _discard(project.jobs.filter(kind="import").exclude(state__in=ACTIVE))
    for upload in project.uploads.filter(created__lt=timezone.now() - UPLOAD_LIFETIME):
        discard(upload)


def _discard(jobs: QuerySet[Job]) -> None:
    for job in jobs.filter(arguments__has_key="files").exclude(arguments__has_key="discarded"):
        _delete(job.arguments["files"])
        Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"discarded": True})


def _delete(files: Iterable[StoredFile]) -> None:
    for _, path, *_ in files:
        default_storage.delete(path)
