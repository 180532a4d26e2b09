import msgspec
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotator.corpus.models import State
from annotator.curation.blindness import may_have_to_label
from annotator.curation.gold import count_states
from annotator.exchange.demo import add_starter_vocabulary, demo_project
from annotator.exchange.exporting import Export, Report
from annotator.exchange.forms import ExportForm, ImportForm, VocabularyForm
from annotator.exchange.preparing import Options
from annotator.exchange.records import Source
from annotator.exchange.uploads import discard_spent_uploads, start_import
from annotator.exchange.vocabularies import describe, import_vocabulary
from annotator.jobs.models import ACTIVE
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page, user_of
from annotator.projects.forms import errors_to
from annotator.projects.models import Member
from ml.errors import InputError


@require_POST
def open_demo(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_superuser:
        raise PermissionDenied("The demo is set up by an administrator.")
    return redirect("overview", demo_project().slug)


@for_roles(LEADS)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_to(form):
            start_import(project, form.cleaned_data["uploads"], msgspec.convert(form.cleaned_data, Options))
            return redirect("imports", project.slug)
    discard_spent_uploads(project)
    jobs = project.jobs.filter(kind="import").order_by("pk")
    finished = project.imports.exclude(published=False, error="").defer("set_aside").order_by("-pk")
    return project_page(
        request,
        member,
        "exchange/imports.html",
        form=form,
        vocabulary_form=VocabularyForm(),
        terms=project.terms.count(),
        jobs=jobs.filter(state__in=ACTIVE),
        last=jobs.last(),
        page=Paginator(finished, 20).get_page(request.GET.get("page")),
    )


@for_roles(LEADS)
def set_aside(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    source = get_object_or_404(member.project.imports, pk=import_id)
    page = Paginator(source.set_aside, 250).get_page(request.GET.get("page"))
    return project_page(request, member, "exchange/set_aside.html", source=source, page=page)


@require_POST
@for_roles(LEADS)
def upload_vocabulary(request: HttpRequest, member: Member) -> HttpResponse:
    form = VocabularyForm(request.POST, request.FILES)
    if "starter" in request.POST:
        counts = add_starter_vocabulary(member.project)
    elif form.is_valid():
        upload = form.cleaned_data["file"]
        counts = import_vocabulary(member.project, Source(upload.name, upload.read()), focus=form.cleaned_data["focus"])
    else:
        raise InputError("Choose a file that has terms in it.")
    messages.success(request, describe(counts))
    return redirect("imports", member.project.slug)


@for_roles(OVERSEERS)
def exports(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = ExportForm(request.GET or None)
    if not form.is_valid():
        return _export_page(request, member, form)
    if form.cleaned_data["all_annotators"] and not member.leads:
        raise PermissionDenied("Viewers can export gold, but not each curator's work.")
    export = Export(member.project, reader=member if member.leads else None, **form.cleaned_data)
    if "check" in request.GET:
        return _export_page(request, member, form, export.rehearse())
    disposition = content_disposition_header(True, export.file_name)
    return StreamingHttpResponse(
        export, content_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )


def _export_page(request: HttpRequest, member: Member, form: ExportForm, report: Report | None = None) -> HttpResponse:
    if not member.leads:
        del form.fields["all_annotators"]
    return project_page(
        request,
        member,
        "exchange/exports.html",
        form=form,
        states=count_states(member.project),
        hidden=may_have_to_label(member).exclude(state=State.OPEN).count() if member.leads else 0,
        report=report,
        page=Paginator(report.left_out if report else [], 250).get_page(request.GET.get("page")),
    )
