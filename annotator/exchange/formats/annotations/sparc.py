"""The XML of the SPARC connectivity corpus (Ozyurt et al. 2021).

What the original has no place for (gaps, concepts, ids, annotators) is written as further attributes.
"""

import re
from collections.abc import Iterable, Iterator

import msgspec
from lxml import etree

from annotator.exchange.formats.annotations.attributes import any_negates
from annotator.exchange.formats.annotations.json_objects import year_in
from annotator.exchange.formats.annotations.round_trip import documents_of
from annotator.exchange.formats.attribute_losses import AttributeLosses
from annotator.exchange.formats.records import (
    SPLIT_NAMES,
    ExportMetadata,
    FileAnnotation,
    InputFile,
    Record,
    RelationEnds,
    ReportSetAside,
    SetAside,
)
from annotator.exchange.formats.xml import Element, elements, whole_number
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Place, Relation, Span
from ml.validation import means_no_relation

_FRAME_TYPES = {
    label: f"{label}-connectivity" for label in ("anatomical", "functional", "structural", "topological", "general")
}
_LABELS = {frame: label for label, frame in _FRAME_TYPES.items()}

# The format does not say whether a sentence with no frames was read. In a file this complete, it was.
_FINISHED_SHARE = 0.9
_decode_attributes = msgspec.json.Decoder(Attributes).decode


def recognises(head: str) -> bool:
    return head.startswith("<") and bool(re.search(r"<index[\s>/]|<document [^>]*PMID=", head))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    total, finished = _count_sentences(source)
    for number, sentence in enumerate(_sentences(source)):
        yield _record(sentence, number / total, finished=finished)


def _sentences(source: InputFile) -> Iterator[Element]:
    # Documents are requested too, so that the parser frees them.
    return (element for element in elements(source, "document", "sentence") if element.tag == "sentence")


def _count_sentences(source: InputFile) -> tuple[int, bool]:
    """How many sentences the file has, and whether a curator went through them all."""
    total = labelled = unlabelled = 0
    for sentence in _sentences(source):
        total += 1
        if sentence.find("base-frame") is not None:
            labelled += 1
        elif len(sentence.findall("ne")) > 1:
            unlabelled += 1
    return total, labelled > 0 and labelled >= _FINISHED_SHARE * (labelled + unlabelled)


def _record(sentence: Element, reached: float, *, finished: bool) -> Record:
    where = f"line {sentence.sourceline}"
    if len(texts := sentence.findall("text")) != 1:
        raise InputError(f"{where}: a <sentence> needs one <text>, not {len(texts)}")
    text = "".join(texts[0].itertext())
    paper: dict[str, str] = next((each.attrib for each in sentence.iterancestors("document")), {})
    mentions = _mentions(sentence)
    relations, stale, unjudged = _frames(sentence, text, mentions)
    record = Record(where=where, reached=reached, document=paper.get("PMID", ""), text=text, set_aside=tuple(stale))
    record.title, record.licence = paper.get("title", ""), paper.get("licence", "")
    record.year, record.section = year_in(paper.get("year", "")), sentence.get("section", "")
    record.origin = "export"
    record.split = SPLIT_NAMES.get(sentence.get("split", "").lower(), "")
    markup = Markup(tuple(mentions.values()), tuple(relations))
    if finished or relations or stale or sentence.get("annotated") == "true":
        comment, unsure = sentence.findtext("description") or "", sentence.get("unsure") == "true"
        annotator, unusable = sentence.get("annotator", ""), sentence.get("unusable", "")
        notes = annotator, comment, unsure, unusable
        record.annotations = (FileAnnotation(markup, *notes, tuple(unjudged), attributes=_read_attributes(sentence)),)
    else:
        record.mentions = markup.mentions
    return record


def _mentions(sentence: Element) -> dict[Place, Mention]:
    mentions: dict[Place, Mention] = {}
    for ne in sentence.iterfind("ne"):
        spans, kind = _spans(ne), ne.get("type", "")
        edited = ne.get("status") == "human"
        name = ne.get("id") or f"m{len(mentions) + 1}"
        mentions.setdefault((spans, kind), Mention(name, spans, kind, ne.get("concept"), edited, _read_attributes(ne)))
    return mentions


