"""Files from a browser wait in storage until a worker imports them."""

import secrets
from collections.abc import Sequence
from functools import partial

import msgspec
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from annotator.exchange.importing import File, import_files
from annotator.exchange.limits import MAX_UPLOAD_BYTES
from annotator.exchange.preparing import Options
from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.run import Run
from annotator.projects.models import Project
from ml.errors import InputError


def start_import(project: Project, uploads: Sequence[UploadedFile], options: Options) -> Job:
    if sum(upload.size or 0 for upload in uploads) > MAX_UPLOAD_BYTES:
        raise InputError(f"An upload can be {MAX_UPLOAD_BYTES >> 20:,} MB at most. Use import_corpus for more.")
    files = [(upload.name, default_storage.save(f"uploads/{secrets.token_hex(16)}", upload)) for upload in uploads]
    title = f"Import of {uploads[0].name}" if len(uploads) == 1 else f"Import of {len(uploads)} files"
    return enqueue(project, "import", title, files=files, options=msgspec.to_builtins(options))


def run_upload(run: Run) -> None:
    """Ctrl-C, or a worker that is being stopped, leaves the files: the job will run again."""
    discard_spent_uploads(run.project)
    files = [File(name, partial(_read, path)) for name, path in run.job.arguments["files"]]
    try:
        import_files(run, files, msgspec.convert(run.job.arguments["options"], Options))
    except Exception:
        _discard(run.row)
        raise
    _discard(run.row)


def discard_spent_uploads(project: Project) -> None:
    """For the jobs that could not clear up: those cancelled while they waited, and those whose workers died."""
    _discard(project.jobs.filter(kind="import").exclude(state__in=ACTIVE))


def _discard(jobs: QuerySet[Job]) -> None:
    for job in jobs.filter(arguments__has_key="files").exclude(arguments__has_key="discarded"):
        for _, path in job.arguments["files"]:
            default_storage.delete(path)
        Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"discarded": True})


def _read(path: str) -> bytes:
    with default_storage.open(path) as file:
        return file.read()
