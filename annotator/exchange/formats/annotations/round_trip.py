"""Round trips through other tools: what a tool has no field for is exported as extra data, and restored on import."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby, islice, product
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from annotator.exchange.formats.annotations.drawn_relations import DrawnAnnotation, DrawnRelation
from annotator.exchange.formats.annotations.standoff import GAP, RawMention, RawRelation, Standoff
from annotator.exchange.formats.records import FileAnnotation, Record, sentence_annotation
from ml.entities import entities_of
from ml.markup import Attributes, Markup, Mention, Relation
from ml.schema import NO_RELATION, AttributeLevel

KEY = "axonote"
_NAMELESS_RUN = 500


class AnnotationExtras(msgspec.Struct, omit_defaults=True, gc=False):
    annotator: str = ""
    comment: str = ""
    unsure: bool = False
    unusable: str = ""
    # Omitted if the ids are m1, m2 and so on and there is nothing else to keep. Only ids, concepts and `edited` are
    # restored, and attributes if the tool has no place for them.
    marked: tuple[Mention, ...] = ()
    rest: tuple[tuple[str, str], ...] = ()
    # The document's. Restored only for a tool that has no place for them.
    attributes: Attributes = {}
    # Those of relations, by head, tail and label. Likewise.
    relation_attributes: tuple[tuple[str, str, str, Attributes], ...] = ()
    # In a document project, the relations between entities. They hold unless somebody changes them in the tool.
    originals: tuple[DrawnRelation, ...] = ()


class Extras(msgspec.Struct, omit_defaults=True, gc=False):
    """The extra data of one sentence. Its presence also tells the reader not to split the text again."""

    document: str
    title: str = ""
    year: int | None = None
    licence: str = ""
    section: str = ""
    # Empty if nobody has labelled the sentence.
    annotations: tuple[AnnotationExtras, ...] = msgspec.field(default=(), name="works")
    # The original text, if characters had to be replaced for the tool.
    text: str | None = None
    split: Literal["", "training", "validation", "test"] = ""


def annotations_to_write(record: Record) -> tuple[FileAnnotation, ...]:
    """The record's annotations, or for an unlabelled sentence its starting mentions."""
    return record.annotations or (FileAnnotation(Markup(record.mentions or ())),)


def extras_of(record: Record, annotations: Iterable[FileAnnotation]) -> Extras:
    kept = tuple(map(_annotation_extras, annotations)) if record.annotations else ()
    extras = Extras(record.document, record.title, record.year, record.licence, record.section, kept)
    return replace(extras, split=record.split) if record.split_is_named else extras


def _annotation_extras(annotation: FileAnnotation) -> AnnotationExtras:
    mentions = annotation.markup.mentions
    rest = tuple((relation.head, relation.tail) for relation in annotation.markup.relations if relation.rest)
    attributed = tuple((r.head, r.tail, r.label, r.attributes) for r in annotation.markup.relations if r.attributes)
    originals = annotation.originals if isinstance(annotation, DrawnAnnotation) else ()
    plain = (
        not (m.concept or m.edited or m.attributes or m.group) and m.id == f"m{n}" for n, m in enumerate(mentions, 1)
    )
    says_more = rest or attributed or originals or not all(plain)
    return AnnotationExtras(
        annotation.annotator,
        annotation.comment,
        annotation.unsure,
        annotation.unusable,
        mentions if says_more else (),
        rest,
        annotation.attributes,
        attributed,
        originals,
    )


def restored_record(
    where: str,
    reached: float,
    text: str,
    extras: Extras,
    annotations: list[FileAnnotation],
    *,
    unheld: Collection[AttributeLevel] = (),
) -> Record:
    """A sentence from our own export.

    Mentions and relations come from the tool's fields, which may have been edited. So do attributes, except those on
    the `unheld` levels, for which the tool has no place.
    """
    record = Record(
        where=where, reached=reached, document=extras.document, text=text, split=extras.split, origin="export"
    )
    record.title, record.year, record.licence, record.section = (
        extras.title,
        extras.year,
        extras.licence,
        extras.section,
    )
    if not extras.annotations and not any(annotation.markup.relations for annotation in annotations):
        record.mentions = annotations[0].markup.mentions if annotations else ()
        return record
    for index, annotation in enumerate(annotations):
        known = extras.annotations[index] if index < len(extras.annotations) else AnnotationExtras(annotation.annotator)
        noted = sentence_annotation(text, replace(annotation, comment=known.comment), annotation.markup)
        markup, ids = _markup(annotation.markup, known, unheld)
        unjudged = tuple((frozenset(map(ids, heads)), frozenset(map(ids, tails))) for heads, tails in noted.unjudged)
        notes = {"annotator": known.annotator, "unsure": known.unsure, "unusable": known.unusable}
        if "document" in unheld:
            noted = replace(noted, attributes=known.attributes)
        record.annotations += (replace(noted, markup=markup, unjudged=unjudged, **notes),)
    return record


