"""The API and the model page's box: a worker reads what a member gave, since the web process has no torch."""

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
from models_app.learning.storage import active_version, cached_pipeline
from models_app.prediction.inference import PredictedSentence, PredictionInput, as_jsonl, predict, read_inputs
from models_app.prediction.models import Inquiry

# Other people's inquiries wait meanwhile. The command has no limit.
MAX_BYTES = 20 << 20
MAX_SENTENCES = 10_000
MAX_SET_ASIDE = 100
LIMIT_ADVICE = "Give it one part at a time. Whoever runs the server can read any amount with `axonote predict`."
KEPT_FOR = timedelta(days=1)

_decode = msgspec.json.Decoder(PredictedSentence).decode


def submit_text(member: Member, text: str, format: str = "") -> Inquiry:
    if not text.strip():
        raise InputError("Give some text for the model to read.")
    # Prose with many commas must not be taken for a table.
    format = format or ("" if text.lstrip().startswith(("{", "<")) else "text")
    return submit_files(member, [SimpleUploadedFile("text", text.encode())], format)


def submit_files(member: Member, uploads: Sequence[UploadedFile], format: str = "") -> Inquiry:
    active_version(member.project)
    check_format(format)
    if sum(upload.size or 0 for upload in uploads) > MAX_BYTES:
        raise InputError(f"The model reads {MAX_BYTES >> 20} MB at most here. {LIMIT_ADVICE}")
    files = store_uploads(uploads)
    with transaction.atomic():
        inquiry = member.inquiries.create(files=files, format=format)
        inquiry.job = enqueue(member.project, "prediction", "Reading a text", inquiry=inquiry.pk)
        inquiry.save(update_fields=["job"])
    return inquiry


def request_or_404(member: Member, request_id: int) -> Inquiry:
    return get_object_or_404(member.inquiries.select_related("job"), pk=request_id)


def open_answer(inquiry: Inquiry) -> IO[bytes]:
    if not inquiry.answer:
        raise InputError("The model has not answered this.")
    return BytesIO(b"".join(map(as_jsonl, _answered(inquiry, 0, None))))


def read_answer(inquiry: Inquiry, start: int, count: int) -> list[PredictedSentence]:
    return list(_answered(inquiry, start, start + count)) if inquiry.answer else []


def _answered(inquiry: Inquiry, start: int, stop: int | None) -> Iterator[PredictedSentence]:
    """Under today's names, as the schema may have changed since the model answered."""
    schema = inquiry.member.project.schema
    with default_storage.open(inquiry.answer) as lines:
        for each in map(_decode, islice(lines, start, stop)):
            relations = tuple(relation for relation in each.relations if relation.label in schema.label_names)
            markup = schema.resolve(Markup(each.mentions, relations))
            yield PredictedSentence(each.document, each.text, markup.mentions, markup.relations)


def run_request(run: JobContext, request_id: int) -> None:
    project, inquiry = run.project, Inquiry.objects.get(pk=request_id)
    delete_old_requests(project)
    if inquiry.answer:
        # A worker died between saving the answer and closing the job.
        return
    run.progress("Finding the sentences")
    inputs = _read(project, inquiry)
    run.progress("Loading the model")
    version = active_version(project)
    predicted = predict(cached_pipeline(project, version), inputs, partial(run.progress, "Reading"))
    with tempfile.TemporaryFile() as lines:
        lines.writelines(map(as_jsonl, predicted))
        show_predictions(inquiry.member, inputs, lambda each: each.example.text)
        inquiry.answer = default_storage.save(f"predictions/{secrets.token_hex(16)}.jsonl", File(lines))
    inquiry.model_version, inquiry.sentences = version.number, len(inputs)
    inquiry.save()


def _read(project: Project, inquiry: Inquiry) -> list[PredictionInput]:
    def lose(item: SetAside) -> None:
        if len(inquiry.set_aside) < MAX_SET_ASIDE:
            inquiry.set_aside.append({"where": item.where, "why": item.why})

    sentences = read_inputs(project, input_files_of(inquiry.files), lose, inquiry.format or None)
    inputs = list(islice(sentences, MAX_SENTENCES + 1))
    if len(inputs) > MAX_SENTENCES:
        raise InputError(f"The model reads {MAX_SENTENCES:,} sentences at most here. {LIMIT_ADVICE}")
    return inputs


def delete_old_requests(project: Project) -> None:
    old = Inquiry.objects.filter(member__project=project, created__lt=timezone.now() - KEPT_FOR)
    for inquiry in old.exclude(job__state__in=ACTIVE):
        for path in filter(None, [inquiry.answer, *(path for _, path, _ in inquiry.files)]):
            default_storage.delete(path)
        inquiry.delete()
