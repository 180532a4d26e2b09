import msgspec
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied, TooManyFilesSent
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.corpus.models import Upload
from annotator.exchange.imports import uploads
from annotator.exchange.imports.demo import demo_project
from annotator.exchange.imports.forms import OptionsForm, PubMedForm, UploadForm, VocabularyForm, initial_of
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.previews import ImportPreview
from annotator.exchange.imports.pubmed.eutils import NCBI_NOTICE
from annotator.exchange.imports.pubmed.fetch import PubMedSearch, failed_fetch, start_fetch
from annotator.exchange.imports.set_aside import reason_groups, set_aside_rows_of
from annotator.exchange.imports.undo import start_undo, why_not_undoable
from annotator.jobs.models import ACTIVE
from annotator.projects.access import LEADS, for_roles, project_page, user_of
from annotator.projects.models import Member


@require_POST
def open_demo(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_superuser:
        raise PermissionDenied("The demo is set up by an administrator.")
    return redirect("overview", demo_project().slug)


@csrf_exempt
@for_roles(LEADS)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    """The CSRF check is made after the files are counted.

    It parses them too, and would answer too many with a bare 400.
    """
    try:
        request.FILES  # noqa: B018
    except TooManyFilesSent:
        most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        messages.error(request, f"One upload can have {most:,} files at most. Pack them into a zip, and upload that.")
        return redirect("imports", member.project.slug)
    return _imports(request, member)


@csrf_protect
def _imports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with show_errors_on(form):
            upload = Upload(project=project, files=uploads.store_uploads(form.cleaned_data["uploads"]))
            uploads.start_preview(upload, ImportOptions())
            return redirect("import-preview", project.slug, upload.pk)
    uploads.discard_spent_uploads(project)
    jobs = project.jobs.filter(kind__in=("import", "import.pubmed", "import.undo")).order_by("pk")
    last = jobs.last()
    return project_page(
        request,
        member,
        "exchange/imports.html",
        form=form,
        vocabulary_form=VocabularyForm(),
        terms=project.terms.count(),
        term_lists=project.term_lists.only("project", "name", "created").annotate(size=Count("terms")).order_by("-pk"),
        failed_fetch=failed_fetch(project),
        waiting=[(each, uploads.name_of(each.files)) for each in project.uploads.order_by("pk")],
        jobs=jobs.filter(state__in=ACTIVE),
        last=last,
        errors=last.imports.exclude(error="").order_by("pk").values_list("error", flat=True) if last else [],
        page=Paginator(project.imports.finished(), 20).get_page(request.GET.get("page")),
    )


@for_roles(LEADS)
def preview(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    project = member.project
    upload = project.uploads.filter(pk=upload_id, is_vocabulary=False).select_related("job").first()
    if upload and "discard" in request.POST:
        uploads.discard(upload)
        messages.success(request, f"Discarded {uploads.name_of(upload.files)}. Nothing was imported.")
    if upload is None or "discard" in request.POST:
        return redirect("imports", project.slug)
    result = upload.job and upload.job.result
    shown = msgspec.convert(result or {}, ImportPreview)
    data = request.POST if request.method == "POST" else None
    previewed = msgspec.convert(upload.options, ImportOptions)
    form = OptionsForm(data, previewed, shown)
    if form.is_valid():
        with show_errors_on(form):
            options = form.options()
            if "import" in request.POST:
                if options.annotator == previewed.annotator or not shown.overrules(options):
                    uploads.commit(upload, options)
                    return redirect("imports", project.slug)
                messages.warning(request, "The files name their own annotators. Check whose work it will be.")
            uploads.start_preview(upload, options)
            return redirect("import-preview", project.slug, upload.pk)
    context = {"name": uploads.name_of(upload.files), "job": upload.job, "preview": shown if result else None}
    return project_page(
        request,
        member,
        "exchange/preview.html",
        form=form,
        options=previewed,
        overruled=shown.overrules(previewed),
        **context,
    )


@for_roles(LEADS, writes=True)
def pubmed(request: HttpRequest, member: Member) -> HttpResponse:
    failed = failed_fetch(member.project)
    initial = initial_of(failed[1]) | {"query": failed[0].text, "limit": failed[0].limit} if failed else {}
    form = PubMedForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        with show_errors_on(form):
            start_fetch(member.project, msgspec.convert(form.cleaned_data, PubMedSearch), form.options())
            return redirect("imports", member.project.slug)
    return project_page(request, member, "exchange/pubmed.html", form=form, notice=NCBI_NOTICE, failed=failed)


@for_roles(LEADS)
def set_aside(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    source = get_object_or_404(member.project.imports.finished(), pk=import_id)
    query = storable(request.GET.get("q", "")).strip()
    rows = set_aside_rows_of(source, storable(request.GET.get("kind", "")), query)
    page = Paginator(rows, 250).get_page(request.GET.get("page"))
    context = {"source": source, "kinds": reason_groups(source), "page": page, "query": query}
    return project_page(request, member, "exchange/set_aside.html", **context)


@for_roles(LEADS, writes=True)
def undo(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    source = get_object_or_404(member.project.imports.finished(), pk=import_id)
    why_not = why_not_undoable(source)
    if request.method == "POST" and not why_not:
        start_undo(source)
        return redirect("imports", member.project.slug)
    return project_page(request, member, "exchange/undo.html", source=source, obstacle=why_not)
