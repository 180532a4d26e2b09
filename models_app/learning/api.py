from datetime import datetime
from typing import Any

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, combine_routes, paginate, route
from annotator.curation.queue.batches import request_round
from annotator.jobs.api import JobInfo, show_job
from annotator.projects.access import LEADS, MEMBERS
from annotator.projects.models import Member
from ml.schema import Schema
from models_app.learning import rollback
from models_app.learning.models import ModelVersion
from models_app.learning.sample_size import shortfall
from models_app.learning.schema_changes import renamed_scores
from models_app.learning.source_table import SourceScores, source_scores


class VersionInfo(msgspec.Struct):
    """`test` is what `evaluate --json` prints, for the gold test sentences that there were at the time.

    `shortfall` says what those lacked for the scores to mean something, and is empty if they were enough.
    """

    version: int
    encoder: str
    encoder_note: str
    active: bool
    held_back: bool
    sentences: int
    pairs: int
    suggested_sentences: int
    settings: dict[str, Any]
    test: dict[str, Any]
    seconds: float
    created: datetime
    shortfall: str


class TrainingOptions(msgspec.Struct, forbid_unknown_fields=True):
    full: bool = False


def describe_version(version: ModelVersion, schema: Schema) -> VersionInfo:
    stored = {name: getattr(version, name) for name in VersionInfo.__struct_fields__[1:-1]}
    stored["test"] = renamed_scores(version.test, schema)
    return VersionInfo(version.number, **stored, shortfall=shortfall(version.test, schema.noun))


@route("GET", MEMBERS, {200: Page[VersionInfo]}, query=Paging)
def list_versions(request: Request, member: Member, query: Paging) -> Page[VersionInfo]:
    """The model's versions, newest first."""
    rows = member.project.versions.defer("data").order_by("-number")
    return paginate(
        request, query, rows, lambda page: [describe_version(version, member.project.schema) for version in page]
    )


@route("GET", MEMBERS, {200: SourceScores})
def score_sources(request: Request, member: Member) -> SourceScores:
    """Each source of suggestions with its weight and its scores on the test sentences, beside the combination's."""
    return source_scores(member.project)


@route("POST", LEADS, {202: JobInfo}, body=TrainingOptions)
def train(request: Request, member: Member, body: TrainingOptions) -> JobInfo:
    """Start a round, or with `full` a training from the pretrained encoder."""
    return show_job(request_round(member.project, full=body.full), member)


@route("POST", LEADS, {202: JobInfo})
def use_version(request: Request, member: Member, number: int) -> JobInfo:
    """Put this version in use, and rank the pool with it. A round in progress is cancelled."""
    return show_job(rollback.roll_back(get_object_or_404(member.project.versions, number=number)).ranking, member)


versions = combine_routes(list_versions, train)
