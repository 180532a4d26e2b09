"""Files from a browser wait in storage until a worker imports them."""

import secrets
from collections.abc import Sequence
from functools import partial

import msgspec
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from annotator.exchange.importing import File, import_files
from annotator.exchange.limits import MAX_UPLOAD_BYTES
from annotator.exchange.preparing import Options
from annotator.jobs.models import Job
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
    stored = run.job.arguments["files"]
    files = [File(name, partial(_read, path)) for name, path in stored]
    import_files(run, files, msgspec.convert(run.job.arguments["options"], Options))
    for _, path in stored:
        default_storage.delete(path)


def _read(path: str) -> bytes:
    with default_storage.open(path) as file:
        return file.read()
