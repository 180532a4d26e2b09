"""BioC, as its XML and its JSON both have it: documents of passages, with annotations and relations."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, count
from typing import Any

import msgspec

from annotator.exchange.formats.annotations.attributes import (
    HOW_TO_TAKE_PREDICTIONS,
    SCORE_KEYS,
    any_negates,
    as_text,
    confidence_in,
)
from annotator.exchange.formats.annotations.concept_index import NO_SHARED_SENTENCE, ConceptIndex, pairs_in_one_sentence
from annotator.exchange.formats.annotations.json_objects import JsonItem, year_in
from annotator.exchange.formats.annotations.round_trip import (
    KEY,
    Extras,
    annotations_to_write,
    extras_of,
    restored_record,
)
from annotator.exchange.formats.annotations.standoff import (
    USUAL_UNITS,
    RawMention,
    RawRelation,
    Standoff,
    across_sentences,
)
from annotator.exchange.formats.records import (
    FileAnnotation,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
    sentence_annotation,
)
from ml.argument_roles import RoleOrder
from ml.errors import InputError
from ml.markup import Attributes
from ml.text.sentences import sentence_spans

_CONCEPT_KEYS = ("identifier", "mesh", "cui", "concept", "concept_id", "conceptid", "ncbi gene", "omim")
_LABEL_KEYS = ("type", "relation", "relation type", "label")
_MENTION_KEYS = ("type", *_CONCEPT_KEYS, "note", "annotator")
_RELATION_KEYS = (*_LABEL_KEYS, *SCORE_KEYS, "annotator")
_PAPER_KEYS = ("title", "year", "license", "licence")
# What TeamTat, PubTator and PMC record about an annotation or a paper. Any other infon is an attribute.
_BOOKKEEPING = re.compile(
    r"updated_at|created_at|valid|normalized(?:_id)?|name|accession|biotype|database|ncbi.homologene|compositerole"
    r"|tt_\w+|curatable|(?:article.)?id\w*|doi|pmid|pmcid|journal|authors?|date|source|url|note|score|confidence"
)
# Our exports put this before an attribute's name, where that would be read as one of the above.
_ATTRIBUTE = "attribute:"
_RESERVED = frozenset((*_MENTION_KEYS, *_RELATION_KEYS, *_PAPER_KEYS))


class _Part(msgspec.Struct, kw_only=True):
    infons: dict[str, Any] = {}

    def infon(self, *keys: str) -> str:
        given = {key.lower(): value for key, value in self.infons.items() if value is not None}
        return next((str(given[key]) for key in keys if key in given), "")

    def attributes(self, what: str, read: Collection[str], where: str, counter: UnkeptCounter) -> Attributes:
        """The infons that are attributes. Lists the others, unless they are among those that the caller has `read`."""
        found: Attributes = {}
        for key, value in self.infons.items():
            if key.lower() in read or value in (None, ""):
                continue
            if key.lower() == "annotator" or _BOOKKEEPING.fullmatch(key.lower()) or isinstance(value, list | dict):
                counter.add(where, f"the infon {key!r} of a {what}")
            else:
                found[key.removeprefix(_ATTRIBUTE)] = value if isinstance(value, bool) else str(value)
        return found


class Location(msgspec.Struct):
    offset: int
    length: int


class Annotation(_Part, kw_only=True):
    id: str | int = ""
    text: str | None = None
    locations: list[Location] = []


class Node(msgspec.Struct):
    refid: str | int
    role: str | None = ""


class Relation(_Part, kw_only=True):
    id: str | int = ""
    nodes: list[Node] = []


class _Annotated(_Part, kw_only=True):
    annotations: list[Annotation] = []
    relations: list[Relation] = []


class Passage(_Annotated, kw_only=True):
    """A passage, or one sentence of a passage."""

    offset: int
    text: str | None = None
    sentences: list["Passage"] = []


class Document(_Annotated, kw_only=True):
    id: str | int = ""
    passages: list[Passage]

    @property
    def holders(self) -> list[_Annotated]:
        return [self, *(part for each in self.passages for part in (each, *each.sentences))]


@dataclass
class _TextPiece:
    """A passage or sentence that has text, with its annotations from every level of the document."""

    where: str
    part: Passage
    passage: Passage
    # By annotator, but only in our own exports. Elsewhere the annotator infon names whoever last edited a shared
    # annotation.
    layers: dict[str, Standoff] = field(default_factory=dict)

    def layer(self, part: _Part) -> Standoff:
        name = part.infon("annotator") if KEY in self.part.infons else ""
        return self.layers.setdefault(name, Standoff(annotator=name))


def records(
    items: Callable[[], Iterable[JsonItem]], set_aside: ReportSetAside, *, predictions: bool
) -> Iterator[Record]:
    """Each call of `items` reads the file's documents again from the start."""
    counter, roles = UnkeptCounter(), RoleOrder()
    by_people = cache(lambda: any(_is_human_annotated(item.read_as(Document)) for item in items()))
    for item in items():
        document = item.read_as(Document)
        where = f"{item.where}, document {str(document.id)[:60]}"
        pieces = _pieces(document, where)
        if not pieces:
            mentions = sum(len(holder.annotations) for holder in document.holders)
            labels = sum(len(holder.relations) for holder in document.holders)
            set_aside(SetAside(where, "it has no text", mentions=mentions, labels=labels))
            continue
        _assign_to_pieces(document, pieces, where, set_aside, counter, roles, predictions=predictions)
        paper = _document_details(document, item.reached)
        is_annotated = any(layer.marks for piece in pieces for layer in piece.layers.values())
        attributes = document.attributes("document", _PAPER_KEYS, where, counter)
        for name in () if is_annotated or KEY in pieces[0].part.infons else attributes:
            counter.add(where, f"the infon {name!r} of a document that nobody has annotated")
        for piece in pieces:
            if KEY in piece.part.infons:
                yield _exported(piece, item.reached, attributes, set_aside)
            elif piece.passage.infon("section_type") == "REF" and not piece.layers:
                counter.add(piece.where, "an entry of a reference list")
            else:
                paper.unattributed = is_annotated and not by_people()
                yield _record(piece, paper, attributes, set_aside, is_annotated=is_annotated)
    counter.report(set_aside)


