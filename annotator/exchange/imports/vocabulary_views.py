"""Uploading a term list, and its preview."""

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from annotator.core.forms import show_errors_on
from annotator.corpus.models import Upload
from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports import uploads
from annotator.exchange.imports.demo import add_starter_vocabulary
from annotator.exchange.imports.forms import TermOptionsForm, VocabularyForm
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.vocabulary import (
    columns_in,
    describe_added_terms,
    import_vocabulary,
    preview_vocabulary,
)
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError


@require_POST
@for_roles(LEADS)
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, VocabularyForm(request.POST, request.FILES)
    if "starter" in request.POST:
        messages.success(request, describe_added_terms(add_starter_vocabulary(project)))
        return redirect("imports", project.slug)
    if not form.is_valid():
        raise InputError("Choose a file that has terms in it.")
    options = msgspec.to_builtins(ImportOptions(focus=form.cleaned_data["focus"]))
    made = project.uploads.create(
        files=uploads.store_uploads([form.cleaned_data["file"]]), options=options, is_vocabulary=True
    )
    return redirect("vocabulary-preview", project.slug, made.pk)


@for_roles(LEADS)
def preview(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    project = member.project
    waiting = project.uploads.filter(pk=upload_id, is_vocabulary=True).first()
    if waiting and "discard" in request.POST:
        uploads.discard(waiting)
        messages.success(request, f"Discarded {uploads.name_of(waiting.files)}. No term was added.")
    if waiting is None or "discard" in request.POST:
        return redirect("imports", project.slug)
    options = msgspec.convert(waiting.options, ImportOptions)
    data = request.POST if request.method == "POST" else None
    form = TermOptionsForm(data, options, *columns_in(_source(waiting, options)))
    if form.is_valid():
        options = form.options()
        project.uploads.filter(pk=waiting.pk).update(options=msgspec.to_builtins(options))
        if "import" not in request.POST:
            return redirect("vocabulary-preview", project.slug, waiting.pk)
        with show_errors_on(form):
            added = import_vocabulary(project, _source(waiting, options), focus=options.focus)
            uploads.discard(waiting)
            messages.success(request, describe_added_terms(added))
            return redirect("imports", project.slug)
    try:
        shown, error = preview_vocabulary(project, _source(waiting, options)), ""
    except InputError as refusal:
        shown, error = None, str(refusal)
    context = {"name": uploads.name_of(waiting.files), "form": form, "preview": shown, "error": error}
    return project_page(request, member, "exchange/vocabulary_preview.html", **context)


def _source(waiting: Upload, options: ImportOptions) -> InputFile:
    return replace(uploads.input_files_of(waiting.files)[0], columns=options.columns)
