from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from annotator.agreement import plots, summaries, tables
from annotator.agreement.confusion_cell import ConfusionCell
from annotator.agreement.methods_paragraph import methods_paragraph
from annotator.agreement.options import options_from_query
from annotator.agreement.study import AgreementStudy
from annotator.core.downloads import csv_download, svg_download
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.models import Member

PAGE = 20


def _study(request: HttpRequest, member: Member) -> AgreementStudy:
    return AgreementStudy(member.project, options_from_query(request.GET, member.project), member)


def _url_with_options(request: HttpRequest, member: Member, page: str, **changes: Any) -> str:
    """The URL of another agreement page, keeping this request's options."""
    return f"{reverse(page, args=[member.project.slug])}?{urlencode(dict(request.GET.lists()) | changes, doseq=True)}"


def _cell_links(
    request: HttpRequest, member: Member, study: AgreementStudy, version: int
) -> Callable[[int, int], str] | None:
    names = study.categories(study.report.matrices[version])
    unmerged: dict[str, list[str]] = {"merge": []} if version else {}

    def link(row: int, column: int) -> str:
        return _url_with_options(request, member, "agreement-cell", row=names[row], column=names[column], **unmerged)

    return link if member.leads else None


@require_safe
@for_roles(OVERSEERS)
def dashboard(request: HttpRequest, member: Member) -> HttpResponse:
    study = _study(request, member)
    charts = {
        "pairs": plots.pairs(study, lambda names: _url_with_options(request, member, "agreement", curator=names)),
        "calibration": plots.calibration(study),
        "time": plots.over_time(study),
    }
    for version, name in enumerate(["confusion", "unmerged"][: len(study.report.matrices)]):
        charts[name] = plots.confusion(study, version, _cell_links(request, member, study, version))
    return project_page(
        request,
        member,
        "agreement/dashboard.html",
        study=study,
        options=study.options,
        sets=member.project.calibrations.order_by("pk"),
        headlines=summaries.headlines(study),
        scope=summaries.scope_summary(study),
        trust=summaries.reliability_summary(study),
        differences=summaries.disagreement_summary(study),
        trend=summaries.trend_summary(study),
        finish=summaries.forecast_summary(study),
        charts=charts,
        tables={name: make(study) for name, make in tables.TABLES.items()},
    )


@require_safe
@for_roles(LEADS)
def cell(request: HttpRequest, member: Member) -> HttpResponse:
    study, row, column = _study(request, member), request.GET.get("row", ""), request.GET.get("column", "")
    found = ConfusionCell(study, row, column)
    page = Paginator(found.sentence_ids, PAGE).get_page(request.GET.get("page"))
    shown = {"row": row, "column": column, "items": len(found.items), "entries": found.show_to(member, list(page))}
    return project_page(request, member, "agreement/cell.html", study=study, page=page, **shown)


@require_safe
@for_roles(OVERSEERS)
def methods(request: HttpRequest, member: Member) -> HttpResponse:
    study = _study(request, member)
    text = methods_paragraph(study) if study.report.team["sentences"] else ""
    return project_page(request, member, "agreement/methods.html", study=study, text=text, table=tables.paper(study))


@require_safe
@for_roles(OVERSEERS)
def chart(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if name not in plots.CHARTS:
        raise Http404("There is no such chart.")
    return svg_download(f"{member.project.slug}-agreement-{name}", plots.CHARTS[name](_study(request, member)))


@require_safe
@for_roles(OVERSEERS)
def table(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    if name not in tables.DOWNLOADS:
        raise Http404("There is no such table.")
    report_table = tables.DOWNLOADS[name](_study(request, member))
    return csv_download(f"{member.project.slug}-agreement-{name}", report_table.for_csv())