def _is_human_annotated(document: Document) -> bool:
    """Taggers such as PubTator write BioC too, but they name no annotator, and relate only concepts."""
    annotations = [each for holder in document.holders for each in holder.annotations]
    ids = {str(each.id) for each in annotations}
    names = {each.infon("annotator").lower() for each in annotations}
    return any(name and "pubtator" not in name for name in names) or any(
        len(each.nodes) > 1 and all(str(node.refid) in ids for node in each.nodes) and not each.infon(*SCORE_KEYS)
        for holder in document.holders
        for each in holder.relations
    )


def _pieces(document: Document, where: str) -> list[_TextPiece]:
    pieces = []
    for passage in document.passages:
        parts = [sentence for sentence in passage.sentences if (sentence.text or "").strip()] or [passage]
        pieces += [_TextPiece(f"{where}, offset {p.offset}", p, passage) for p in parts if (p.text or "").strip()]
    return sorted(pieces, key=lambda piece: piece.part.offset)


def _assign_to_pieces(
    document: Document,
    pieces: list[_TextPiece],
    where: str,
    set_aside: ReportSetAside,
    counter: UnkeptCounter,
    roles: RoleOrder,
    *,
    predictions: bool,
) -> None:
    holders = document.holders
    own = {id(piece.part): piece for piece in pieces}
    starts = [piece.part.offset for piece in pieces]
    # Some files restart their ids in each passage, so a relation's ends are looked up in its own passage first.
    homes: dict[tuple[int | None, str], tuple[_TextPiece, RawMention]] = {}
    for holder in holders:
        for annotation in holder.annotations:
            start = min((location.offset for location in annotation.locations), default=0)
            piece = own.get(id(holder)) or pieces[max(bisect_right(starts, start) - 1, 0)]
            mark = _mark(annotation, piece, counter)
            piece.layer(annotation).marks.append(mark)
            homes[id(holder), mark.id] = homes[None, mark.id] = piece, mark
    layers = [layer for piece in pieces for layer in piece.layers.values()]
    marks = [mark for layer in layers for mark in layer.marks]
    concepts = ConceptIndex(marks)
    for holder in holders:
        for relation in holder.relations:
            names = [str(node.refid) for node in relation.nodes]
            found = {name: home for name in names if (home := homes.get((id(holder), name), homes.get((None, name))))}
            place = f"{where}, relation {relation.id}"
            if predictions and (len(relation.nodes) < 2 and len(named := _named_ends(relation, concepts)) == 2):
                keys = [key.lower() for key, value in relation.infons.items() if concepts.named(_concept_in(value))]
                attributes = relation.attributes("relation", (*_RELATION_KEYS, *keys), place, counter)
                _suggest_in_sentences(relation, place, named, attributes, pieces, set_aside)
            elif link := _link(relation, place, set_aside, counter, roles, predictions=predictions):
                head, tail = (found[end][0] if end in found else None for end in (link.head, link.tail))
                if head and head is tail:
                    head.layer(relation).links.append(link)
                    continue
                why = f"a relation between whole-document concepts or other relations: {link.head} and {link.tail}"
                why = across_sentences(link.label, link.head, link.tail) if head and tail else why[:200]
                set_aside(SetAside(link.where, why, labels=1))
            ends = _ends(relation, {name: mark for name, (_, mark) in found.items()}, concepts, marks)
            for heads, tails in combinations(ends, 2):
                _leave_unjudged(layers, heads, tails)


