"""Finding a request's real client address and scheme behind a trusted reverse proxy."""

from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

from annotator.config.middleware import Handler


def behind_proxy(get_response: Handler) -> Handler:
    public = urlsplit(settings.PUBLIC_URL)
    if not settings.PROXIES and public.scheme != "https":
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        meta = request.META
        if meta.get("HTTP_HOST") == public.netloc:
            meta["wsgi.url_scheme"] = public.scheme
        if _is_proxy(meta.get("REMOTE_ADDR", "")):
            meta["REMOTE_ADDR"] = _client_address(meta["REMOTE_ADDR"], meta.get("HTTP_X_FORWARDED_FOR", ""))
            if (scheme := meta.get("HTTP_X_FORWARDED_PROTO", "").rpartition(",")[2].strip()) in ("http", "https"):
                meta["wsgi.url_scheme"] = scheme
        return get_response(request)

    return middleware


def _client_address(peer: str, forwarded: str) -> str:
    """The last address in X-Forwarded-For that is not a trusted proxy. A client can forge anything left of it."""
    for hop in reversed(forwarded.split(",")):
        try:
            peer = str(ip_address(hop.strip()))
        except ValueError:
            break
        if not _is_proxy(peer):
            break
    return peer


def _is_proxy(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return any(address in network for network in settings.PROXIES)
