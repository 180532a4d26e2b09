"""SVG elements. Attributes carry the colours of a downloaded file; on a page, charts.css overrides them by class."""

import re

from django.utils.html import conditional_escape, escape
from django.utils.safestring import SafeString, mark_safe

INK, SOFT, LINE, PAPER = "#1c252c", "#566470", "#dde2e6", "#fff"
# The light values of site.css's hue-0 and on.
HUES = ("#0069a5", "#ad4700", "#007355", "#9c4478", "#7a6000", "#5b4bb0")
# The server cannot measure text, so this is a generous estimate, in pixels.
CHARACTER_WIDTH = 7.2

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def element(tag: str, *children: str, **attributes: str | float) -> SafeString:
    """Text is escaped. An attribute is written with hyphens for its underscores, and `class_` for class."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(value) if isinstance(value, str) else round(value, 2)}"'
        for name, value in attributes.items()
    )
    return mark_safe(f"<{tag}{written}>{''.join(map(conditional_escape, children))}</{tag}>")


def text(words: str, x: float, y: float, *, anchor: str = "middle", soft: bool = False, **more: str) -> SafeString:
    tone = {"class_": "soft", "fill": SOFT} if soft else {"class_": "ink", "fill": INK}
    return element("text", words, x=x, y=y, text_anchor=anchor, **tone, **more)


def shortened(words: str, most: int) -> str:
    """Cut in the middle: names often differ only at the end."""
    return words if len(words) <= most else f"{words[: most - 7]}…{words[-6:]}"


def svg_document(
    title: str, width: float, height: float, parts: list[SafeString], *, links: bool = False
) -> SafeString:
    drawn = element(
        "svg",
        element("rect", class_="paper", width=width, height=height, fill=PAPER),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        class_="chart",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        font_family="system-ui, Helvetica, Arial, sans-serif",
        font_size=12,
        # A screen reader does not look inside an image, so a chart with links is a group.
        role="group" if links else "img",
        aria_label=title,
    )
    return mark_safe(_NOT_XML.sub(" ", drawn))
