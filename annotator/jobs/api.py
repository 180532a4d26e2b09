from datetime import datetime
from typing import Any

import msgspec
from django.db.models import Q
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.core.option_names import for_api
from annotator.core.rest import Page, Paging, paginate, route, to_struct
from annotator.jobs.models import Job
from annotator.jobs.queue import cancel
from annotator.projects.access import LEADS, MEMBERS
from annotator.projects.models import Member


class JobInfo(msgspec.Struct):
    """`result` and `error` are for leads alone: they can quote people's work."""

    id: int
    kind: str
    title: str
    state: Job.State
    active: bool
    cancelling: bool
    stage: str
    fraction: float | None
    result: Any
    error: str
    created: datetime
    started: datetime | None
    finished: datetime | None

    def __post_init__(self) -> None:
        # The API names a family of jobs: "import" also covers "import.preview" and "import.undo".
        self.kind = self.kind.partition(".")[0]


class JobQuery(Paging, frozen=True, kw_only=True):
    kind: str = ""
    state: Job.State | None = None


def show_job(job: Job, member: Member) -> JobInfo:
    shown = to_struct(job, JobInfo)
    if not member.leads:
        return msgspec.structs.replace(shown, result=None, error="")
    if isinstance(shown.result, dict) and "errors" in shown.result:
        shown.result = shown.result | {"errors": [for_api(error) for error in shown.result["errors"]]}
    return msgspec.structs.replace(shown, error=for_api(shown.error))


@route("GET", MEMBERS, {200: Page[JobInfo]}, query=JobQuery)
def list_jobs(request: Request, member: Member, query: JobQuery) -> Page[JobInfo]:
    """The project's jobs, newest first."""
    jobs = member.project.jobs.order_by("-pk")
    if query.kind:
        jobs = jobs.filter(Q(kind=query.kind) | Q(kind__startswith=f"{query.kind}."))
    if query.state:
        jobs = jobs.filter(state=query.state)
    return paginate(request, query, jobs, lambda page: [show_job(job, member) for job in page])


@route("GET", MEMBERS, {200: JobInfo})
def read_job(request: Request, member: Member, job_id: int) -> JobInfo:
    """A job's progress. Ask again until `active` is false."""
    return show_job(get_object_or_404(member.project.jobs, pk=job_id), member)


@route("POST", LEADS, {200: JobInfo})
def cancel_job(request: Request, member: Member, job_id: int) -> JobInfo:
    """Call a job off. One that has ended stays as it is."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    cancel(job)
    job.refresh_from_db()
    return show_job(job, member)