def _frames(
    sentence: Element, text: str, mentions: dict[Place, Mention]
) -> tuple[list[Relation], list[SetAside], list[RelationEnds]]:
    """The relations; the stale frames, left behind by a resized or deleted mention; and the pairs to leave unjudged."""
    by_spans = {spans: mention for (spans, _), mention in mentions.items()}
    relations, stale, unjudged = [], [], []
    for frame in sentence.iterfind("base-frame"):
        slots = [(_spans(slot), slot.get("type", "")) for slot in frame.iterfind("slot")]
        if len(slots) != 2:
            raise InputError(f"line {frame.sourceline}: a <base-frame> needs two slots, not {len(slots)}")
        head, tail = (mentions.get(slot) or by_spans.get(slot[0]) for slot in slots)
        label = frame.get("label") or _LABELS.get(frame.get("type", "").lower(), frame.get("type", ""))
        if head and tail and any_negates(frame.attrib, "type", "label"):
            why = f"a relation is not kept, since the file marks it as negated: {label[:80]!r}"
            stale.append(SetAside(f"line {frame.sourceline}", why, labels=1))
            unjudged.append((frozenset([head.id]), frozenset([tail.id])))
        elif head and tail:
            rest = frame.get("rest") == "true"
            relations.append(Relation(head.id, tail.id, label, rest, attributes=_read_attributes(frame)))
        else:
            spans = slots[1 if head else 0][0]
            start, end = spans[0][0], spans[-1][1]
            why = f"stale {label} frame: its slot {start} to {end} ({text[start:end]!r}) matches no mention"
            stale.append(SetAside(f"line {frame.sourceline}", why, labels=1))
            if not means_no_relation(label):
                unjudged.append(
                    (_overlapping_mentions(slots[0][0], mentions), _overlapping_mentions(slots[1][0], mentions))
                )
    return relations, stale, unjudged


def _read_attributes(element: Element) -> Attributes:
    try:
        return _decode_attributes(given) if (given := element.get("attributes")) else {}
    except msgspec.DecodeError as error:
        raise InputError(f"line {element.sourceline}: its attributes are broken ({error})") from None


def _overlapping_mentions(spans: tuple[Span, ...], mentions: dict[Place, Mention]) -> frozenset[str]:
    return frozenset(each.id for each in mentions.values() if each.start < spans[-1][1] and spans[0][0] < each.end)


def _spans(element: Element) -> tuple[Span, ...]:
    gapped = element.get("spans", "").split()
    if not gapped:
        return ((whole_number(element, "start"), whole_number(element, "end")),)
    if not all(re.fullmatch(r"\d{1,9}-\d{1,9}", span) for span in gapped):
        raise InputError(f"line {element.sourceline}: spans are written as in '4-9 20-27', not {gapped[:5]}")
    return tuple((int(start), int(end)) for start, end in (span.split("-") for span in gapped))


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<index>\n<file xml="" in="" out="">\n'
    losses = AttributeLosses(about.schema, set_aside, "the format has no place for them, so only Axonote reads them")
    for number, group in enumerate(documents_of(records)):
        document = etree.Element("document", idx=str(number))
        for index, record in enumerate(group):
            try:
                document.set("PMID", record.document)
                paper = _attributes(title=record.title, year=str(record.year or ""), licence=record.licence)
                document.attrib.update(paper)
                document.extend([_sentence(record, annotation, index) for annotation in record.annotations])
                losses.report(record)
            except ValueError:
                set_aside(unwritable(record))
                document.append(etree.Comment(" A sentence with a control character is left out here. "))
        yield etree.tostring(document, encoding="utf-8", pretty_print=True)
    yield b"</file>\n</index>\n"


def unwritable(record: Record) -> SetAside:
    return SetAside(
        record.where,
        "it holds a control character, which XML cannot. Export jsonl to keep it",
        sentences=1,
        mentions=sum(len(annotation.markup.mentions) for annotation in record.annotations),
        labels=sum(len(annotation.markup.relations) for annotation in record.annotations),
    )


def _sentence(record: Record, annotation: FileAnnotation, index: int) -> Element:
    unpaired = not annotation.markup.relations
    notes = _attributes(
        annotator=annotation.annotator, annotated=unpaired, unsure=annotation.unsure, unusable=annotation.unusable
    )
    sentence = etree.Element(
        "sentence",
        notes | _attributes(section=record.section, split=record.named_split, attributes=annotation.attributes),
    )
    etree.SubElement(sentence, "text", idx=str(index)).text = record.text
    etree.SubElement(sentence, "pt", idx=str(index))
    if annotation.comment:
        etree.SubElement(sentence, "description").text = annotation.comment
    slots = {}
    for number, mention in enumerate(annotation.markup.mentions, 1):
        slots[mention.id] = slot = _attributes(
            start=str(mention.start),
            end=str(mention.end),
            type=mention.type,
            status="human" if mention.edited else "machine",
            spans=len(mention.spans) > 1 and " ".join(f"{start}-{end}" for start, end in mention.spans),
        )
        extras = _attributes(
            id=mention.id != f"m{number}" and mention.id, concept=mention.concept, attributes=mention.attributes
        )
        etree.SubElement(sentence, "ne", slot | extras)
    for relation in annotation.markup.relations:
        kind = _FRAME_TYPES.get(relation.label, relation.label)
        # A project's own "general-connectivity" must not come back as "general".
        own = relation.label.lower() in _LABELS and relation.label
        frame = etree.SubElement(
            sentence,
            "base-frame",
            _attributes(type=kind, label=own, rest=relation.rest, attributes=relation.attributes),
        )
        etree.SubElement(frame, "slot", slots[relation.head])
        etree.SubElement(frame, "slot", slots[relation.tail])
    return sentence


def _attributes(**given: str | bool | Attributes | None) -> dict[str, str]:
    """XML's attributes. What is not text is written as JSON."""
    return {
        name: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for name, value in given.items()
        if value
    }
