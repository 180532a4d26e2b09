"""Responses that download a chart as SVG or a table as CSV."""

import csv
from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from ml.text.spreadsheets import escape_formula


def _attachment(name: str, content: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=f"{content_type}; charset=utf-8", headers=headers)


def svg_download(name: str, chart: str) -> HttpResponse:
    return _attachment(f"{name}.svg", chart, "image/svg+xml")


def csv_download(name: str, rows: Iterable[Iterable[str | float | None]]) -> HttpResponse:
    """Give numbers as numbers: every string is quoted, and kept from being read as a formula."""
    # Without a byte order mark, Excel reads UTF-8 as the system's legacy code page.
    response = _attachment(f"{name}.csv", "\ufeff", "text/csv")
    safe = ([escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(response, quoting=csv.QUOTE_NONNUMERIC).writerows(safe)
    return response
