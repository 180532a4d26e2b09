from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from annotator.agreement import drawing, reading, sheets
from annotator.agreement.cells import CellOfMatrix
from annotator.agreement.measuring import Study
from annotator.agreement.methods import paragraph
from annotator.agreement.options import options_in
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.charts.downloads import csv_download, svg_download
from annotator.projects.models import Member

PAGE = 20


def _study(request: HttpRequest, member: Member) -> Study:
    return Study(member.project, options_in(request.GET, member.project), member)


def _address(request: HttpRequest, member: Member, page: str, **changes: Any) -> str:
    """Another of these pages, with the options of this one."""
    return f"{reverse(page, args=[member.project.slug])}?{urlencode(dict(request.GET.lists()) | changes, doseq=True)}"


def _cell_links(request: HttpRequest, member: Member, study: Study, version: int) -> Callable[[int, int], str] | None:
    names = study.categories(study.report.matrices[version])
    unmerged: dict[str, list[str]] = {"merge": []} if version else {}

    def link(row: int, column: int) -> str:
        return _address(request, member, "agreement-cell", row=names[row], column=names[column], **unmerged)

    return link if member.leads else None


@require_safe
@for_roles(OVERSEERS)
def dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    study = _study(request, member)
    charts = {
        "pairs": drawing.pairs(study, lambda names: _address(request, member, "agreement", curator=names)),
        "calibration": drawing.calibration(study),
        "time": drawing.over_time(study),
    }
    for version, name in enumerate(["confusion", "unmerged"][: len(study.report.matrices)]):
        charts[name] = drawing.confusion(study, version, _cell_links(request, member, study, version))
    return project_page(
        request,
        member,
        "agreement/dashboard.html",
        study=study,
        options=study.options,
        sets=member.project.calibrations.order_by("pk"),
        headlines=reading.headlines(study),
        scope=reading.scope(study),
        trust=reading.trust(study),
        differences=reading.differences(study),
        trend=reading.trend(study),
        finish=reading.finish(study),
        charts=charts,
        sheets={name: make(study) for name, make in sheets.SHEETS.items()},
    )


@require_safe
@for_roles(LEADS)
def cell(request: HttpRequest, member: Member) -> HttpResponse:
    study, row, column = _study(request, member), request.GET.get("row", ""), request.GET.get("column", "")
    found = CellOfMatrix(study, row, column)
    page = Paginator(found.sentence_ids, PAGE).get_page(request.GET.get("page"))
    shown = {"row": row, "column": column, "items": len(found.items), "entries": found.show_to(member, list(page))}
    return project_page(request, member, "agreement/cell.html", study=study, page=page, **shown)


@require_safe
@for_roles(OVERSEERS)
def methods(request: HttpRequest, member: Member) -> HttpResponse:
    study = _study(request, member)
    text = paragraph(study) if study.report.team["sentences"] else ""
    return project_page(request, member, "agreement/methods.html", study=study, text=text, sheet=sheets.paper(study))


@require_safe
@for_roles(OVERSEERS)
def chart(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if name not in drawing.CHARTS:
        raise Http404("There is no such chart.")
    return svg_download(f"{member.project.slug}-agreement-{name}", drawing.CHARTS[name](_study(request, member)))


@require_safe
@for_roles(OVERSEERS)
def table(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if name not in sheets.DOWNLOADS:
        raise Http404("There is no such table.")
    sheet = sheets.DOWNLOADS[name](_study(request, member))
    return csv_download(f"{member.project.slug}-agreement-{name}", sheet.for_csv())
