"""Curators may not use these routes, because predictions would bias their labels."""

import msgspec
from django.http import FileResponse
from rest_framework.request import Request

from annotator.core.rest import Paging, route
from annotator.exchange.formats.records import SetAside
from annotator.jobs.api import JobInfo, show_job
from annotator.jobs.models import Job
from annotator.projects.access import LEADS, OVERSEERS
from annotator.projects.models import Member
from models_app.prediction import text_requests
from models_app.prediction.inference import PredictedSentence
from models_app.prediction.models import PredictionRequest
from models_app.prediction.pool_runs import request_pool_run


class TextToPredict(msgspec.Struct, forbid_unknown_fields=True):
    """Running text, or the content of a file. With no `format`, JSON and XML are recognised."""

    text: str
    format: str = ""


class FileFormat(msgspec.Struct, forbid_unknown_fields=True):
    format: str = ""


class PredictionAnswer(msgspec.Struct):
    """`results` is one page of the `count` sentences, and is empty until `state` is done."""

    id: int
    state: Job.State
    active: bool
    error: str
    version: int | None
    set_aside: list[SetAside]
    count: int
    results: list[PredictedSentence]


def _answer(prediction_request: PredictionRequest, paging: Paging) -> PredictionAnswer:
    job = prediction_request.job
    assert job
    results = text_requests.read_answer(prediction_request, (paging.page - 1) * paging.page_size, paging.page_size)
    set_aside = msgspec.convert(prediction_request.set_aside, list[SetAside])
    version = prediction_request.model_version
    return PredictionAnswer(
        prediction_request.pk,
        Job.State(job.state),
        job.active,
        job.error,
        version,
        set_aside,
        prediction_request.sentences,
        results,
    )


@route("POST", OVERSEERS, {202: PredictionAnswer}, body=TextToPredict)
def predict_text(request: Request, member: Member, body: TextToPredict) -> PredictionAnswer:
    """Have the model read a text. Ask for the answer by its `id` until `active` is false."""
    return _answer(text_requests.submit_text(member, body.text, body.format), Paging())


@route("POST", OVERSEERS, {202: PredictionAnswer}, form=FileFormat)
def predict_files(request: Request, member: Member, form: FileFormat) -> PredictionAnswer:
    """Have the model read files, in any import format."""
    return _answer(text_requests.submit_files(member, request.FILES.getlist("files"), form.format), Paging())


@route("GET", OVERSEERS, {200: PredictionAnswer}, query=Paging)
def read_prediction(request: Request, member: Member, request_id: int, query: Paging) -> PredictionAnswer:
    """The answer to one of your own requests. It is kept for a day."""
    return _answer(text_requests.request_or_404(member, request_id), query)


@route("GET", OVERSEERS, {200: bytes})
def download_prediction(request: Request, member: Member, request_id: int) -> FileResponse:
    """The whole answer, as jsonl."""
    lines = text_requests.open_answer(text_requests.request_or_404(member, request_id))
    return FileResponse(lines, as_attachment=True, filename="predictions.jsonl")


@route("POST", LEADS, {202: JobInfo})
def predict_pool(request: Request, member: Member) -> JobInfo:
    """Have the active model read the unlabelled pool, for predicted evidence.

    If the job gives way to another, its result names the job that goes on: `{"continued_by": id}`.
    """
    return show_job(request_pool_run(member.project), member)
