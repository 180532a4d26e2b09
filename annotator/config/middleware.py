import re
from collections.abc import Callable
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from ml.errors import InputError

Handler = Callable[[HttpRequest], HttpResponse]

SAVED_FORM_COOKIE = "saved_form"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    return middleware


def api_errors_as_json(get_response: Handler) -> Handler:
    """Answers in JSON for errors outside a route's own code: an unknown path, a refused host, a crash."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path_info.startswith("/api/"):
            return response
        status = response.status_code
        if status == HTTPStatus.MOVED_PERMANENTLY:
            # A missing final slash. After a 301, clients would turn a POST into a GET.
            response.status_code = HTTPStatus.PERMANENT_REDIRECT
        elif status >= 400 and "json" not in response.get("Content-Type", ""):
            detail = "There is no such route. /api/docs/ lists them." if status == 404 else f"{response.reason_phrase}."
            return JsonResponse({"detail": detail}, status=status)
        return response

    return middleware


def confirm_saved_forms(get_response: Handler) -> Handler:
    """Tells the browser that it may drop its copy of an unsaved form. A view redirects once it has saved one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "POST" and response.status_code == HTTPStatus.FOUND and request.user.is_authenticated:
            form_id = request.POST.get(SAVED_FORM_COOKIE, "")
            if re.fullmatch("[0-9]{1,40}", form_id) and not isinstance(response, RefusalRedirect):
                response.set_cookie(SAVED_FORM_COOKIE, form_id, max_age=600, samesite="Lax", secure=request.is_secure())
        return response

    return middleware


class RefusalRedirect(HttpResponseRedirect):
    """A redirect back to the page of a refused action. Unlike other redirects, it confirms no saved form."""


class InputErrorMiddleware(MiddlewareMixin):
    """Shows the message of a refused action on the page that it came from."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, {request.get_host()}):
            messages.error(request, str(exception))
            return RefusalRedirect(origin)
        return render(request, "400.html", {"problem": str(exception)}, status=400)
