"""What all API routes share."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec
from django.core.exceptions import RequestDataTooBig
from rest_framework import renderers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import member_or_404, user_of
from annotator.projects.models import Member, Role
from ml.errors import InputError

T = TypeVar("T")


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        # Django REST framework's own messages are a subclass of str.
        return b"" if data is None else msgspec.json.encode(data, enc_hook=str)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    # Imported late: the views module reads the setting that names this one.
    from rest_framework.views import exception_handler

    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": "The request is larger than 2.5 MB."}, status=413)
    return exception_handler(error, context)


def caller(request: Request, slug: str, roles: Collection[Role]) -> Member:
    return member_or_404(user_of(request), slug, roles)


def body_of(request: Request, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"The request's JSON is not right: {error}") from None
