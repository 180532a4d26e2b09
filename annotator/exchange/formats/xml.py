"""Streaming XML parsing. External entities and DTDs are never loaded."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from annotator.exchange.formats.math_notation import from_mathml, without_script_tags
from annotator.exchange.formats.records import InputFile
from ml.errors import InputError

Element = Any

_BLOCK = 1 << 16
_ONE_BYTE = re.compile(rb"<\?xml[^>]*encoding=.(?:ISO-8859-1|latin-?1|windows-1252)\b", re.IGNORECASE)


def elements(source: InputFile, *tags: str) -> Iterator[Element]:
    """Each finished element with one of these tags. It is freed once the next is asked for."""
    return (element for _, element in elements_with_progress(source, *tags))


def elements_with_progress(source: InputFile, *tags: str) -> Iterator[tuple[float, Element]]:
    """As `elements`, each with how far through the file it is, from 0 to 1."""
    parser = etree.XMLPullParser(
        tag=tags, resolve_entities="internal", load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    position = 0
    with source.open() as file:
        # An editor may leave blank lines above the declaration, where XML allows none.
        block = re.sub(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)", rb"\2\1", file.read(_BLOCK))
        if _ONE_BYTE.match(block):
            # The parser accepts any byte in these encodings, so it would not notice a wrong one.
            _check_encoding(source)
        while True:
            try:
                parser.feed(block) if block else parser.close()
            except etree.XMLSyntaxError as error:
                if "encod" in error.msg.lower():
                    _check_encoding(source)
                raise InputError(f"line {error.lineno}: broken XML: {error.msg}") from None
            for _, element in parser.read_events():
                yield source.share(position), element
                element.clear(keep_tail=True)
                while element.getprevious() is not None:
                    del element.getparent()[0]
            if not block:
                return
            position += len(block)
            block = file.read(_BLOCK)


def _check_encoding(source: InputFile) -> None:
    for _ in source.lines():
        pass


def text_of(element: Element | None, stand_in: Callable[[Element], str | None] = lambda element: None) -> str:
    """The element's text, without markup and with single spaces.

    `stand_in` may return the text for an inner element.
    """
    return "" if element is None else " ".join(without_script_tags(_inner_text(element, stand_in)).split())


def _inner_text(element: Element, stand_in: Callable[[Element], str | None]) -> str:
    text = element.text or ""
    for child in element:
        if (inner := stand_in(child)) is None:
            tag = child.tag.rpartition("}")[2]
            inner = from_mathml(child) if tag == "math" else _inner_text(child, stand_in)
            if tag in ("sup", "sub", "inf"):
                # The tags stay for now, since a superscript's plain form depends on the text around it.
                inner = f"<{tag}>{inner}</{tag}>"
            elif tag == "math" and text[-1:].isdecimal() and inner[:1].isdecimal():
                inner = f" {inner}"
        text += inner + (child.tail or "")
    return text


def whole_number(element: Element, attribute: str) -> int:
    try:
        return int(element.get(attribute, ""))
    except ValueError:
        raise InputError(
            f"line {element.sourceline}: <{element.tag}> needs a whole number for {attribute!r}, "
            f"not {element.get(attribute)!r}"
        ) from None
