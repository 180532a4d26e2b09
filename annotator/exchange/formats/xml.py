"""Reading XML a piece at a time, and never anything that it points to."""

import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from annotator.exchange.records import Source
from ml.errors import InputError

Element = Any


def elements(source: Source, *tags: str) -> Iterator[Element]:
    """Each finished element with one of these tags. It is freed once the next is asked for."""
    # An editor may leave blank lines above the declaration, where XML allows none.
    data = re.sub(rb"\A(\s+)(<\?xml[^>]*>)", rb"\2\1", source.data)
    events = etree.iterparse(
        io.BytesIO(data), tag=tags, resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        for _, element in events:
            yield element
            element.clear(keep_tail=True)
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise InputError(f"line {error.lineno}: broken XML: {error.msg}") from None


def whole_number(element: Element, attribute: str) -> int:
    try:
        return int(element.get(attribute, ""))
    except ValueError:
        raise InputError(
            f"line {element.sourceline}: <{element.tag}> needs a whole number for {attribute!r}, "
            f"not {element.get(attribute)!r}"
        ) from None
