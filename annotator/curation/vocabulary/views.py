from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.core.template_filters import counted
from annotator.corpus.vocabulary import MAX_TERM, dismiss_term, find_terms
from annotator.curation.vocabulary.mark_terms import accept_term, request_marking
from annotator.curation.vocabulary.proposals import MIN_SENTENCES, proposals_for, show_examples
from annotator.curation.vocabulary.remove_terms import remove_term, repeat_job, undo_term_list
from annotator.jobs.models import ACTIVE, Job
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member, Project

PROPOSALS = 10
TERMS = 25


@for_roles(LEADS)
def proposals(request: HttpRequest, member: Member) -> HttpResponse:
    page = Paginator(proposals_for(member), PROPOSALS).get_page(request.GET.get("page"))
    return _page(
        request,
        member,
        "vocabulary/proposals.html",
        page=page,
        proposals=show_examples(member, list(page)),
        dismissed=member.project.dismissals.order_by("text"),
        least=MIN_SENTENCES,
    )


@for_roles(LEADS)
def terms(request: HttpRequest, member: Member) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:MAX_TERM]
    page = Paginator(find_terms(member.project, query), TERMS).get_page(request.GET.get("page"))
    names = member.project.schema.type_names
    rows = [(term, names[term.type] if term.type else "") for term in page]
    return _page(request, member, "vocabulary/terms.html", page=page, rows=rows, query=query)


def _jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind="upkeep", arguments__task="term").order_by("pk")


def _unfinished(project: Project) -> list[Job]:
    """The marking jobs that failed or were cancelled, and have not been queued again."""
    stopped = _jobs(project).filter(state__in=(Job.State.FAILED, Job.State.CANCELLED))
    return [job for job in stopped if not _jobs(project).filter(pk__gt=job.pk, arguments=job.arguments).exists()]


def _page(request: HttpRequest, member: Member, template: str, **context: object) -> HttpResponse:
    project = member.project
    jobs = _jobs(project).defer("arguments")
    types = [term.name for term in project.schema.mention_types if term.offered]
    shared = {"jobs": jobs.filter(state__in=ACTIVE), "last": jobs.last(), "types": types, "size": project.terms.count()}
    return project_page(request, member, template, unfinished=_unfinished(project), **shared, **context)


def _back(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    """Redirects to the same search and page, which are in the form's URL."""
    return redirect(reverse(name, args=[member.project.slug], query=request.GET))


@require_POST
@for_roles(LEADS)
def accept(request: HttpRequest, member: Member) -> HttpResponse:
    text, concept, kind = (request.POST.get(field, "") for field in ("text", "concept", "type"))
    accept_term(member.project, text, concept=concept, type=kind)
    return _back(request, member, "vocabulary")


@require_POST
@for_roles(LEADS)
def dismiss(request: HttpRequest, member: Member) -> HttpResponse:
    dismiss_term(member.project, request.POST.get("text", ""))
    return _back(request, member, "vocabulary")


@require_POST
@for_roles(LEADS)
def undismiss(request: HttpRequest, member: Member, dismissal_id: int) -> HttpResponse:
    member.project.dismissals.filter(pk=dismissal_id).delete()
    return _back(request, member, "vocabulary")


@require_POST
@for_roles(LEADS)
def mark(request: HttpRequest, member: Member, term_id: int) -> HttpResponse:
    request_marking(get_object_or_404(member.project.terms, pk=term_id))
    return _back(request, member, "terms")


@require_POST
@for_roles(LEADS)
def remove(request: HttpRequest, member: Member, term_id: int) -> HttpResponse:
    if term := member.project.terms.filter(pk=term_id).first():
        remove_term(term)
        messages.success(request, f"“{term.text}” ({term.concept}) is removed from the vocabulary.")
    return _back(request, member, "terms")


@require_POST
@for_roles(LEADS)
def undo_list(request: HttpRequest, member: Member, list_id: int) -> HttpResponse:
    if (removed := undo_term_list(member.project, list_id)) is not None:
        messages.success(request, f"The term list is undone, which removed {counted(removed, 'term')}.")
    return _back(request, member, "terms")


@require_POST
@for_roles(LEADS)
def retry(request: HttpRequest, member: Member) -> HttpResponse:
    for job in _unfinished(member.project):
        repeat_job(job)
    return _back(request, member, "terms")
