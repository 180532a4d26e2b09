"""Template filters and tags for every page."""

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# Raw HTML stays text, and an image would call another server from inside the lab.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def percent(value: float | None) -> str:
    return f"{value:.1%}" if isinstance(value, int | float) else "–"


@register.filter
def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@register.simple_tag(takes_context=True)
def tab(context: template.Context, name: str, text: str, *args: object, exact: bool = False) -> SafeString:
    """A link to a project's page, marked when that page, or one under it, is open."""
    url, path = reverse(name, args=[context["project"].slug, *args]), context["request"].path
    here = path == url if exact else path.startswith(url)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", text)
