"""Writing an eHOST project, or one for each annotator: its corpus, its saved annotations and its schema."""

from collections.abc import Iterable, Iterator
from itertools import count, product

import msgspec
from lxml import etree

from annotator.exchange.formats.annotations.attributes import as_text
from annotator.exchange.formats.annotations.brat import EXTRAS_SUFFIX
from annotator.exchange.formats.annotations.document_files import DocumentFile, document_files
from annotator.exchange.formats.annotations.document_layout import UNWRITABLE, quoted
from annotator.exchange.formats.annotations.knowtator import CONCEPT_SLOT
from annotator.exchange.formats.annotations.offsets import to_utf16
from annotator.exchange.formats.annotations.round_trip import AnnotationExtras, Extras
from annotator.exchange.formats.annotations.whole_text import outline_of
from annotator.exchange.formats.records import ExportMetadata, Record, ReportSetAside
from annotator.exchange.formats.xml import Element
from ml.markup import Markup
from ml.schema import Attribute, Schema

# A blank line, so that an import finds the same sentences.
_BETWEEN_SENTENCES = "\n\n"


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    folders: dict[str, None] = {}
    for file in document_files(records, set_aside, _BETWEEN_SENTENCES):
        folder = file.annotator and f"{file.annotator}/"
        folders[folder] = None
        layout = file.layout
        yield f"{folder}corpus/{file.name}.txt", [(layout.text if layout.is_whole else f"{layout.text}\n").encode()]
        if layout.is_whole or about.schema.whole_documents:
            whose = (AnnotationExtras(file.annotator_name),)
            extras = [Extras(file.name, section=unit.record.section, annotations=whose) for unit in layout.units]
            outline = outline_of(layout, extras, whole_documents=about.schema.whole_documents)
            yield f"{folder}saved/{file.name}{EXTRAS_SUFFIX}", [msgspec.json.encode(outline)]
        yield f"{folder}saved/{file.name}.txt.knowtator.xml", [_serialised(_annotations(file))]
    for folder in folders:
        yield f"{folder}config/projectschema.xml", [_serialised(_project_schema(about.schema))]


def _serialised(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    child = etree.SubElement(parent, tag, attributes)
    child.text = text
    return child


def _annotations(file: DocumentFile) -> Element:
    root = etree.Element("annotations", textSource=f"{file.name}.txt")
    ids = (f"EHOST_Instance_{number}" for number in count(1))
    for markup in file.markups:
        _add_markup(root, file.layout.text, markup, file.annotator_name, ids)
    return root


def _add_markup(root: Element, text: str, markup: Markup, annotator: str, ids: Iterator[str]) -> None:
    names = {mention.id: next(ids) for mention in markup.mentions}
    for mention in markup.mentions:
        element, (spans, words) = _add(root, "annotation"), quoted(text, mention.spans)
        _add(element, "mention", id=names[mention.id])
        _add(element, "annotator", annotator, id="eHOST_2010")
        for start, end in spans:
            _add(element, "span", start=str(to_utf16(text, start)), end=str(to_utf16(text, end)))
        _add(element, "spannedText", words)
        slots = []
        concept = {CONCEPT_SLOT: UNWRITABLE.sub(" ", mention.concept)} if mention.concept else {}
        for name, value in (as_text(mention.attributes) | concept).items():
            slots.append(slot := _add(root, "stringSlotMention", id=next(ids)))
            _add(slot, "mentionSlot", id=name)
            _add(slot, "stringSlotMentionValue", value=value)
        for relation in (each for each in markup.relations if each.head == mention.id):
            slots.append(slot := _add(root, "complexSlotMention", id=next(ids)))
            _add(slot, "mentionSlot", id=relation.label)
            for name, value in as_text(relation.attributes).items():
                _add(slot, "attribute", value, id=name)
            _add(slot, "complexSlotMentionValue", value=names[relation.tail])
        kind = _add(root, "classMention", id=names[mention.id])
        for slot in slots:
            _add(kind, "hasSlotMention", id=str(slot.get("id")))
        _add(kind, "mentionClass", words, id=mention.type)


def _project_schema(schema: Schema) -> Element:
    root = etree.Element("eHOST_Project_Configure", Version="1.0")
    _add_definitions(root, schema.attributes_on("mention"))
    rules, classes = _add(root, "Relationship_Rules"), _add(root, "classDefs")
    for label in schema.current_labels:
        allowed = [ends for ends in product(schema.current_types, repeat=2) if schema.fits(label.name, *ends)]
        sides = ("|".join(f"({kind})" for kind in dict.fromkeys(side)) for side in zip(*allowed, strict=True))
        rule = _add(rules, "Relationship_Rule")
        _add(rule, "Name", label.name)
        _add(rule, "Definition", "".join(f"({side})" for side in sides))
        _add_definitions(rule, schema.attributes_on("relation"))
    for name in schema.current_types:
        kind = _add(classes, "classDef")
        fields = {"Name": name, "RGB_R": "255", "RGB_G": "255", "RGB_B": "0", "InHerit_Public_Attributes": "true"}
        for tag, text in (fields | {"Source": "eHOST"}).items():
            _add(kind, tag, text)
    return root


def _add_definitions(parent: Element, attributes: Iterable[Attribute]) -> None:
    definitions = _add(parent, "attributeDefs")
    for attribute in attributes:
        definition = _add(definitions, "attributeDef")
        _add(definition, "Name", attribute.name)
        for value in attribute.values or ("true", "false"):
            _add(definition, "attributeDefOptionDef", value)