def _ends(
    relation: Relation, nodes: dict[str, RawMention], concepts: ConceptIndex, marks: list[RawMention]
) -> list[list[RawMention]]:
    """For each end of a relation that was set aside, the marks that it may be about."""
    if len(relation.nodes) > 1:
        names = (str(node.refid) for node in relation.nodes)
        return [
            [nodes[name], *concepts.named(nodes[name].concept or "")]
            if name in nodes
            else concepts.named(name) or marks
            for name in names
        ]
    ends = _named_ends(relation, concepts)
    if relation.nodes and not ends and nodes:
        return []
    return ends if len(ends) > 1 else [*ends, concepts.unlinked] if ends else [marks, marks]


def _named_ends(relation: Relation, concepts: ConceptIndex) -> list[list[RawMention]]:
    # Each corpus has its own keys for the two concepts: entity1 in BioRED, Chemical in BC5CDR, role1 in PubTator 3.
    given = [value for key, value in relation.infons.items() if key.lower() not in (*_LABEL_KEYS, *SCORE_KEYS)]
    return [marks for each in given if (marks := concepts.named(_concept_in(each)))]


def _suggest_in_sentences(
    relation: Relation,
    where: str,
    ends: list[list[RawMention]],
    attributes: Attributes,
    pieces: list[_TextPiece],
    set_aside: ReportSetAside,
) -> None:
    """A predicted relation between concepts is suggested for each pair of their mentions in one sentence."""
    label, confidence = relation.infon(*_LABEL_KEYS), confidence_in(relation.infons, where)
    is_kept = False
    for piece in pieces:
        for layer in piece.layers.values():
            heads, tails = ([mark for mark in end if any(mark is own for own in layer.marks)] for end in ends)
            is_split = heads and tails and piece.part is piece.passage
            starts = [start for start, _ in sentence_spans(piece.part.text or "")] if is_split else []
            for pair in pairs_in_one_sentence(heads, tails, starts):
                layer.links.append(RawRelation(where, *pair, label, confidence=confidence, attributes=attributes))
                is_kept = True
    if not is_kept:
        said = " ".join(map(_concept_in, relation.infons.values()))
        set_aside(SetAside(where, f"{NO_SHARED_SENTENCE}: {said[:100]}", labels=1))


