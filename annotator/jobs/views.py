from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.jobs.queueing import cancel
from annotator.projects.access import LEADS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member


@for_roles(MEMBERS)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """A job's progress bar, which polls until the job ends and then reloads the page that it is on."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    if not job.active:
        return HttpResponseClientRefresh()
    return project_page(request, member, "jobs/progress.html", job=job)


@require_POST
@for_roles(LEADS)
def cancel_job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    cancel(get_object_or_404(member.project.jobs, pk=job_id))
    return HttpResponseClientRefresh()