def _markup(
    read: Markup, known: AnnotationExtras, unheld: Collection[AttributeLevel]
) -> tuple[Markup, Callable[[str], str]]:
    """The markup with its original mention ids, and a function from each id as read to the original."""
    if not known.marked:
        return read, str
    earlier = {(mention.spans, mention.type): mention for mention in known.marked}
    taken = {mention.id for mention in known.marked}
    mentions = {}
    for mention in read.mentions:
        if same := earlier.get((mention.spans, mention.type)):
            attributes = (same if "mention" in unheld else mention).attributes
            if mention.concept and mention.concept != same.concept:
                same = replace(same, concept=mention.concept, parts="", single_concept=False)
            mentions[mention.id] = replace(same, attributes=attributes)
        else:
            mentions[mention.id] = replace(mention, id=unused_name(mention.id, taken), edited=True)
    rest = set(known.rest)
    attributed = {(head, tail, label): given for head, tail, label, given in known.relation_attributes}
    relations = []
    for relation in read.relations:
        pair = mentions[relation.head].id, mentions[relation.tail].id
        if "relation" in unheld:
            relation = replace(relation, attributes=attributed.get((*pair, relation.label), {}))
        relations.append(
            replace(relation, head=pair[0], tail=pair[1], rest=pair in rest and relation.label == NO_RELATION)
        )
    ids = {each.id for each in mentions.values()}
    kept = tuple(replace(m, group=None) if m.group and m.group not in ids else m for m in mentions.values())
    restored = _between_entities(kept, relations, known.originals) if known.originals else tuple(relations)
    return Markup(kept, restored), lambda name: mentions[name].id


def _between_entities(
    mentions: tuple[Mention, ...], drawn: list[Relation], originals: tuple[DrawnRelation, ...]
) -> tuple[Relation, ...]:
    """A relation that is still drawn as it was exported gets its true ends again. A new one keeps its mentions."""
    named = defaultdict(list)
    for entity in entities_of(mentions):
        for mention in entity.mentions:
            named[mention.id].append(entity.id)
    entities = {name for names in named.values() for name in names}
    valid = [each for each in originals if each[2].head in entities and each[2].tail in entities]
    ends = {(head, tail): (true.head, true.tail) for head, tail, true in valid if head}
    ends |= {(tail, head): true[::-1] for (head, tail), true in ends.items()}
    relations, judged = [], set[frozenset[str]]()
    for relation in drawn:
        head, tail = ends.get((relation.head, relation.tail), (relation.head, relation.tail))
        relations.append(replace(relation, head=head, tail=tail))
        judged.update(map(frozenset, product(*([end] if end in entities else named[end] for end in (head, tail)))))
    hidden = (each for head, _, each in valid if not head and frozenset((each.head, each.tail)) not in judged)
    return (*relations, *hidden)


def unused_name(name: str, taken: set[str]) -> str:
    """Makes `name` unique among `taken`, ignoring case, and adds it to them."""
    free, number = name, len(taken)
    while free.lower() in taken:
        free, number = f"{name}-{number}", number + 1
    taken.add(free.lower())
    return free


def without_gaps(text: str, markup: Markup, ids: Iterator[Any]) -> Standoff:
    """For a tool with no discontinuous mentions: each piece becomes a mention, and GAP relations join the pieces."""
    standoff = Standoff()
    firsts: dict[str, str] = {}
    for mention in markup.mentions:
        for start, end in mention.spans:
            name = str(next(ids))
            concept, attributes = (None, {}) if mention.id in firsts else (mention.concept, mention.attributes)
            standoff.marks.append(
                RawMention("", name, ((start, end),), mention.type, text[start:end], concept, "", attributes)
            )
            if firsts.setdefault(mention.id, name) != name:
                standoff.links.append(RawRelation("", firsts[mention.id], name, GAP))
    standoff.links += [
        RawRelation("", firsts[each.head], firsts[each.tail], each.label, attributes=each.attributes)
        for each in markup.relations
    ]
    return standoff


def documents_of(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Each run of sentences from one document. Those with no document come a few hundred at a time."""
    for name, run in groupby(records, key=lambda record: record.document):
        while some := list(islice(run, None if name else _NAMELESS_RUN)):
            yield some
