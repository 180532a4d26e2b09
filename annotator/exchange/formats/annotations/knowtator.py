"""Knowtator XML, as eHOST saves it: NAME.txt.knowtator.xml, with its text in NAME.txt."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath

import msgspec

from annotator.exchange.formats.annotations.brat import EXTRAS_SUFFIX
from annotator.exchange.formats.annotations.companion_files import (
    collection_files,
    find_companion,
    sibling_path,
    text_for,
)
from annotator.exchange.formats.annotations.standoff import JAVA_UNITS, RawMention, RawRelation, Standoff
from annotator.exchange.formats.annotations.whole_text import Outline, exported_records
from annotator.exchange.formats.records import InputFile, Record, ReportSetAside, SetAside
from annotator.exchange.formats.xml import Element, elements, whole_number
from ml.errors import InputError
from ml.markup import Attributes

# Where our exports put a mention's concept.
CONCEPT_SLOT = "concept_id"
_ONTOLOGY_CLASS = re.compile(r"([A-Za-z_]+):\S*\d\S*")


def recognises(head: str) -> bool:
    return head.startswith("<") and bool(re.search(r"<annotations\s[^>]*textSource=", head))


def companions(source: InputFile) -> list[str]:
    schemas = [sibling_path(source, path) for path in ("projectschema.xml", "../config/projectschema.xml")]
    paths = _text_paths(source)
    own = (find_companion(source, *paths), _outline_path(source, paths[0]), *schemas)
    return [name for name in own if name and name in source.beside] + collection_files(source)


def _outline_path(source: InputFile, text_name: str) -> str:
    """Where our export of a whole text says which of its sentences are labelled."""
    return sibling_path(source, text_name.removesuffix(".txt") + EXTRAS_SUFFIX)


def _text_paths(source: InputFile) -> tuple[str, ...]:
    """Where the text may be: beside the XML file, or in an eHOST project's corpus folder."""
    stated = next((match[1] for line in source.lines() if (match := re.search('textSource="([^"]+)"', line))), "")
    own = re.sub(r"(\.knowtator)?\.xml$", "", PurePosixPath(source.name).name, flags=re.IGNORECASE)
    names = dict.fromkeys(filter(None, [PureWindowsPath(stated).name, own, f"{own}.txt"]))
    return tuple(folder + name for name in names for folder in ("", "../corpus/"))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    layers = [layer for root in elements(source, "annotations") for layer in _layers(root, set_aside)]
    paths = _text_paths(source)
    text, units = text_for(source, paths, [mark for layer in layers for mark in layer.marks], JAVA_UNITS)
    if beside := source.beside.get(_outline_path(source, paths[0])):
        try:
            outline = msgspec.json.decode("".join(beside.lines()), type=Outline).for_text(text)
        except (msgspec.DecodeError, InputError) as error:
            raise InputError(f"{beside.name} does not fit ({error}). Remove it to import the rest without it") from None
        yield from exported_records(text, outline, {each.annotator: each for each in layers}, units, set_aside)
        return
    annotations = tuple(layer.to_annotation(text, set_aside, units) for layer in layers)
    yield Record(
        where="", document=paths[0].removesuffix(".txt"), text=text, is_sentence=False, annotations=annotations
    )


def _layers(root: Element, set_aside: ReportSetAside) -> list[Standoff]:
    classes = {each.get("id"): each for each in root.iterfind("classMention")}
    slots = {each.get("id"): each for each in root if str(each.tag).endswith("SlotMention")}
    layers: dict[str, Standoff] = {}
    for annotation in root.iterfind("annotation"):
        name = _attribute(annotation, "mention", "id")
        if name not in classes:
            raise InputError(f"line {annotation.sourceline}: the annotation {name[:60]!r} has no <classMention>")
        annotator = " ".join((annotation.findtext("annotator") or "").split())
        layer = layers.setdefault(annotator, Standoff(annotator=annotator))
        layer.marks.append(_mark(annotation, name, _attribute(classes[name], "mentionClass", "id")))
        for reference in classes[name].iterfind("hasSlotMention"):
            if (slot := slots.get(reference.get("id"))) is None:
                continue
            if slot.tag == "complexSlotMention":
                layer.links += _links(name, slot)
            else:
                _add_attribute(layer.marks[-1], slot, set_aside)
    used = {each.get("id") for each in root.iterfind("classMention/hasSlotMention")}
    for name, slot in slots.items():
        if name not in used:
            why = f"a relation or attribute that belongs to no mention: {_attribute(slot, 'mentionSlot', 'id')[:80]}"
            set_aside(SetAside(f"line {slot.sourceline}", why, labels=len(slot.findall("complexSlotMentionValue"))))
    for each in root.iterfind("adjudicating"):
        set_aside(SetAside(f"line {each.sourceline}", "a working copy from eHOST's adjudication mode"))
    if len(layers) < 2 or _are_independent(list(layers.values())):
        return list(layers.values())
    set_aside(
        SetAside("", f"{' and '.join(layers)} made one annotation together, and who marked what is not kept"[:300])
    )
    shared = Standoff()
    for layer in layers.values():
        shared.marks += layer.marks
        shared.links += layer.links
    return [shared]


def _are_independent(layers: list[Standoff]) -> bool:
    """In eHOST each person has their own annotation. In Knowtator, several people may build one together."""
    places = [{mark.spans for mark in layer.marks} for layer in layers]
    return layers[0].marks[0].id.startswith("EHOST") or sum(map(len, places)) > len(set().union(*places))


def _attribute(parent: Element, tag: str, name: str) -> str:
    child = parent.find(tag)
    return "" if child is None else str(child.get(name, ""))


def _mark(annotation: Element, name: str, kind: str) -> RawMention:
    spans = tuple((whole_number(span, "start"), whole_number(span, "end")) for span in annotation.iterfind("span"))
    note = (annotation.findtext("annotationComment") or "").strip()
    mark = RawMention(f"line {annotation.sourceline}", name, spans, kind, annotation.findtext("spannedText"), note=note)
    # A class from an ontology is a concept, not a mention type. The ontology's prefix becomes the type.
    if match := _ONTOLOGY_CLASS.fullmatch(kind):
        mark.type, mark.concept = match[1], kind
    return mark


def _values(slot: Element) -> list[str]:
    return [each.get("value", "") for each in slot.iterfind(f"{slot.tag}Value")]


def _add_attribute(mark: RawMention, slot: Element, set_aside: ReportSetAside) -> None:
    name = _attribute(slot, "mentionSlot", "id")
    for value in filter(None, _values(slot)):
        if name == CONCEPT_SLOT and not mark.concept:
            mark.concept = value
        elif mark.attributes.setdefault(name, value) != value:
            set_aside(SetAside(f"line {slot.sourceline}", f"a second value of an attribute: {name} {value}"[:200]))


def _links(name: str, slot: Element) -> list[RawRelation]:
    where, label = f"line {slot.sourceline}", _attribute(slot, "mentionSlot", "id")
    attributes: Attributes = {each.get("id", ""): (each.text or "").strip() for each in slot.iterfind("attribute")}
    return [RawRelation(where, name, value, label, attributes=attributes) for value in _values(slot)]
