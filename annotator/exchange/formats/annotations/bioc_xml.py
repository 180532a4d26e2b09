"""BioC in XML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from annotator.exchange.formats.annotations import bioc
from annotator.exchange.formats.annotations.json_objects import JsonItem
from annotator.exchange.formats.annotations.round_trip import documents_of
from annotator.exchange.formats.annotations.sparc import unwritable
from annotator.exchange.formats.records import ExportMetadata, InputFile, Record, ReportSetAside
from annotator.exchange.formats.xml import Element, elements_with_progress

_LISTS = ("passage", "sentence", "annotation", "relation", "location", "node")


def recognises(head: str) -> bool:
    return head.startswith("<") and bool(re.search(r"<collection[\s>]", head) and re.search("<(passage|key)", head))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    def items() -> Iterator[JsonItem]:
        for reached, each in elements_with_progress(source, "document"):
            yield JsonItem(f"line {each.sourceline}", reached, {"passages": []} | _fields(each))

    return bioc.records(items, set_aside, predictions=bool(source.suggestions))


def _fields(element: Element) -> dict[str, Any]:
    """The element as the dictionary that BioC's JSON would have."""
    fields: dict[str, Any] = dict(element.items())
    for child in element:
        if child.tag == "infon":
            fields.setdefault("infons", {})[child.get("key", "")] = child.text or ""
        elif child.tag in _LISTS:
            fields.setdefault(f"{child.tag}s", []).append(_fields(child))
        elif child.tag == "text":
            fields["text"] = "".join(child.itertext())
        elif child.tag in ("id", "offset"):
            fields[child.tag] = (child.text or "").strip()
    return fields


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    yield b"<collection>\n<source>Axonote</source>\n<date/>\n<key/>\n"
    for sentences in documents_of(records):
        document = etree.Element("document")
        name = etree.SubElement(document, "id")
        _with_infons(document, bioc.document_infons(sentences))
        for record, passage in bioc.passages_of(sentences):
            try:
                name.text = record.document
                document.append(_passage(passage))
            except ValueError:
                set_aside(unwritable(record))
        if document.find("passage") is not None:
            yield etree.tostring(document, encoding="utf-8", pretty_print=True)
    yield b"</collection>\n"


def _passage(passage: bioc.Passage) -> Element:
    element = _with_infons(etree.Element("passage"), passage.infons)
    etree.SubElement(element, "offset").text = str(passage.offset)
    etree.SubElement(element, "text").text = passage.text
    for annotation in passage.annotations:
        child = _with_infons(etree.SubElement(element, "annotation", id=str(annotation.id)), annotation.infons)
        for location in annotation.locations:
            etree.SubElement(child, "location", offset=str(location.offset), length=str(location.length))
        etree.SubElement(child, "text").text = annotation.text
    for relation in passage.relations:
        child = _with_infons(etree.SubElement(element, "relation", id=str(relation.id)), relation.infons)
        for node in relation.nodes:
            etree.SubElement(child, "node", refid=str(node.refid), role=node.role or "")
    return element


def _with_infons(element: Element, infons: dict[str, str]) -> Element:
    for key, value in infons.items():
        etree.SubElement(element, "infon", key=key).text = value
    return element
