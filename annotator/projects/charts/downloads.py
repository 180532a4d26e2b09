import csv
from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def _attachment(name: str, content: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=f"{content_type}; charset=utf-8", headers=headers)


def svg_download(name: str, chart: str) -> HttpResponse:
    return _attachment(f"{name}.svg", chart, "image/svg+xml")


def csv_download(name: str, rows: Iterable[Iterable[str | float | None]]) -> HttpResponse:
    """Give numbers as numbers: every string is quoted, and kept from being read as a formula."""
    # Without the mark, Excel reads UTF-8 in the system's old code page.
    response = _attachment(f"{name}.csv", "\ufeff", "text/csv")
    csv.writer(response, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return response


def _inert(cell: str | float | None) -> str | float | None:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
