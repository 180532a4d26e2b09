"""Reading BioC, from its XML or its JSON."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import Any

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations.attributes import (
    HOW_TO_TAKE_PREDICTIONS,
    SCORE_KEYS,
    any_negates,
    confidence_in,
)
from annotator.exchange.formats.annotations.bioc_structs import (
    CONCEPT_KEYS,
    END_KEYS,
    LABEL_KEYS,
    NOVEL,
    PAPER_KEYS,
    RELATION_KEYS,
    Annotation,
    Document,
    Part,
    Passage,
    Relation,
)
from annotator.exchange.formats.annotations.concept_index import (
    NO_SHARED_SENTENCE,
    ConceptIndex,
    pairs_in_one_sentence,
    with_concept_relations,
)
from annotator.exchange.formats.annotations.json_objects import JsonItem, year_in
from annotator.exchange.formats.annotations.offsets import OffsetUnit, code_points
from annotator.exchange.formats.annotations.pubtator import NOVELTY, NOVELTY_VALUES
from annotator.exchange.formats.annotations.round_trip import (
    KEY,
    Extras,
    restored_record,
)
from annotator.exchange.formats.annotations.standoff import (
    USUAL_UNITS,
    RawMention,
    RawRelation,
    Standoff,
    across_sentences,
    locate_mentions,
)
from annotator.exchange.formats.annotations.whole_text import Outline, exported_records
from annotator.exchange.formats.records import (
    FileAnnotation,
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
    WholeText,
    sentence_annotation,
)
from ml.argument_roles import RoleOrder
from ml.errors import InputError
from ml.markup import Attributes
from ml.schema import AttributeLevel
from ml.text.passages import Passage as TextPassage
from ml.text.sentences import sentence_spans

# A passage is placed at its offset, unless that would take more spaces than this.
_MAX_GAP = 1_000_000


@dataclass
class _TextPiece:
    """A passage or sentence that has text, with its annotations from every level of the document."""

    where: str
    part: Passage
    passage: Passage
    # By annotator, but only in our own exports. Elsewhere the annotator infon names whoever last edited a shared
    # annotation.
    layers: dict[str, Standoff] = field(default_factory=dict)

    def layer(self, part: Part) -> Standoff:
        name = part.infon("annotator") if KEY in self.part.infons else ""
        return self.layers.setdefault(name, Standoff(annotator=name))


def records(items: Callable[[], Iterable[JsonItem]], source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    """Each call of `items` reads the file's documents again from the start."""
    counter, roles, predictions = UnkeptCounter(), RoleOrder(), bool(source.suggestions)
    by_people = cache(lambda: any(_is_human_annotated(item.read_as(Document), source) for item in items()))
    for item in items():
        document = item.read_as(Document)
        where = f"{item.where}, document {str(document.id)[:60]}"
        pieces = _pieces(document, where)
        if not pieces:
            mentions = sum(len(holder.annotations) for holder in document.holders)
            labels = sum(len(holder.relations) for holder in document.holders)
            set_aside(SetAside(where, "it has no text", mentions=mentions, labels=labels))
            continue
        paper = _document_details(document, item.reached)
        is_annotated = any(holder.annotations for holder in document.holders)
        attributes = document.attributes("document", (*PAPER_KEYS, KEY), where, counter)
        if KEY in document.infons:
            exported = _exported_document(document, where, attributes, source, set_aside, counter, roles)
            yield from (replace(each, where=f"{where}, {each.where}", reached=item.reached) for each in exported)
            continue
        for name in () if is_annotated or KEY in pieces[0].part.infons else attributes:
            counter.add(where, f"the infon {name!r} of a document that nobody has annotated")
        is_own_export = any(KEY in piece.part.infons for piece in pieces)
        paper.unattributed = is_annotated and not is_own_export and not by_people()
        paper.predicted = not predictions and _is_pubtator_3(document) and not by_people()
        if source.whole_documents and not is_own_export:
            paper.where = where
            record = _whole_document(document, pieces, paper, set_aside, counter, roles, predictions=predictions)
            yield _as_given(record, attributes, is_annotated=is_annotated)
            continue
        _assign_to_pieces(document, pieces, where, set_aside, counter, roles, predictions=predictions)
        for piece in pieces:
            if KEY in piece.part.infons:
                yield _exported(piece, item.reached, attributes, set_aside)
            elif _is_reference(piece) and not piece.layers:
                counter.add(piece.where, "an entry of a reference list")
            else:
                yield _as_given(_record(piece, paper, set_aside), attributes, is_annotated=is_annotated)
    counter.report(set_aside)