def _concept_in(infon: Any) -> str:
    return str(infon.get("identifier") if isinstance(infon, dict) else infon)


def _leave_unjudged(layers: list[Standoff], heads: list[RawMention], tails: list[RawMention]) -> None:
    ends = set(map(id, heads)), set(map(id, tails))
    for layer in layers:
        first, second = ([mark.id for mark in layer.marks if id(mark) in end] for end in ends)
        if first and second:
            layer.unjudged.append((first, second))


def _mark(annotation: Annotation, piece: _TextPiece, counter: UnkeptCounter) -> RawMention:
    where, origin = f"{piece.where}, annotation {annotation.id}", piece.part.offset
    kept = ("type", *_CONCEPT_KEYS, "note", "annotator" if KEY in piece.part.infons else "")
    attributes = annotation.attributes("mention", kept, where, counter)
    spans = tuple((each.offset - origin, each.offset - origin + each.length) for each in annotation.locations)
    kind, concept, note = annotation.infon("type"), annotation.infon(*_CONCEPT_KEYS), annotation.infon("note")
    return RawMention(where, str(annotation.id), spans, kind, annotation.text or None, concept, note, attributes)


def _link(
    relation: Relation,
    where: str,
    set_aside: ReportSetAside,
    counter: UnkeptCounter,
    roles: RoleOrder,
    *,
    predictions: bool,
) -> RawRelation | None:
    if len(relation.nodes) != 2:
        # PubTator 3 gives its relations between concepts one node, which points at nothing.
        has_ends = relation.nodes and "role1" not in relation.infons
        what = f"with {len(relation.nodes)} ends" if has_ends else "between whole-document concepts"
        said = " ".join(map(_concept_in, relation.infons.values()))
        set_aside(SetAside(where, f"a relation {what}: {said[:100]}", labels=1))
        return None
    if relation.infon(*SCORE_KEYS) and not predictions:
        why = f"a relation with a score is a model's prediction, not a label: {relation.infon(*_LABEL_KEYS)[:80]}"
        set_aside(SetAside(where, f"{why}. {HOW_TO_TAKE_PREDICTIONS}", labels=1))
        return None
    attributes = relation.attributes("relation", _RELATION_KEYS, where, counter)
    label, (head, tail) = relation.infon(*_LABEL_KEYS), relation.nodes
    if roles.is_reversed(label, head.role or "", tail.role or ""):
        head, tail = tail, head
    negated = any_negates({key: value for key, value in relation.infons.items() if isinstance(value, list | dict)})
    confidence = confidence_in(relation.infons, where)
    return RawRelation(where, str(head.refid), str(tail.refid), label, negated, False, confidence, attributes)


def _document_details(document: Document, reached: float) -> Record:
    first = document.passages[0]
    title = (first.text or "").strip() if first.infon("type").lower() in ("title", "front") else ""
    # PMC's own files give the number of a PMCID bare, where it would pass for a PMID.
    is_pmc = str(document.id).isdigit() and first.infon("article-id_pmc") == str(document.id)
    return Record(
        where="",
        reached=reached,
        document=f"PMC{document.id}" if is_pmc else str(document.id),
        title=title or document.infon("title"),
        year=year_in(first.infon("year") or document.infon("year")),
        licence=document.infon("license", "licence") or first.infon("license"),
        text="",
    )


