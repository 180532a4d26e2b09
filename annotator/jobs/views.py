from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from annotator.jobs.models import ACTIVE, Job
from annotator.jobs.pruning import JOB_RETENTION
from annotator.jobs.queue import cancel
from annotator.jobs.status import jobs_for, queue_states
from annotator.projects.access import LEADS, MEMBERS, for_roles, project_page, user_of
from annotator.projects.models import Member

PAGE_SIZE = 50


@for_roles(MEMBERS)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """A job's progress bar, which polls until the job ends and then updates the page that it is on."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    if not job.active:
        return _update_page(request)
    return project_page(request, member, "jobs/progress.html", job=job)


@require_POST
@for_roles(LEADS)
def cancel_job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    cancel(get_object_or_404(member.project.jobs, pk=job_id))
    return _update_page(request)


def _update_page(request: HttpRequest) -> HttpResponse:
    """Reloads the page. A page that would lose unsaved input sends `in_place`, and gets an event instead."""
    if "in_place" in request.GET or "in_place" in request.POST:
        return trigger_client_event(HttpResponse(status=204), "job-changed")
    return HttpResponseClientRefresh()


@require_safe
def all_jobs(request: HttpRequest) -> HttpResponse:
    jobs, failed = jobs_for(user_of(request)), "failed" in request.GET
    listed = jobs.filter(state=Job.State.FAILED) if failed else jobs
    listed = listed.alias(under_way=Q(state__in=ACTIVE)).order_by("-under_way", "-pk")
    listed = listed.select_related("project").defer("arguments", "result", "project__always_trained")
    page, queues = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")), queue_states(jobs)
    context = {
        "queues": queues,
        "unserved": [queue.name for queue in queues if not queue.workers],
        "failed": failed,
        "page": page,
        "rows": [(job, _duration(job)) for job in page],
        "days": JOB_RETENTION.days,
    }
    return render(request, "jobs/jobs.html", context)


@require_POST
def cancel_any_job(request: HttpRequest, job_id: int) -> HttpResponse:
    cancel(get_object_or_404(jobs_for(user_of(request)), pk=job_id))
    return redirect("jobs")


def _duration(job: Job) -> str:
    if job.started is None or job.state == Job.State.QUEUED:
        return ""
    seconds = max(((job.finished or timezone.now()) - job.started).total_seconds(), 0)
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
