from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.core.text_diff import text_diff
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.guidelines import MAX_GUIDELINES, save_guidelines
from annotator.projects.models import Guidelines, Member
from annotator.projects.schema_edits import EditConflict

PAGE_SIZE = 15


class GuidelinesForm(forms.Form):
    based_on = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(label="Markdown", required=False, strip=False, widget=forms.Textarea({"rows": 22}))


@for_roles(LEADS)
def edit(request: HttpRequest, member: Member) -> HttpResponse:
    """`?from=` starts from the text of an older version."""
    versions = member.project.guidelines
    latest = versions.latest()
    start = _version(member, request.GET["from"]) if "from" in request.GET else latest
    form = GuidelinesForm(request.POST or None, initial={"based_on": latest.version, "text": start.text})
    conflict = {}
    if form.is_valid():
        with show_errors_on(form):
            try:
                saved = save_guidelines(member, **form.cleaned_data)
            except EditConflict as error:
                latest, base = versions.latest(), versions.filter(version=form.cleaned_data["based_on"]).first()
                form.data = {**request.POST.dict(), "based_on": latest.version}
                conflict = {"outdated": error, "runs": text_diff(base.text if base else "", latest.text)}
            else:
                messages.success(request, f"Curators now see version {saved.version}.")
                return redirect("edit-guidelines", member.project.slug)
    listed = versions.select_related("author").defer("text").order_by("-version")
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    return project_page(request, member, "schema/guidelines.html", form=form, latest=latest, page=page, **conflict)


@require_POST
@for_roles(LEADS)
def preview(request: HttpRequest, member: Member) -> HttpResponse:
    return project_page(request, member, "schema/preview.html", text=request.POST.get("text", "")[:MAX_GUIDELINES])


@for_roles(LEADS)
def version(request: HttpRequest, member: Member, number: int) -> HttpResponse:
    """One version, compared with the one that `?with=` names, or else with its neighbour."""
    shown = _version(member, str(number))
    numbers = list(
        member.project.guidelines.exclude(pk=shown.pk).order_by("-version").values_list("version", flat=True)
    )
    context: dict[str, object] = {"shown": shown, "numbers": numbers}
    if numbers:
        other = _version(member, request.GET.get("with", str(number - 1 or 2)))
        older, newer = sorted((shown, other), key=lambda each: each.version)
        context |= {"other": other, "older": older, "newer": newer, "runs": text_diff(older.text, newer.text)}
    return project_page(request, member, "schema/version.html", **context)


def _version(member: Member, number: str) -> Guidelines:
    if not number.isdecimal() or len(number) > 9:
        raise Http404("There is no such version.")
    return get_object_or_404(member.project.guidelines.select_related("author"), version=int(number))