def _record(
    piece: _TextPiece, paper: Record, attributes: Attributes, set_aside: ReportSetAside, *, is_annotated: bool
) -> Record:
    text, is_sentence = piece.part.text or "", piece.part is not piece.passage
    # Offsets should count from the start of the document, but some files count from each passage's.
    units = (*USUAL_UNITS, lambda _: lambda offset: offset + piece.part.offset)
    layer = piece.layer(piece.part)
    layer.attributes = attributes
    annotation = layer.to_annotation(text, set_aside, units)
    return msgspec.structs.replace(
        paper,
        where=piece.where,
        section=piece.passage.infon("section_type", "section", "type").lower(),
        text=text,
        is_sentence=is_sentence,
        annotations=(sentence_annotation(text, annotation, annotation.markup) if is_sentence else annotation,)
        if is_annotated
        else (),
    )


def _exported(piece: _TextPiece, reached: float, attributes: Attributes, set_aside: ReportSetAside) -> Record:
    try:
        extras = msgspec.json.decode(piece.part.infon(KEY), type=Extras)
    except msgspec.DecodeError as error:
        raise InputError(f"{piece.where}: the infon {KEY!r} is broken ({error})") from None
    text = piece.part.text or ""
    names = dict.fromkeys([*(annotation.annotator for annotation in extras.annotations), *piece.layers])
    annotations: list[FileAnnotation] = [
        piece.layers.get(name, Standoff()).to_annotation(text, set_aside, is_own_export=True) for name in names
    ]
    if any(names):
        # A document has one set of infons, which cannot hold each curator's attributes.
        return restored_record(piece.where, reached, text, extras, annotations, unheld=["document"])
    annotations = [msgspec.structs.replace(each, attributes=attributes) for each in annotations]
    return restored_record(piece.where, reached, text, extras, annotations)


def document_infons(sentences: list[Record]) -> dict[str, str]:
    """The document's attributes, if all its annotations have the same."""
    first, *others = (each.attributes for record in sentences for each in annotations_to_write(record))
    return _infons(first) if all(each == first for each in others) else {}


def _infons(attributes: Attributes) -> dict[str, str]:
    def key(name: str) -> str:
        is_taken = name.lower() in _RESERVED or _BOOKKEEPING.fullmatch(name.lower()) or name.startswith(_ATTRIBUTE)
        return _ATTRIBUTE + name if is_taken else name

    return {key(name): value for name, value in as_text(attributes).items()}


def passages_of(sentences: list[Record]) -> Iterator[tuple[Record, Passage]]:
    """One passage for each sentence, since more programs can read BioC passages than BioC sentences."""
    numbers, offset = count(1), 0
    for record in sentences:
        infons = {
            "type": record.section or "sentence",
            KEY: msgspec.json.encode(extras_of(record, record.annotations)).decode(),
        }
        passage = Passage(infons=infons, offset=offset, text=record.text)
        for annotation in annotations_to_write(record):
            _add_annotation(passage, annotation, numbers)
        yield record, passage
        offset += len(record.text) + 1


def _add_annotation(passage: Passage, annotation: FileAnnotation, numbers: Iterator[int]) -> None:
    whose = {"annotator": annotation.annotator} if annotation.annotator else {}
    ids = {mention.id: f"T{next(numbers)}" for mention in annotation.markup.mentions}
    for mention in annotation.markup.mentions:
        infons = {"type": mention.type} | ({"identifier": mention.concept} if mention.concept else {}) | whose
        if mention.attributes:
            infons |= _infons(mention.attributes)
        locations = [Location(passage.offset + start, end - start) for start, end in mention.spans]
        text = mention.surface(passage.text or "")
        passage.annotations.append(Annotation(id=ids[mention.id], infons=infons, text=text, locations=locations))
    for relation in annotation.markup.relations:
        nodes = [Node(ids[relation.head], "Arg1"), Node(ids[relation.tail], "Arg2")]
        infons = {"type": relation.label} | whose
        if relation.attributes:
            infons |= _infons(relation.attributes)
        passage.relations.append(Relation(id=f"R{next(numbers)}", infons=infons, nodes=nodes))
