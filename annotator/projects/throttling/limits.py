"""The limits on passwords and one-time links. None depends on whether an account exists."""

import math
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from http import HTTPStatus
from ipaddress import IPv6Address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.core.views import View
from annotator.projects.throttling.attempts import Attempt, Limit, Throttled

# One address reaches its limit long before the name does, so a single stranger cannot lock an account's owner out.
PER_PERSON = 8
PER_NAME = 30
PER_ADDRESS = 50
LINKS_PER_ADDRESS = 20
BROWSER_KNOWN_FOR = timedelta(days=365)


def sign_in_limits(request: HttpRequest, name: str) -> list[Limit]:
    """The limits on a sign-in, the person's own first. A browser that is known for the name has only that one."""
    cookie, proof = _known_browser_cookie(name)
    if constant_time_compare(request.COOKIES.get(cookie, ""), proof):
        return [Limit(("known browser", name), PER_PERSON)]
    address = _address(request)
    return [
        Limit(("name at address", name, address), PER_PERSON),
        Limit(("name", name), PER_NAME),
        Limit(("address", address), PER_ADDRESS),
    ]


def own_password_limit(name: str) -> Limit:
    return Limit(("own password", name), PER_PERSON)


def throttled(view: View) -> View:
    """Answers a throttled attempt with 429. When the view signs someone in, a cookie marks their browser as known."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        before = request.user.pk
        try:
            response = view(request, **kwargs)
        except Throttled as refusal:
            context = {"minutes": math.ceil(refusal.seconds / 60)}
            response = render(request, "accounts/throttled.html", context, status=HTTPStatus.TOO_MANY_REQUESTS)
            response["Retry-After"] = refusal.seconds
        if request.user.pk not in (None, before):
            response.set_cookie(
                *_known_browser_cookie(request.user.get_username()),
                max_age=BROWSER_KNOWN_FOR,
                path=reverse("login"),
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return guarded


def one_time_link(view: View) -> View:
    """Limits guesses at a secret link. The view must answer a wrong link with 404."""

    @wraps(view)
    def counted(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        attempt = Attempt(Limit(("links", _address(request)), LINKS_PER_ADDRESS))
        response = view(request, **kwargs)
        if response.status_code != HTTPStatus.NOT_FOUND:
            attempt.succeeded()
        return response

    return throttled(counted)


def _known_browser_cookie(name: str) -> tuple[str, str]:
    """A cookie's name and value. Each account has its own, as people share computers."""
    digest = salted_hmac("axonote.known-browser", name, algorithm="sha256").hexdigest()
    return f"known_{digest[:8]}", digest[8:]


def _address(request: HttpRequest) -> str:
    text = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError):
        address = IPv6Address(text)
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return text