def _as_given(record: Record, attributes: Attributes, *, is_annotated: bool) -> Record:
    """The record's one annotation is somebody's work, or a machine's marks, or nothing at all."""
    [annotation] = record.annotations
    if record.predicted and is_annotated:
        return replace(record, annotations=(), mentions=annotation.markup.mentions)
    return replace(record, annotations=(replace(annotation, attributes=attributes),) if is_annotated else ())


def _is_reference(piece: _TextPiece) -> bool:
    return piece.passage.infon("section_type") == "REF"


def _is_pubtator_3(document: Document) -> bool:
    return any("biotype" in each.infons for holder in document.holders for each in holder.annotations)


def _is_predicted(relation: Relation) -> bool:
    """PubTator 3 calls the two concepts role1 and role2."""
    return bool(relation.infon(*SCORE_KEYS)) or "role1" in relation.infons


def _is_human_annotated(document: Document, source: InputFile) -> bool:
    """Taggers such as PubTator write BioC too, but they name no annotator, and give their relations a score."""
    annotations = [each for holder in document.holders for each in holder.annotations]
    ids = {str(each.id) for each in annotations}
    names = {each.infon("annotator").lower() for each in annotations}
    return any(name and "pubtator" not in name for name in names) or any(
        (source.whole_documents or (len(each.nodes) > 1 and all(str(node.refid) in ids for node in each.nodes)))
        and not _is_predicted(each)
        for holder in document.holders
        for each in holder.relations
    )


def _pieces(document: Document, where: str) -> list[_TextPiece]:
    pieces = []
    for passage in document.passages:
        parts = [sentence for sentence in passage.sentences if (sentence.text or "").strip()] or [passage]
        pieces += [_TextPiece(f"{where}, offset {p.offset}", p, passage) for p in parts if (p.text or "").strip()]
    return sorted(pieces, key=lambda piece: piece.part.offset)


# Each mark with its piece, by its id: under the part that holds it, and under None.
_Homes = dict[tuple[int | None, str], tuple[_TextPiece, RawMention]]


def _add_marks(document: Document, pieces: list[_TextPiece], counter: UnkeptCounter) -> _Homes:
    own = {id(piece.part): piece for piece in pieces}
    starts = [piece.part.offset for piece in pieces]
    homes: _Homes = {}
    for holder in document.holders:
        for annotation in holder.annotations:
            start = min((location.offset for location in annotation.locations), default=0)
            piece = own.get(id(holder)) or pieces[max(bisect_right(starts, start) - 1, 0)]
            where = f"{piece.where}, annotation {annotation.id}"
            mark = _mark(annotation, where, piece.part.offset, counter, is_own_export=KEY in piece.part.infons)
            piece.layer(annotation).marks.append(mark)
            homes[id(holder), mark.id] = homes[None, mark.id] = piece, mark
    return homes


def _nodes(relation: Relation, holder: Part, homes: _Homes) -> dict[str, tuple[_TextPiece, RawMention]]:
    """Some files restart their ids in each passage, so a relation's ends are looked up in its own passage first."""
    names = (str(node.refid) for node in relation.nodes)
    return {name: home for name in names if (home := homes.get((id(holder), name), homes.get((None, name))))}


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
    homes = _add_marks(document, pieces, counter)
    holders = document.holders
    layers = [layer for piece in pieces for layer in piece.layers.values()]
    marks = [mark for layer in layers for mark in layer.marks]
    concepts = ConceptIndex(marks)
    for holder in holders:
        for relation in holder.relations:
            found = _nodes(relation, holder, homes)
            place = f"{where}, relation {relation.id}"
            if predictions and (len(relation.nodes) < 2 and len(named := _named_ends(relation, concepts)) == 2):
                keys = [key.lower() for key, value in relation.infons.items() if concepts.named(_concept_in(value))]
                attributes = _attributes(relation, keys, place, counter)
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
    given = [value for key, value in relation.infons.items() if key.lower() not in (*LABEL_KEYS, *SCORE_KEYS)]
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
    label, confidence = relation.infon(*LABEL_KEYS), confidence_in(relation.infons, where)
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


