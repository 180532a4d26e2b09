"""Uploading a schema file to a project. The lead sees what it would change before anything does."""

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.core.forms import show_errors_on
from annotator.curation.schema.changes import add_schema, is_unused, replace_schema
from annotator.curation.schema.forms import UploadForm
from annotator.curation.schema.label_types import count_misfits
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member
from annotator.projects.schema_additions import SchemaAddition
from annotator.projects.schema_edits import EditConflict, fingerprint
from annotator.projects.schemas import read_schema
from ml.schema import Schema


@for_roles(LEADS, writes=True)
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    if "action" in request.POST:
        return _apply(request, member)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with show_errors_on(form):
            return _preview(request, member, *form.cleaned_data["file"])
    return project_page(request, member, "schema/upload.html", form=form)


def _apply(request: HttpRequest, member: Member) -> HttpResponse:
    file = read_schema(request.POST.get("schema", "").encode(), "The file")
    change = replace_schema if request.POST["action"] == "replace" else add_schema
    try:
        change(member, file, seen=request.POST.get("seen", ""))
    except EditConflict as error:
        return _preview(request, member, file, f"{error} Nothing is saved yet. This is what the file would change now.")
    messages.success(request, "The schema is saved.")
    return redirect("schema", member.project.slug)


def _preview(request: HttpRequest, member: Member, file: Schema, warning: str) -> HttpResponse:
    project = member.project
    addition = SchemaAddition(project.schema, file)
    return project_page(
        request,
        member,
        "schema/upload.html",
        addition=addition,
        file=file,
        encoded=msgspec.json.encode(file).decode(),
        seen=fingerprint(project.schema),
        misfits=count_misfits(project, addition.schema),
        unused=is_unused(project),
        warning=warning,
    )
