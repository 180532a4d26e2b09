"""Writing BioC documents, for its XML and its JSON."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count

import msgspec

from annotator.exchange.formats.annotations.bioc_structs import (
    END_KEYS,
    NOVEL,
    Annotation,
    Document,
    Location,
    Node,
    Passage,
    Relation,
    infons_of,
)
from annotator.exchange.formats.annotations.document_layout import DocumentLayout, laid_out
from annotator.exchange.formats.annotations.drawn_relations import DrawnAnnotation
from annotator.exchange.formats.annotations.pubtator import NOVELTY, NOVELTY_VALUES
from annotator.exchange.formats.annotations.round_trip import KEY, annotations_to_write, extras_of
from annotator.exchange.formats.annotations.whole_text import outline_of
from annotator.exchange.formats.records import FileAnnotation, Record
from ml.markup import Attributes, Mention, Span
from ml.schema import NO_RELATION, Schema


def document_of(records: list[Record], schema: Schema) -> Document:
    """A whole text keeps its own passages. Otherwise each sentence is one: more programs read those than BioC's own."""
    layout, numbers = laid_out(records, one_line_each=False), count(1)
    document = Document(id=records[0].document, infons=_document_infons(records), passages=[])
    is_outlined = layout.is_whole or schema.whole_documents
    for each in layout.passages:
        infons = {"type": each.section or ("paragraph" if is_outlined else "sentence")}
        document.passages.append(Passage(infons=infons, offset=each.start, text=layout.text[each.start : each.end]))
    extras = [extras_of(unit.record, unit.record.annotations) for unit in layout.units]
    if is_outlined:
        outline = outline_of(layout._replace(text=_as_read(layout)), extras, whole_documents=schema.whole_documents)
        document.infons[KEY] = msgspec.json.encode(outline).decode()
    else:
        for passage, own in zip(document.passages, extras, strict=True):
            passage.infons[KEY] = msgspec.json.encode(own).decode()
    starts = [passage.offset for passage in document.passages]
    for unit in layout.units:
        for annotation in annotations_to_write(unit.record):
            ids = {mention.id: f"T{next(numbers)}" for mention in annotation.markup.mentions}
            for mention in annotation.markup.mentions:
                spans = unit.spans_of(mention, layout.text)
                passage = document.passages[max(bisect_right(starts, spans[0][0]) - 1, 0)]
                passage.annotations.append(
                    _annotation(layout.text, mention, spans, annotation.annotator, ids[mention.id])
                )
            if isinstance(annotation, DrawnAnnotation):
                document.relations += _concept_relations(annotation, schema, ids, numbers)
            else:
                home = document.passages[max(bisect_right(starts, unit.start) - 1, 0)]
                home.relations += _relations(annotation, ids, numbers)
    return document


def _as_read(layout: DocumentLayout) -> str:
    """BioC has no place for what is between passages, so that reads back as spaces."""
    text = ""
    for each in layout.passages:
        text = text.ljust(each.start) + layout.text[each.start : each.end]
    return text.ljust(len(layout.text))


def _document_infons(records: list[Record]) -> dict[str, str]:
    """The document's attributes, if all its annotations have the same."""
    first, *others = (each.attributes for record in records for each in annotations_to_write(record))
    return infons_of(first) if all(each == first for each in others) else {}


def _further_infons(annotator: str, attributes: Attributes) -> dict[str, str]:
    return ({"annotator": annotator} if annotator else {}) | (infons_of(attributes) if attributes else {})


def _annotation(text: str, mention: Mention, spans: tuple[Span, ...], annotator: str, name: str) -> Annotation:
    infons = {"type": mention.type, "identifier": mention.concept} if mention.concept else {"type": mention.type}
    if annotator or mention.attributes:
        infons |= _further_infons(annotator, mention.attributes)
    locations = [Location(start, end - start) for start, end in spans]
    return Annotation(id=name, infons=infons, text=" ".join([text[a:b] for a, b in spans]), locations=locations)


def _relations(annotation: FileAnnotation, ids: dict[str, str], numbers: Iterator[int]) -> Iterator[Relation]:
    for each in annotation.markup.relations:
        infons = {"type": each.label}
        if annotation.annotator or each.attributes:
            infons |= _further_infons(annotation.annotator, each.attributes)
        nodes = [Node(ids[each.head], "Arg1"), Node(ids[each.tail], "Arg2")]
        yield Relation(id=f"R{next(numbers)}", infons=infons, nodes=nodes)


def _concept_relations(
    annotation: DrawnAnnotation, schema: Schema, ids: dict[str, str], numbers: Iterator[int]
) -> Iterator[Relation]:
    """As BioRED writes them, and with a mention of each entity as its nodes."""
    entities = schema.entities_by_id(annotation.markup.mentions)
    for head, tail, each in annotation.originals:
        if each.label == NO_RELATION:
            continue
        ends = (entities[end].concept or ids[entities[end].mentions[0].id] for end in (each.head, each.tail))
        infons = dict(zip(END_KEYS, ends, strict=True)) | {"type": each.label}
        infons |= _further_infons(annotation.annotator, each.attributes)
        if infons.get(NOVELTY, "").casefold() in NOVELTY_VALUES and NOVEL not in infons:
            infons[NOVEL] = infons.pop(NOVELTY)
        nodes = [Node(ids[head], "Arg1"), Node(ids[tail], "Arg2")] if head else []
        yield Relation(id=f"R{next(numbers)}", infons=infons if head else infons | {KEY: "no nodes"}, nodes=nodes)
