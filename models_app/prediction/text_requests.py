"""Predicting on text or files that a member submits, through Try it or the API.

The web process never imports torch, so it stores the input and queues a job. The worker writes the answer to storage.
"""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from io import BytesIO
from itertools import islice
from typing import IO

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.curation.blinding import show_predictions
from annotator.exchange.formats import check_format
from annotator.exchange.formats.records import SetAside
from annotator.exchange.imports.uploads import input_files_of, store_uploads
from annotator.jobs.context import JobContext
from annotator.jobs.models import ACTIVE
from annotator.jobs.queue import enqueue
from annotator.projects.models import Member, Project
from ml.errors import InputError
from ml.markup import Markup
from ml.suggestions import conforming
from ml.unit_sizes import for_unit
from models_app.prediction.inference import (
    PredictedSentence,
    PredictionInput,
    as_jsonl,
    predict,
    predicting_version,
    read_inputs,
)
from models_app.prediction.models import REQUEST_ARGUMENT, PredictionRequest

# Requests are limited because each one keeps the others waiting. The `predict` command has no limit.
MAX_BYTES = 20 << 20
MAX_SENTENCES = 10_000
MAX_SET_ASIDE = 100
LIMIT_ADVICE = "Give it one part at a time. For more at once, ask whoever runs the server."
KEPT_FOR = timedelta(days=1)

_decode = msgspec.json.Decoder(PredictedSentence).decode


def submit_text(member: Member, text: str, format: str = "") -> PredictionRequest:
    if not text.strip():
        raise InputError("Give some text for the model to read.")
    # Prose with many commas must not be taken for a table.
    format = format or ("" if text.lstrip().startswith(("{", "<")) else "text")
    return submit_files(member, [SimpleUploadedFile("text", text.encode())], format)


def submit_files(member: Member, uploads: Sequence[UploadedFile], format: str = "") -> PredictionRequest:
    predicting_version(member.project)
    check_format(format)
    if sum(upload.size or 0 for upload in uploads) > MAX_BYTES:
        raise InputError(f"The model reads {MAX_BYTES >> 20} MB at most here. {LIMIT_ADVICE}")
    files = store_uploads(uploads)
    with transaction.atomic():
        request = member.prediction_requests.create(files=files, format=format)
        request.job = enqueue(member.project, "prediction", "Reading a text", **{REQUEST_ARGUMENT: request.pk})
        request.save(update_fields=["job"])
    return request


def request_or_404(member: Member, request_id: int) -> PredictionRequest:
    return get_object_or_404(member.prediction_requests.select_related("job"), pk=request_id)


def open_answer(request: PredictionRequest) -> IO[bytes]:
    if not request.answer:
        raise InputError("The model has not answered this.")
    return BytesIO(b"".join(map(as_jsonl, _stored_sentences(request, 0, None))))


def read_answer(request: PredictionRequest, start: int, count: int) -> list[PredictedSentence]:
    return list(_stored_sentences(request, start, start + count)) if request.answer else []


def _stored_sentences(request: PredictionRequest, start: int, stop: int | None) -> Iterator[PredictedSentence]:
    """Under today's names and allowed types, as the schema may have changed since the model answered."""
    schema = request.member.project.schema
    with default_storage.open(request.answer) as lines:
        for each in map(_decode, islice(lines, start, stop)):
            markup = conforming(schema.resolve(Markup(each.mentions, each.relations)), schema)
            relations = tuple(relation for relation in markup.relations if relation.label in schema.label_names)
            yield PredictedSentence(each.document, each.text, markup.mentions, relations)


def run_request(context: JobContext, request_id: int) -> None:
    project, request = context.project, PredictionRequest.objects.get(pk=request_id)
    delete_old_requests(project)
    if request.answer:
        # A worker died between saving the answer and closing the job.
        return
    context.progress(f"Finding the {project.noun}s")
    inputs = _read_files(project, request)
    context.progress("Loading the model")
    version = predicting_version(project)
    predicted = predict(project, version, inputs, partial(context.progress, "Reading"), request.member)
    with tempfile.TemporaryFile() as lines:
        lines.writelines(map(as_jsonl, predicted))
        show_predictions(request.member, inputs, lambda each: each.example.text)
        request.answer = default_storage.save(f"predictions/{secrets.token_hex(16)}.jsonl", File(lines))
    request.model_version, request.sentences = version.number if version else None, len(inputs)
    request.save()


def _read_files(project: Project, request: PredictionRequest) -> list[PredictionInput]:
    def set_aside(item: SetAside) -> None:
        if len(request.set_aside) < MAX_SET_ASIDE:
            request.set_aside.append({"where": item.where, "why": item.why})

    sentences = read_inputs(project, input_files_of(request.files), set_aside, request.format or None)
    limit = for_unit(MAX_SENTENCES, project.schema)
    inputs = list(islice(sentences, limit + 1))
    if len(inputs) > limit:
        raise InputError(f"The model reads {limit:,} {project.noun}s at most here. {LIMIT_ADVICE}")
    return inputs


def delete_old_requests(project: Project) -> None:
    old = PredictionRequest.objects.filter(member__project=project, created__lt=timezone.now() - KEPT_FOR)
    for request in old.exclude(job__state__in=ACTIVE):
        for path in filter(None, [request.answer, *(path for _, path, _ in request.files)]):
            default_storage.delete(path)
        request.delete()
