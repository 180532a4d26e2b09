import sys
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.core.database_errors import is_outage
from annotator.jobs.status import living_workers

UNAVAILABLE: dict[str, Any] = {"status": HTTPStatus.SERVICE_UNAVAILABLE, "headers": {"Retry-After": "5"}}


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """A missing worker is no failure: labelling goes on, and restarting the web server would not bring one."""
    try:
        workers = {queue: len(names) for queue, names in living_workers().items()}
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, **UNAVAILABLE)
    return JsonResponse({"status": "ok", "workers": workers})


def server_error(request: HttpRequest) -> HttpResponse:
    """Answers 503 during a database outage. A middleware could not, as it would miss a failure to load the session."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": "The database is away. Try again in a moment."}, **UNAVAILABLE)
    # Rendered without the request, as its user would have to be read from the database.
    return HttpResponse(render_to_string("503.html"), **UNAVAILABLE)


@login_not_required
@require_safe
def api_schema(request: HttpRequest) -> JsonResponse:
    # Imported here, since it pulls in Django's test framework.
    from drf_spectacular.generators import SchemaGenerator

    return JsonResponse(SchemaGenerator().get_schema(public=True))


@login_not_required
@require_safe
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
