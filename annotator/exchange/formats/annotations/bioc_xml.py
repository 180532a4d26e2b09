"""BioC in XML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree
from msgspec.structs import replace

from annotator.exchange.formats.annotations import bioc
from annotator.exchange.formats.annotations.bioc_structs import Document, Passage, Relation
from annotator.exchange.formats.annotations.bioc_writer import document_of
from annotator.exchange.formats.annotations.json_objects import JsonItem
from annotator.exchange.formats.annotations.round_trip import documents_of
from annotator.exchange.formats.annotations.sparc import unwritable
from annotator.exchange.formats.records import ExportMetadata, InputFile, Record, ReportSetAside
from annotator.exchange.formats.xml import Element, elements_with_progress

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LISTS = ("passage", "sentence", "annotation", "relation", "location", "node")


def recognises(head: str) -> bool:
    return head.startswith("<") and bool(re.search(r"<collection[\s>]", head) and re.search("<(passage|key)", head))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    def items() -> Iterator[JsonItem]:
        for reached, each in elements_with_progress(source, "document"):
            yield JsonItem(f"line {each.sourceline}", reached, {"passages": []} | _fields(each))

    return bioc.records(items, source, set_aside)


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
    for group in documents_of(records):
        try:
            document = _document(document_of(_in_xml_characters(group), about.schema))
        except ValueError:
            if not (group := [record for record in group if _is_writable(record, about, set_aside)]):
                continue
            document = _document(document_of(_in_xml_characters(group), about.schema))
        yield etree.tostring(document, encoding="utf-8", pretty_print=True)
    yield b"</collection>\n"


def _in_xml_characters(records: list[Record]) -> list[Record]:
    """In a whole text, such as a PDF's, a control character becomes a space. Each unit's extras keep its true text."""
    whole = records[0].whole
    if whole is None or not _NOT_XML.search(whole.text):
        return records
    whole = whole._replace(text=_NOT_XML.sub(" ", whole.text))
    return [replace(each, whole=whole) for each in records]


def _is_writable(record: Record, about: ExportMetadata, set_aside: ReportSetAside) -> bool:
    try:
        _document(document_of(_in_xml_characters([record]), about.schema))
    except ValueError:
        set_aside(unwritable(record))
        return False
    return True


def _document(document: Document) -> Element:
    element = etree.Element("document")
    etree.SubElement(element, "id").text = str(document.id)
    _with_infons(element, document.infons).extend(map(_passage, document.passages))
    return _with_relations(element, document.relations)


def _passage(passage: Passage) -> Element:
    element = _with_infons(etree.Element("passage"), passage.infons)
    etree.SubElement(element, "offset").text = str(passage.offset)
    etree.SubElement(element, "text").text = passage.text
    for annotation in passage.annotations:
        child = _with_infons(etree.SubElement(element, "annotation", id=str(annotation.id)), annotation.infons)
        for location in annotation.locations:
            etree.SubElement(child, "location", offset=str(location.offset), length=str(location.length))
        etree.SubElement(child, "text").text = annotation.text
    return _with_relations(element, passage.relations)


def _with_relations(element: Element, relations: list[Relation]) -> Element:
    for relation in relations:
        child = _with_infons(etree.SubElement(element, "relation", id=str(relation.id)), relation.infons)
        for node in relation.nodes:
            etree.SubElement(child, "node", refid=str(node.refid), role=node.role or "")
    return element


def _with_infons(element: Element, infons: dict[str, str]) -> Element:
    for key, value in infons.items():
        etree.SubElement(element, "infon", key=key).text = value
    return element