def _mark(
    annotation: Annotation, where: str, origin: int, counter: UnkeptCounter, *, is_own_export: bool
) -> RawMention:
    kept = ("type", *CONCEPT_KEYS, "note", "annotator" if is_own_export else "")
    attributes = annotation.attributes("mention", kept, where, counter)
    spans = tuple((each.offset - origin, each.offset - origin + each.length) for each in annotation.locations)
    kind, concept, note = annotation.infon("type"), annotation.infon(*CONCEPT_KEYS), annotation.infon("note")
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
        why = f"a relation with a score is a model's prediction, not a label: {relation.infon(*LABEL_KEYS)[:80]}"
        set_aside(SetAside(where, f"{why}. {HOW_TO_TAKE_PREDICTIONS}", labels=1))
        return None
    attributes = _attributes(relation, END_KEYS, where, counter)
    label, (head, tail) = relation.infon(*LABEL_KEYS), relation.nodes
    if roles.is_reversed(label, head.role or "", tail.role or ""):
        head, tail = tail, head
    negated = any_negates({key: value for key, value in relation.infons.items() if isinstance(value, list | dict)})
    confidence = confidence_in(relation.infons, where)
    return RawRelation(where, str(head.refid), str(tail.refid), label, negated, False, confidence, attributes)


def _attributes(relation: Relation, ends: Iterable[str], where: str, counter: UnkeptCounter) -> Attributes:
    found = relation.attributes("relation", (*RELATION_KEYS, *ends), where, counter)
    if str(relation.infons.get(NOVEL)).casefold() in NOVELTY_VALUES:
        found[NOVELTY] = found.pop(NOVEL)
    return found


def _concept_link(
    relation: Relation, concepts: ConceptIndex, where: str, counter: UnkeptCounter, *, predictions: bool
) -> RawRelation | None:
    """A relation that names its two concepts in infons, or as its nodes."""
    given = {key.lower(): _concept_in(value) for key, value in relation.infons.items()}
    named = (key for key, end in given.items() if key not in RELATION_KEYS and concepts.named(end))
    known = (keys for keys in (END_KEYS, ("role1", "role2"), ("chemical", "disease")) if given.keys() >= set(keys))
    keys = next(known, None) or tuple(named)
    ends = [given[key] for key in keys] or [str(node.refid) for node in relation.nodes]
    if len(ends) != 2:
        return None
    if "role1" in keys and isinstance(relation.infons.get("role1"), str):
        # PubTator 3's XML puts the type first: Disease|MESH:D010024.
        ends = [end.partition("|")[2] or end for end in ends]
    head, tail = ends
    negated = any_negates({k: v for k, v in relation.infons.items() if isinstance(v, list | dict) and k not in keys})
    link = RawRelation(where, head, tail, relation.infon(*LABEL_KEYS), negated)
    link.attributes = _attributes(relation, keys, where, counter)
    if predictions:
        return replace(link, confidence=confidence_in(relation.infons, where))
    return replace(link, predicted=_is_predicted(relation))


def _joined(pieces: Iterable[_TextPiece]) -> tuple[WholeText, list[int]]:
    """The document's text, and where each piece starts in it. BioC does not say what is between passages."""
    texts, passages, length = [], [], 0
    for piece in pieces:
        gap, text = piece.part.offset - length, piece.part.text or ""
        gap = gap if 0 <= gap <= _MAX_GAP else 1
        texts += [" " * gap, text]
        passages.append(TextPassage(_section(piece), length + gap, length := length + gap + len(text)))
    return WholeText("".join(texts), tuple(passages)), [each.start for each in passages]


def _section(piece: _TextPiece) -> str:
    return piece.passage.infon("section_type", "section", "type").lower()


def _units(piece: _TextPiece) -> tuple[OffsetUnit, ...]:
    """Offsets should count from the start of the document, but some files count from each passage's."""
    return *USUAL_UNITS, lambda _: lambda offset: offset + piece.part.offset


