from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from annotator.core.forms import show_errors_on
from annotator.curation.blinding import with_withheld_work
from annotator.curation.gold import count_states
from annotator.exchange.exports import releases
from annotator.exchange.exports.export import Export, ExportReport
from annotator.exchange.exports.forms import ExportForm
from annotator.exchange.exports.streaming import attachment
from annotator.projects.access import OVERSEERS, for_roles, project_page
from annotator.projects.models import Member

PAGE = 100


@for_roles(OVERSEERS)
def exports(request: HttpRequest, member: Member) -> HttpResponseBase:
    """The form leads to the report, and the report to the download, so that no loss goes unseen."""
    form, shown = ExportForm(request.GET or None, member=member), {}
    if form.is_valid():
        with show_errors_on(form):
            export = Export(member.project, form.selection(), member)
            if request.method == "POST":
                with show_errors_on(form):
                    return _freeze(request, member, export)
            elif "check" not in request.GET:
                return attachment(export.file_name, export)
            shown = _report_context(request, export.dry_run()) | {"export": export}
    return project_page(
        request,
        member,
        "exports/exports.html",
        form=form,
        states=count_states(member.project),
        hidden=with_withheld_work(member).count() if member.leads else 0,
        releases=releases.releases_for(member),
        **shown,
    )


def _freeze(request: HttpRequest, member: Member, export: Export) -> HttpResponse:
    if not member.leads:
        raise PermissionDenied("Releases are made by a lead.")
    made = releases.create_release(export, request.POST.get("name", "").strip())
    messages.success(request, f"The release {made.name} is frozen.")
    return redirect("release", member.project.slug, made.name)


def _report_context(request: HttpRequest, report: ExportReport) -> dict[str, Any]:
    page = Paginator(report.left_out, PAGE).get_page(request.GET.get("page"))
    return {"report": report, "reasons": report.reasons()[:10], "page": page}


@require_safe
@for_roles(OVERSEERS)
def release(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    found = releases.release_or_404(member, name)
    shown = _report_context(request, releases.report_of(found))
    return project_page(request, member, "exports/release.html", release=found, **shown)


@require_safe
@for_roles(OVERSEERS)
def download(request: HttpRequest, member: Member, name: str) -> HttpResponseBase:
    return releases.download(member, releases.release_or_404(member, name))
