"""Disabling the links and forms that an archived project would refuse.

Each one is checked against what its target view declares (`for_roles(writes=...)`), so templates need no condition for
archiving, and cannot forget one.
"""

from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from django.urls import Resolver404, resolve
from django.utils.html import escape

from annotator.core.views import would_write

REASON = "This project is archived, so it is read-only."
FIELDS = ("button", "input", "select", "textarea")
HTMX_METHODS = ("get", "post", "put", "patch", "delete")

Attributes = dict[str, str | None]


class _Tag(NamedTuple):
    name: str
    attributes: Attributes
    start: int
    end: int
    # The attributes of the form that it stands in.
    form: Attributes | None


class _ControlFinder(HTMLParser):
    """Finds a page's links, forms and fields, and where in its text each start tag lies."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[_Tag] = []
        self._form: Attributes | None = None
        self._line_starts = [0, *(at + 1 for at, character in enumerate(html) if character == "\n")]
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "form":
            self._form = dict(attrs)
        if tag in ("a", "form", *FIELDS):
            line, column = self.getpos()
            start = self._line_starts[line - 1] + column
            self.tags.append(_Tag(tag, dict(attrs), start, start + len(self.get_starttag_text() or ""), self._form))

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._form = None


def _target_of(tag: _Tag, forms: dict[str | None, Attributes]) -> tuple[str, str] | None:
    """The method and address that using this link or field leads to."""
    own = tag.attributes
    form = forms.get(own["form"]) if "form" in own else tag.form
    for attributes in (own, form if form and tag.name in FIELDS else {}):
        for method in HTMX_METHODS:
            if f"hx-{method}" in attributes:
                return method, attributes[f"hx-{method}"] or ""
    if tag.name == "a":
        return ("get", own["href"] or "") if "href" in own else None
    if form is None or tag.name == "form":
        return None
    return own.get("formmethod") or form.get("method") or "get", own.get("formaction") or form.get("action") or ""


def _is_refused(method: str, address: str, page: str, slug: str) -> bool:
    try:
        target = urlsplit(urljoin(page, address))
        match = resolve(unquote(target.path))
    except (Resolver404, ValueError):
        # A link in the guidelines can be anything.
        return False
    is_ours = not target.netloc and match.kwargs.get("slug") == slug
    return is_ours and would_write(method.upper(), getattr(match.func, "writes", None))


def disable_write_controls(html: str, page: str, slug: str) -> str:
    """The page at this path, with every control that would change the project `slug` turned off."""
    tags = _ControlFinder(html).tags
    forms = {tag.attributes.get("id"): tag.attributes for tag in tags if tag.name == "form"}
    parts, done = [], 0
    for tag in tags:
        if (request := _target_of(tag, forms)) and _is_refused(*request, page, slug):
            kept = {name: value for name, value in tag.attributes.items() if name not in ("href", "aria-label")}
            off = kept | {"aria-disabled": "true"} if tag.name == "a" else tag.attributes | {"disabled": ""}
            written = "".join(f' {name}="{escape(value or "")}"' for name, value in (off | {"title": REASON}).items())
            parts += [html[done : tag.start], f"<{tag.name}{written}>"]
            done = tag.end
    return "".join([*parts, html[done:]])