def _whole_document(
    document: Document,
    pieces: list[_TextPiece],
    paper: Record,
    set_aside: ReportSetAside,
    counter: UnkeptCounter,
    roles: RoleOrder,
    *,
    predictions: bool,
) -> Record:
    """For a document project: one text, with the relations across its passages and between its concepts."""
    homes = _add_marks(document, pieces, counter)
    kept = [piece for piece in pieces if piece.layers or not _is_reference(piece)] or pieces
    counter.add(paper.where, "an entry of a reference list", len(pieces) - len(kept))
    (whole, starts), standoff = _joined(kept), Standoff(keeps_unknown_concepts=True)
    for piece, start in zip(kept, starts, strict=True):
        marks = piece.layer(piece.part).marks
        for mark, spans in zip(marks, locate_mentions(piece.part.text or "", marks, _units(piece)), strict=True):
            mark.spans = tuple((start + first, start + last) for first, last in spans or mark.spans)
            # Some files restart their ids in each passage.
            mark.id = f"{mark.id} at {start}"
        standoff.marks += marks
    concepts, links = ConceptIndex(standoff.marks), []
    for holder in document.holders:
        for relation in holder.relations:
            where, nodes = f"{paper.where}, relation {relation.id}", _nodes(relation, holder, homes)
            is_drawn = len(nodes) > 1 and END_KEYS[0] not in relation.infons and "role1" not in relation.infons
            if not is_drawn and (link := _concept_link(relation, concepts, where, counter, predictions=predictions)):
                links.append(link)
            elif link := _link(relation, where, set_aside, counter, roles, predictions=predictions):
                link.head, link.tail = (nodes[end][1].id if end in nodes else end for end in (link.head, link.tail))
                standoff.links.append(link)
            else:
                ends = _ends(relation, {name: mark for name, (_, mark) in nodes.items()}, concepts, standoff.marks)
                for heads, tails in combinations(ends, 2):
                    _leave_unjudged([standoff], heads, tails)
    annotation = with_concept_relations(standoff.to_annotation(whole.text, set_aside, (code_points,)), links, set_aside)
    record = replace(paper, text=whole.text, whole=whole, passages=whole.passages, offset=0, is_sentence=False)
    return replace(record, annotations=(annotation,))


def _exported_document(
    document: Document,
    where: str,
    attributes: Attributes,
    source: InputFile,
    set_aside: ReportSetAside,
    counter: UnkeptCounter,
    roles: RoleOrder,
) -> Iterator[Record]:
    """Our own export of a whole text."""
    pieces = _pieces(document, where)
    text = _joined(pieces)[0].text
    try:
        outline = msgspec.json.decode(document.infon(KEY), type=Outline)
        text = text.ljust(min(outline.length, len(text) + _MAX_GAP))
        outline = outline.for_text(text)
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{where}: the infon {KEY!r} does not fit ({error}). Remove it to import the rest") from None
    names = {each.annotator for _, _, extras in outline.units for each in extras.annotations}
    layers = defaultdict(Standoff, {name: Standoff(attributes=attributes) for name in names})
    holders, links, predictions = document.holders, [], bool(source.suggestions)
    for annotation in (each for holder in holders for each in holder.annotations):
        mark = _mark(annotation, f"{where}, annotation {annotation.id}", 0, counter, is_own_export=True)
        layers[annotation.infon("annotator")].marks.append(mark)
    concepts = ConceptIndex(mark for layer in layers.values() for mark in layer.marks)
    # A relation that could not be drawn between two mentions is restored from the outline.
    for relation in (each for holder in holders for each in holder.relations if KEY not in each.infons):
        place, layer = f"{where}, relation {relation.id}", layers[relation.infon("annotator")]
        is_new = outline.whole_documents and not relation.nodes
        if is_new and (link := _concept_link(relation, concepts, place, counter, predictions=predictions)):
            links.append(link)
        elif link := _link(relation, place, set_aside, counter, roles, predictions=predictions):
            layer.links.append(link)
        else:
            layer.leave_all_unjudged()
    # A document has one set of infons, which cannot hold each curator's attributes.
    unheld: list[AttributeLevel] = ["document"] if any(names) else []
    for record in exported_records(text, outline, layers, USUAL_UNITS, set_aside, unheld=unheld):
        if links and record.annotations:
            first, *others = record.annotations
            record.annotations, links = (with_concept_relations(first, links, set_aside), *others), []
        yield record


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


def _record(piece: _TextPiece, paper: Record, set_aside: ReportSetAside) -> Record:
    text, is_sentence = piece.part.text or "", piece.part is not piece.passage
    annotation = piece.layer(piece.part).to_annotation(text, set_aside, _units(piece))
    return replace(
        paper,
        where=piece.where,
        section=_section(piece),
        text=text,
        offset=piece.part.offset,
        is_sentence=is_sentence,
        annotations=(sentence_annotation(text, annotation, annotation.markup) if is_sentence else annotation,),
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
    annotations = [replace(each, attributes=attributes) for each in annotations]
    return restored_record(piece.where, reached, text, extras, annotations)
